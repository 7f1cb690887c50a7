// A fiber may end by uc_link, where getcontext returned. The frames that resumed
// it are then overwritten, so no collection may be reading them.
//
// RUN: env LEVELS=-O2 SETTINGS="SEED=1 RATE=0.01" %try
#include "Inputs/fiber.h"
#include <pthread.h>
#include <signal.h>

static ucontext_t landing;
static _Atomic int scans, stage;

static void count_scan(sp_tracer *tracer, void *unused) { scans++; }

static void *collects(void *unused) {
  while (stage != 1)
    sched_yield();
  sp_collect(SP_FULL);
  stage = 2;
  return 0;
}

// setcontext unblocks the signal, so this runs between the fiber and the landing.
// It is native, and so leaves the thread as it finds it.
static int scans_meanwhile;
SP_NATIVE static void between(int signal) {
  int before = scans;
  stage = 1;
  for (int i = 0; i < 100 && stage == 1; i++)
    // NOLINTNEXTLINE(bugprone-signal-handler): it is a plain system call.
    nanosleep(&(struct timespec){0, 1000000}, 0);
  scans_meanwhile = scans - before;
}

static void ends(Fiber *self) {
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &blocked, 0);
  raise(SIGUSR1);
}

int main(void) {
  static volatile int landed;
  static pthread_t other;
  volatile Ref held = cell(5);
  sp_scanner_add(count_scan, 0);
  signal(SIGUSR1, between);
  pthread_create(&other, 0, collects, 0);
  getcontext(&landing);
  if (!landed++) {
    Fiber *fiber = fiber_new(ends, 0);
    fiber->context.uc_link = &landing;
    makecontext(&fiber->context, (void (*)(void))fiber_main, 2,
                (unsigned)((uintptr_t)fiber >> 32), (unsigned)(uintptr_t)fiber);
    resume(fiber);
  }
  pthread_join(other, 0);
  return CHECK(held->v == 5 && scans && !scans_meanwhile);
}
