// A debugger shows where an object is now, or nothing. Every call here moves
// every object, and an old address cannot be read.
// REQUIRES: gdb
// DEFINE: %{watch} = %stress gdb -nx -batch -x %S/Inputs/watch-variables.py %t

// RUN: seedpoint c++ -g -O2 -I%inputs %s -o %t
// RUN: %{watch} | FileCheck %s --check-prefixes=CHECK,O2
// RUN: seedpoint c++ -g -Og -I%inputs %s -o %t
// RUN: %{watch} | FileCheck %s --check-prefixes=CHECK%if !llvm-19 %{,OG%}

// OG-DAG: followed acrossCalls:v1 caller
// OG-DAG: followed dying:v2 caller
// OG-DAG: followed looping:v3 caller
// O2-DAG: followed acrossCalls:v1 top
// O2-DAG: followed looping:v3 top
// CHECK-DAG: followed unwinding:v5 caller
// CHECK: wrong: none

// A breakpoint is no safepoint, so a snapshot is refused and the program goes on.
// RUN: gdb -nx -batch -ex 'tbreak move' -ex run -ex 'print (int)sp_heap_dump("%t.snapshot")' \
// RUN:   -ex continue %t | FileCheck %s --check-prefix=DUMP
// DUMP: $1 = 16
// DUMP: exited normally

// Debug information changes no instruction.
// DEFINE: %{code} = llvm-objdump -d --no-show-raw-insn %t.o
// RUN: seedpoint c++ -O2 -I%inputs -c %s -o %t.o && %{code} > %t.plain
// RUN: seedpoint c++ -g -O2 -I%inputs -c %s -o %t.o && %{code} | diff %t.plain -
#include "case.h"

static volatile long sink;

NOINLINE static void move() {
  sp_collect(SP_FULL);
  sink = 0;
}

// It is a leaf, so its caller keeps references in registers that calls preserve.
NOINLINE static void touch(Ref c) { sink = c->v; }

static inline void inlined(Ref v1) {
  sink = v1->v;
  move();
  sink = v1->v;
}

NOINLINE void acrossCalls(Ref v1) {
  touch(v1);
  move();
  touch(v1);
  inlined(v1);
  sink = v1->v;
}

NOINLINE void dying(Ref v2) {
  touch(v2);
  touch(v2);
  move();
  sink = 1;
  move();
  sink = 2;
}

NOINLINE void looping(Ref v3, int trips) {
  for (int i = 0; i < trips; i++) {
    touch(v3);
    if (sink != 7)
      move();
    sink = v3->v;
    v3->next = SP_NEW(Cell);
    sink = 3;
  }
  sink = 4;
}

NOINLINE Ref inTailCall(Ref v4) {
  touch(v4);
  touch(v4);
  return cell(0);
}

struct Guard {
  ~Guard() { sink = 5; }
};
void (*volatile mayThrow)() = move;

NOINLINE void unwinding(Ref v5) {
  Guard guard;
  touch(v5);
  mayThrow();
  touch(v5);
  mayThrow();
  touch(v5);
}

NOINLINE void finished() { sink = 6; }

int main(int count, char **) {
  acrossCalls(cell(1));
  dying(cell(2));
  looping(cell(3), count + 1);
  inTailCall(cell(4));
  unwinding(cell(5));
  finished();
}
