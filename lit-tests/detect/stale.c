// A stale access faults at its instruction, and nothing else is called one.
//
// RUN: seedpoint cc -g -O1 -I %inputs %s -o %t
// DEFINE: %{run} = not --crash env SEEDPOINT_PROTECT=1 SEEDPOINT_SYMBOLIZER=0

#include "case.h"
#include <sys/mman.h>

static volatile long sink;

// RUN: %{run} SEEDPOINT_SYMBOLIZER= SEEDPOINT_AT=2 %t write "it's" 2> %t.report
// RUN: FileCheck %s --check-prefix=WRITE < %t.report
// WRITE:      ERROR: stale pointer: write at offset 8 of a moved 'struct Cell' (seed=none safepoint=2)
// WRITE-NEXT: used at #0 write_stale stale.c:[[@LINE+8]] #1 main stale.c:
// WRITE-NEXT: moved at #0 write_stale stale.c:[[@LINE+6]] #1 main {{.*}} (minor collection, safepoint 2)
// WRITE-NEXT: allocated at #0 write_stale stale.c:[[@LINE+3]]
// WRITE-NEXT: replay: SEEDPOINT_AT=2 SEEDPOINT_PROTECT=1 {{.*}} write 'it'\''s'
SP_NATIVE NOINLINE static void write_stale(void) {
  Ref object = SP_NEW(struct Cell);
  sp_handle_new(object);
  SP_NEW(struct Cell);
  *(volatile long SP_GC *)&object->v = 1;
}
// The replay command is the same run.
// RUN: sed -n 's/.*replay: //p' %t.report > %t.sh
// RUN: not sh %t.sh 2> %t.again
// RUN: diff <(grep -F '[seedpoint]' %t.again) <(grep -F '[seedpoint]' %t.report)
//
// RUN: %{run} SEEDPOINT_AT=2 %t write 2>&1 | FileCheck %s --check-prefix=OFFSETS
// OFFSETS: used at #0 stale.c.tmp+0x{{[0-9a-f]+}} #1
//
// RUN: env SEEDPOINT_AT=2 SEEDPOINT_PROTECT=0 %t write

// RUN: %{run} SEEDPOINT_SEED=1 SEEDPOINT_RATE=1 %t late 5000 2>&1 | FileCheck %s --check-prefix=LATE
// LATE: stale pointer: read at offset 8 of a freed 'struct Cell' (seed=1 safepoint=5001)
// LATE: moved at {{.*}} (minor collection, safepoint 2)
//
// This is longer ago than the history reaches.
// RUN: %{run} SEEDPOINT_SEED=1 SEEDPOINT_RATE=1 %t late 70000 2>&1 | FileCheck %s --check-prefix=AGES
// AGES: stale pointer: read of an object that was moved or freed (seed=1 safepoint=70001)
// AGES: SEEDPOINT_EXPLAIN=1 keeps more
SP_NATIVE static void late(long collections) {
  Ref object = SP_NEW(struct Cell);
  while (collections--)
    SP_NEW(struct Cell);
  sink = object->v;
}

// RUN: %{run} %t large 2>&1 | FileCheck %s --check-prefix=LARGE
// LARGE: stale pointer: read at offset 799992 of a freed 'long[]'
SP_NATIVE static void large(void) {
  long SP_GC *numbers = SP_NEW_ARRAY(long, 100000);
  sp_collect(SP_FULL);
  sink = numbers[99999];
}

// RUN: %{run} SEEDPOINT_PROTECT=poison %t poison 2>&1 | FileCheck %s --check-prefixes=POISON,ADVICE
// RUN: %{run} %t poison pinned 2>&1 | FileCheck %s --check-prefixes=POISON,PINNED
// POISON: ERROR: stale pointer: SIGSEGV on poison
// ADVICE: SEEDPOINT_PROTECT=1 stops at that read
// PINNED: shared a page with a pinned one
SP_NATIVE static void poison(int beside_a_pin) {
  if (beside_a_pin)
    sp_pin(SP_NEW(struct Cell));
  Ref object = SP_NEW(struct Cell);
  object->next = object;
  sp_collect(SP_MINOR);
  sink = object->next->v;
}

// RUN: %{run} %t removed 2>&1 | FileCheck %s --check-prefix=REMOVED
// REMOVED: stale pointer: read at offset 8 of a freed 'Gone'
SP_NATIVE static void removed_type(void) {
  sp_type *type =
      mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *type = (sp_type){.abi = SP_ABI_VERSION, .name = "Gone", .head.size = 16};
  sp_code code = {.abi = SP_ABI_VERSION,
                  .map_format = SP_MAPS_SEEDPOINT,
                  .data = type,
                  .data_size = sizeof *type};
  sp_code_add(&code);
  Ref object = sp_alloc(type, 0);
  sp_code_remove(&code);
  mprotect(type, 4096, PROT_NONE);
  sp_collect(SP_FULL);
  sink = object->v;
}

// RUN: %{run} %t null 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: %{run} %t wild 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: %{run} %t unused 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: %{run} %t guarded 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER-NOT: stale pointer
// OTHER:     ERROR: SIGSEGV
// OTHER-NOT: stale pointer
SP_NATIVE static void unrelated(const char *how) {
  uintptr_t address = how[0] == 'w' ? 0x1234567812345678 : 0;
  uintptr_t dead = (uintptr_t)sp_raw(SP_NEW(struct Cell));
  sp_collect(SP_MINOR);
  // Closed with the nursery, but no object was ever there.
  if (how[0] == 'u')
    address = dead + 8192;
  if (how[0] == 'g') {
    address = ((uintptr_t)sp_pin(SP_NEW_ARRAY(char, 1 << 18)) | 65535) + 1;
    mprotect((void *)address, 1, PROT_NONE);
  }
  sink = *(volatile long *)address;
}

SP_NATIVE int main(int argc, char **argv) {
  if (strcmp(argv[1], "write") == 0)
    write_stale();
  else if (strcmp(argv[1], "late") == 0)
    late(atol(argv[2]));
  else if (strcmp(argv[1], "large") == 0)
    large();
  else if (strcmp(argv[1], "poison") == 0)
    poison(argc > 2);
  else if (strcmp(argv[1], "removed") == 0)
    removed_type();
  else
    unrelated(argv[1]);
}
