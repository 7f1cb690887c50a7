// The verifier names each kind of bad slot, and accepts what the rules allow.
//
// RUN: seedpoint cc -g -O1 -I %inputs %s -o %t
// DEFINE: %{run} = not --crash env SEEDPOINT_VERIFY=1 SEEDPOINT_PROTECT=1 SEEDPOINT_SYMBOLIZER=0 %t

#include "case.h"

struct Pair {
  sp_value key;
  Ref value;
};

static Ref global;
static uintptr_t registered;

SP_NATIVE NOINLINE static Ref stale_cell(void) {
  Ref dead = SP_NEW(struct Cell);
  sp_collect(SP_MINOR);
  return dead;
}

SP_NATIVE static struct Pair SP_GC *old_pairs(void) {
  sp_handle kept = sp_handle_new(SP_NEW_ARRAY(struct Pair, 4));
  sp_collect(SP_FULL);
  return sp_handle_get(kept);
}

// RUN: %{run} barrier 2>&1 | FileCheck %s --check-prefix=BARRIER
// BARRIER: ERROR: missing barrier: offset 40 of an old 'struct Pair[]' holds a young 'struct Cell' that no barrier recorded (seed=none safepoint=2)
// BARRIER-NEXT: noticed at
// RUN: env SEEDPOINT_VERIFY=0 %t barrier
//
// RUN: %{run} field 2>&1 | FileCheck %s --check-prefix=FIELD
// FIELD: ERROR: stale reference: offset 8 of an old 'struct Pair[]' points at a freed 'struct Cell'
// FIELD: moved at {{.*}} (minor collection
//
// A tagged word must point at a start.
// RUN: %{run} interior 2>&1 | FileCheck %s --check-prefix=INTERIOR
// INTERIOR: ERROR: bad reference: offset 0 of an old 'struct Pair[]' points 8 bytes into a 'struct Cell', not at its start
//
// RUN: %{run} global 2>&1 | FileCheck %s --check-prefix=GLOBAL
// GLOBAL: ERROR: stale reference: the global 'global' points at a freed 'struct Cell'
//
// RUN: %{run} root 2>&1 | FileCheck %s --check-prefix=ROOT
// ROOT: ERROR: bad reference: the registered root points 8 bytes into a 'struct Cell'
SP_NATIVE static void damage(char how) {
  struct Pair SP_GC *pairs = old_pairs();
  if (how == 'b')
    pairs[2].value = SP_NEW(struct Cell);
  if (how == 'f')
    pairs->value = stale_cell();
  if (how == 'i') {
    pairs->key = sp_value_from_ref(&SP_NEW(struct Cell)->v, 0);
    sp_remember(pairs);
  }
  if (how == 'g')
    global = stale_cell();
  if (how == 'r') {
    sp_root_add_values(&registered, 1);
    registered = (uintptr_t)&SP_NEW(struct Cell)->v;
  }
}

// RUN: %{run} stack 2>&1 | FileCheck %s --check-prefix=STACK
// STACK: ERROR: stale reference: the stack slot points at a freed 'struct Cell'
// STACK-NEXT: used at
NOINLINE static long hold_stale(void) {
  Ref held = stale_cell();
  sp_collect(SP_MINOR);
  return held->v;
}

// RUN: %stress %t allowed 2>&1 | FileCheck %s --check-prefix=ALLOWED
// ALLOWED: exit: {{.*}} moved={{[1-9]}}
NOINLINE static long walk(long SP_GC *from, long SP_GC *end) {
  long sum = 0;
  for (; from != end; from++)
    sum += *from + cell(1)->v;
  return sum;
}

static int allowed(void) {
  static struct Cell outside;
  struct Pair SP_GC *pairs = old_pairs();
  pairs[0].value = (Ref)&outside;
  Ref young = cell(1);
  pairs[1].value = young;
  sp_ref weak = sp_weak_new(young), empty = SP_NEW_ARRAY(long, 0);
  sp_ref ephemeron = sp_ephemeron_new(young, empty);
  long SP_GC *numbers = SP_NEW_ARRAY(long, 8);
  return walk(numbers + 2, numbers + 8) != 6 || sp_weak_get(weak) != young ||
         sp_ephemeron_value(ephemeron) != empty;
}

int main(int argc, char **argv) {
  char how = argv[argc - 1][0];
  if (how == 'a')
    return allowed();
  if (how == 's')
    return (int)hold_stale();
  damage(how);
  sp_collect(SP_MINOR);
  return global != 0;
}
