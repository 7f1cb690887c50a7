// A program that knows nothing of Seedpoint has a timer whose handler calls a
// library that allocates. The runtime comes after libc, by dlopen or as that
// library's dependency, and the handler is installed before it or after it.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: seedpoint cc -O2 -fPIC -shared -DGUEST -I %inputs %s -o guest.so
// RUN: gcc %s -o loads && gcc %s -Wl,--no-as-needed ./guest.so -o links
// RUN: for run in './loads before' './loads signal' ./loads ./links; do \
// RUN:   SEEDPOINT_NURSERY=64k timeout -s KILL 60 $run | grep -x ok || exit; done
#ifdef GUEST
#include "case.h"

static Ref journal;
static volatile long ticks;

void tick(void) {
  Ref entry = cell(++ticks);
  entry->next = journal;
  journal = entry;
}

int work(void) {
  int right = 1;
  for (Ref last = cell(1); ticks < 300; last = cell(1))
    right &= last->v == 1;
  Ref entry = journal;
  for (long expected = entry->v; entry; entry = entry->next)
    right &= entry->v == expected--;
  sp_stats stats;
  sp_stats_get(&stats);
  return CHECK(right && stats.objects_moved);
}
#else
#include <dlfcn.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static void (*tick)(void);

// NOLINTNEXTLINE(bugprone-signal-handler): this is what is under test.
static void handle(int unused) { tick(); }

int main(int count, char **arguments) {
  const char *mode = count > 1 ? arguments[1] : "";
  struct sigaction action = {.sa_handler = handle}, now;
  if (!strcmp(mode, "before"))
    sigaction(SIGALRM, &action, 0);
  void *guest = dlopen("./guest.so", RTLD_NOW);
  if (!strcmp(mode, "signal"))
    signal(SIGALRM, handle);
  else if (!*mode)
    sigaction(SIGALRM, &action, 0);
  tick = (void (*)(void))dlsym(guest, "tick");
  int (*work)(void) = (int (*)(void))dlsym(guest, "work");
  if (sigaction(SIGALRM, 0, &now) || now.sa_handler != handle)
    return 2;
  ualarm(200, 200);
  int status = work();
  ualarm(0, 0);
  return status;
}
#endif
