// Each of these costs what changed, not all that exists. Were it otherwise, a
// run would take many minutes.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: %t scanners | FileCheck %s
// RUN: %t code | FileCheck %s
// RUN: env SEEDPOINT_VERIFY=1 SEEDPOINT_NURSERY=16k %t list | FileCheck %s
// CHECK: ok
#include "case.h"

SP_NATIVE static void scan(sp_tracer *tracer, void *slot) {
  sp_trace_ref(tracer, slot);
}

// They are removed in the order that they were added.
static int scanners(void) {
  enum { Count = 1000000 };
  Ref *slots = (Ref *)calloc(Count, sizeof(Ref));
  for (long i = 0; i < Count; i++)
    sp_scanner_add(scan, (void *)&slots[i]);
  sp_scanner_add(scan, (void *)&slots[0]);
  for (long i = 0; i < Count; i++)
    sp_scanner_remove(scan, (void *)&slots[i]);
  slots[0] = cell(42);
  sp_collect(SP_FULL);
  sp_stats stats;
  sp_stats_get(&stats);
  return CHECK(slots[0]->v == 42 && stats.objects_moved == 1);
}

static int code(void) {
  enum { Count = 300000 };
  sp_code *units = calloc(Count, sizeof *units);
  for (long i = 0; i < Count; i++) {
    units[i].abi = SP_ABI_VERSION;
    units[i].map_format = SP_MAPS_SEEDPOINT;
    sp_code_add(&units[i]);
  }
  Ref kept = cell(42);
  sp_collect(SP_FULL);
  for (long i = 0; i < Count; i++)
    sp_code_remove(&units[i]);
  return CHECK(kept->v == 42);
}

static int list(void) {
  enum { Length = 4000000 };
  Ref head = 0;
  for (long i = 0; i < Length; i++) {
    Ref made = cell(i);
    made->next = head;
    head = made;
  }
  long count = 0;
  for (; head; head = head->next)
    count++;
  return CHECK(count == Length);
}

int main(int argc, char **argv) {
  if (argc == 2 && !strcmp(argv[1], "scanners"))
    return scanners();
  return argc == 2 && !strcmp(argv[1], "code") ? code() : list();
}
