// A store with no barrier is found between two old objects, in a slot of any
// kind. A write that needs no barrier is left alone.
//
// RUN: seedpoint cc -g -O2 -I %inputs %s -o %t
// DEFINE: %{run} = env SEEDPOINT_SEED=1 SEEDPOINT_POLICY=exhaustive SEEDPOINT_VERIFY=1 SEEDPOINT_SYMBOLIZER=0 %t
// RUN: %{run} none 2>&1 | FileCheck %s --check-prefix=OK
// OK: exit: {{.*}} moved={{[1-9]}}
// RUN: not --crash %{run} field 2>&1 | grep "offset 0 of an old 'struct Cell' holds an old"
// RUN: not --crash %{run} large 2>&1 | grep "offset 72000 of an old"
// RUN: not --crash %{run} swap 2>&1 | grep "offset 0 of an old"
// RUN: not --crash %{run} traced 2>&1 | grep "a traced slot of an old 'Owner'"
//
// In a union the word might be a number, so only its use is reported.
// RUN: not --crash %{run} union 2>&1 | grep -E 'poison used|stale pointer'

#include "case.h"

union Word {
  Ref cell;
  uintptr_t bits;
};

struct Owner {
  Ref *table;
};

SP_NATIVE static void trace(void *object, size_t length, sp_tracer *tracer) {
  (void)length;
  sp_trace_ref(tracer, (void *)((struct Owner *)object)->table);
}

static const sp_type OwnerType = {.abi = SP_ABI_VERSION,
                                  .name = "Owner",
                                  .head.size = sizeof(struct Owner),
                                  .trace = trace};
static Ref *first_table, *second_table;

SP_NATIVE static void write(const char *fault, Ref holder, Ref SP_GC *large,
                            struct Owner SP_GC *owner, Ref value) {
  // These store null, the holder itself, or what the slot already held.
  value->next = 0;
  holder->next = holder;
  second_table[0] = first_table[0];
  owner->table = second_table;

  if (!strcmp(fault, "field"))
    holder->next = value;
  if (!strcmp(fault, "large"))
    large[9000] = value;
  if (!strcmp(fault, "swap"))
    large[0] = large[1];
  if (!strcmp(fault, "traced"))
    owner->table[0] = value;
}

SP_NATIVE static uintptr_t fill(union Word SP_GC *words, Ref value, int wrong) {
  words[0].bits = (uintptr_t)sp_raw(value);
  if (wrong)
    words[1].cell = value;
  return words[0].bits;
}

static int use_unions(int wrong) {
  union Word SP_GC *words = SP_NEW_ARRAY(union Word, 2);
  Ref value = cell(3);
  value->next = value;
  words[1].cell = cell(3);
  words[1].cell->next = words[1].cell;
  sp_safepoint();
  uintptr_t bits = fill(words, value, wrong);
  sp_safepoint();
  return words[0].bits != bits || words[1].cell->next->v != value->v;
}

SP_NATIVE static void own(struct Owner SP_GC *owner, Ref value) {
  first_table = malloc(sizeof(Ref)), second_table = malloc(sizeof(Ref));
  first_table[0] = value;
  owner->table = first_table;
  sp_remember(owner);
}

int main(int argc, char **argv) {
  Ref holder = cell(1), value = cell(2);
  Ref SP_GC *large = SP_NEW_ARRAY(Ref, 10000);
  large[0] = value->next = holder, large[1] = value;
  struct Owner SP_GC *owner = sp_alloc(&OwnerType, 0);
  own(owner, holder);
  sp_safepoint();
  write(argv[argc - 1], holder, large, owner, value);
  sp_safepoint();
  sp_keep_alive(large), sp_keep_alive(owner);
  return holder->next != holder || use_unions(!strcmp(argv[argc - 1], "union"));
}
