// Every process of a run counts, and not only the first.
//
// RUN: %fresh && seedpoint cc -g -O2 -I%inputs %s -o program
// RUN: sweep() { exits $1 seedpoint sweep --count 2 -- "${@:2}"; }
// RUN: sweep 1 ./program fork stale | FileCheck %s
// RUN: sweep 1 ./program spawn './program stale' | FileCheck %s
// RUN: sweep 1 sh -c './program busy; ./program stale; true' | FileCheck %s
// CHECK: used at {{.*}}stale {{.*}}processes.c
//
// RUN: sweep 0 ./program fork busy
// RUN: sweep 0 sh -c './program idle; ./program busy'
// RUN: sweep 3 sh -c './program idle; ./program idle'
//
// A child's crash fails the run unless the control's child crashed too.
// RUN: sweep 1 ./program fork fragile | grep 'another process of the run'
// RUN: sweep 0 ./program fork doomed
#include "case.h"

#include <sys/wait.h>
#include <unistd.h>

SP_NATIVE NOINLINE static long stale(void) {
  Ref lost = cell(7);
  busy(300);
  return lost->v;
}

static void act(const char *how) {
  if (!strcmp(how, "idle"))
    return;
  busy(300);
  if (!strcmp(how, "stale")) {
    volatile long seen = stale();
    (void)seen;
  }
  sp_stats stats;
  sp_stats_get(&stats);
  if (!strcmp(how, "doomed") ||
      (!strcmp(how, "fragile") && stats.minor_collections))
    abort();
}

int main(int argc, char **argv) {
  if (argc == 2) {
    act(argv[1]);
    return 0;
  }
  busy(300);
  if (!strcmp(argv[1], "spawn"))
    // NOLINTNEXTLINE(bugprone-command-processor): spawning is under test
    return system(argv[2]) < 0;
  if (!fork())
    act(argv[2]);
  wait(0);
  return 0;
}
