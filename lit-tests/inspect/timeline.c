// The file and the listener hear of every collection, and nothing is counted.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: seedpoint cc -O2 -I%inputs %s -o case
// RUN: ./case > heard && %S/Inputs/trace.py code.json | diff heard -
// RUN: FileCheck %s < heard

// CHECK: minor pressure: stop threads, {{.*}}copy young objects
// CHECK: full pressure: {{.*}}mark
// CHECK: full explicit: stop threads, {{.*}}mark, plan, move

// The environment wins. A child has a file of its own, and the file of a
// process that is killed is whole.
// RUN: rm code.json && { SEEDPOINT_TIMELINE=env.json ./case fork > heard || true; }
// RUN: test ! -e code.json && %S/Inputs/trace.py env.json | diff heard -
// RUN: %S/Inputs/trace.py env.json.* | FileCheck %s --check-prefix=CHILD
// CHILD: explicit:
// CHILD-NOT: {{explicit|pressure}}

// RUN: SEEDPOINT_TIMELINE=no/folder ./case 2>&1 | FileCheck %s --check-prefix=FAILS
// FAILS: warning: cannot write SEEDPOINT_TIMELINE='no/folder': No such file
#include "case.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

extern _Thread_local sp_mutator sp_mutator_v1;
Ref list;

static void listen(const sp_event *event, void *moved) {
  static const char *const causes[] = {"schedule", "pressure", "explicit"};
  printf("%s %s:", event->kind == SP_FULL ? "full" : "minor",
         causes[event->cause]);
  for (size_t i = 0; i < event->phase_count; i++)
    printf("%s %s", i ? "," : "", event->phases[i].name);
  printf("; %lu ns, %lu to %lu bytes\n", event->end_ns - event->start_ns,
         event->bytes_before, event->bytes_after);
  *(uint64_t *)moved += event->objects_moved;
}

int main(int count, char **arguments) {
  uint64_t moved = 0;
  sp_listener_set(listen, &moved);
  int right = sp_configure("TIMELINE", "code.json") == 0 &&
              (count > 1 || getenv("SEEDPOINT_TIMELINE") ||
               sp_configure("TIMELINE", "no/folder") == ENOENT);
  for (long i = 0; i < 2000000; i++) {
    Ref c = cell(i);
    c->next = list, list = c;
  }
  fflush(stdout);
  if (count > 1 && fork() == 0) {
    sp_listener_set(NULL, NULL);
    sp_collect(SP_MINOR);
    _exit(0);
  }
  wait(NULL);
  list = NULL;
  sp_collect(SP_FULL);
  fflush(stdout);
  if (count > 1)
    raise(SIGKILL);
  sp_stats stats;
  sp_stats_get(&stats);
  return !right || !moved || moved != stats.objects_moved || sp_mutator_v1.poll;
}
