// A library's thread-locals are roots in each thread that uses them, whenever
// it first does so. Looking for them must not make a thread's copy, which calls
// malloc: a signal handler may have interrupted that.
//
// The small library may be given a fixed place, and the large one never is.
// RUN: %try
// RUN: env LEVELS=-O1 %try -DLARGE
// RUN: env LEVELS=-O1 %try -ftls-model=initial-exec
#include <stddef.h>

long mallocs_on_this_thread(void);

#if defined(FOREIGN)
// NOLINTNEXTLINE(bugprone-reserved-identifier): glibc's own name.
void *__libc_malloc(size_t bytes);

static _Thread_local long mallocs;

void *malloc(size_t bytes) {
  mallocs++;
  return __libc_malloc(bytes);
}

long mallocs_on_this_thread(void) { return mallocs; }
#elif defined(PLUGIN)
#include "case.h"

#ifdef LARGE
_Thread_local char padding[1 << 16];
#endif
static _Thread_local Ref own;
// The program's definition takes the place of this one.
_Thread_local Ref shared;

void keep(long value) {
  own = cell(value);
  shared = cell(value + 1);
}

long kept(void) { return own->v + shared->v; }
#else
#include "case.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

enum { Rounds = 3 };

_Thread_local Ref shared;
static void (*keep)(long);
static long (*kept)(void);
static pthread_barrier_t step;
static int handler_keeps, right = 1;

static void on_signal(int number) {
  cell(number);
  if (handler_keeps)
    keep(10);
}

// Each round's library has the number of the last, whose copy is still there.
static void *work(void *unused) {
  for (int round = 0; round < Rounds; round++) {
    long before = mallocs_on_this_thread();
    pthread_barrier_wait(&step);
    handler_keeps = 0;
    raise(SIGUSR1);
    sp_collect(SP_FULL);
    right &= mallocs_on_this_thread() == before;

    handler_keeps = 1;
    if (round % 2)
      raise(SIGUSR1);
    else
      keep(10);
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    right &= kept() == 21;
    pthread_barrier_wait(&step);
  }
  return unused;
}

int main(void) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, 0);
  pthread_barrier_init(&step, 0, 2);
  pthread_t thread;
  pthread_create(&thread, 0, work, 0);
  long sum = 0;
  for (int round = 0; round < Rounds; round++) {
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    keep = dlsym(plugin, "keep");
    kept = dlsym(plugin, "kept");
    keep(1);
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    sp_collect(SP_FULL);
    busy(100);
    sum += kept();
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    dlclose(plugin);
  }
  pthread_join(thread, 0);
  return CHECK(right && sum == 3L * Rounds);
}
#endif
