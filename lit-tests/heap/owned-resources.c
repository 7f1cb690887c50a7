// Objects that own something outside the heap are found dead in time, though
// the heap itself stays tiny.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: %t files | FileCheck %s
// RUN: %t brief | FileCheck %s
// RUN: %t after-growth | FileCheck %s
// RUN: %t young | FileCheck %s
// RUN: %t old | FileCheck %s
// CHECK: ok
#include "case.h"

enum { MiB = 1 << 20, Recent = 64 };

static Ref recent[Recent];
static long unreleased;

static void release(sp_ref owner) {
  sp_external_add(-((Ref)owner)->v);
  unreleased--;
}

// Gives the most owners that were ever waiting for their finalizers.
static long run(long owned_bytes, long kept, long work) {
  long most = 0;
  for (long i = 0; i < 3000; i++) {
    Ref owner = cell(owned_bytes);
    sp_finalize(owner, release);
    sp_external_add(owned_bytes);
    recent[i % kept] = owner;
    most = ++unreleased > most ? unreleased : most;
    for (long j = 0; j < work; j++)
      sp_keep_alive(SP_NEW_ARRAY(char, 1008));
    sp_run_finalizers();
  }
  return most;
}

// The list makes the collector expect that new objects live long.
static long run_after_growth(void) {
  Ref list = 0;
  for (long i = 0; i < 2000000; i++) {
    Ref made = cell(i);
    made->next = list;
    list = made;
  }
  long most = run(0, 10, 8);
  sp_keep_alive(list);
  return most;
}

int main(int argc, char **argv) {
  if (argc == 2 && !strcmp(argv[1], "files"))
    return CHECK(run(0, Recent, 128) < 400);
  if (argc == 2 && !strcmp(argv[1], "brief"))
    return CHECK(run(0, 1, 0) < 400);
  if (argc == 2 && !strcmp(argv[1], "after-growth"))
    return CHECK(run_after_growth() < 800);
  if (argc == 2 && !strcmp(argv[1], "young"))
    return CHECK(run(MiB, 1, 0) < 40);
  return CHECK(run(MiB, Recent, 0) < 3L * Recent);
}
