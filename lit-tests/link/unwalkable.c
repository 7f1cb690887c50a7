// A stack that cannot be walked to its base stops the program with the reason.
// RUN: gcc -O2 -DFOREIGN -c %s -o %t.walkable.o
// RUN: gcc -O2 -DFOREIGN -fno-asynchronous-unwind-tables -fno-unwind-tables \
// RUN:   -c %s -o %t.bare.o
// RUN: %cc -c %s -o %t.o
// RUN: seedpoint cc %t.o %t.walkable.o -o %t
// RUN: %stress %t foreign %check
//
// These handlers are installed behind the runtime's back.
// RUN: not --crash %t trap 2>&1 | FileCheck %s --check-prefix=SIGNAL
// SIGNAL: error: cannot collect in a signal handler: the signal interrupted instrumented code
//
// A function with no safepoint has no map to give it away.
// RUN: not --crash %t leaf 2>&1 | FileCheck %s --check-prefix=LEAF
// LEAF: error: cannot collect in a signal handler
//
// A signal that arrives during a system call is like any callback.
// RUN: %stress %t raise %check
//
// Foreign frames are never read, unless hand-managed code made the call.
// RUN: seedpoint cc %t.o %t.bare.o -o %t
// RUN: %stress %t foreign %check
// RUN: not --crash %t native 2>&1 | FileCheck %s --check-prefix=BARE
// BARE: error: cannot walk the stack: the code at {{.*}} has no unwind data
void callBack(void (*Body)(void), int Size);

#ifdef FOREIGN
// gcc gives a frame that is both realigned and dynamic a form of its own.
void callBack(void (*Body)(void), int Size) {
  _Alignas(64) volatile char Aligned[64];
  volatile char Dynamic[Size];
  Aligned[0] = Dynamic[0] = 1;
  Body();
  Aligned[0] = Dynamic[0];
}
#else
#include "case.h"
#include <signal.h>

// NOLINTNEXTLINE(bugprone-signal-handler): the misuse under test
static void collect(void) { sp_collect(SP_FULL); }

static void onSignal(int Number) {
  (void)Number;
  collect();
}

NOINLINE static long trapInLeaf(Ref Held) {
  __builtin_debugtrap();
  return Held->v;
}

SP_NATIVE static void callFromNative(int Size) {
  callBack(collect, Size);
  sp_safepoint();
}

int main(int Count, char **Words) {
  Ref Held = cell(42);
  signal(SIGUSR1, onSignal);
  ssignal(SIGTRAP, onSignal);
  if (!strcmp(Words[1], "foreign")) {
    callBack(collect, Count);
  } else if (!strcmp(Words[1], "native")) {
    callFromNative(Count);
  } else if (!strcmp(Words[1], "raise")) {
    cell(0);
    raise(SIGUSR1);
  } else if (!strcmp(Words[1], "leaf")) {
    long (*volatile Unknown)(Ref) = trapInLeaf;
    Unknown(Held);
  } else {
    __builtin_debugtrap();
  }
  return CHECK(Held->v == 42);
}
#endif
