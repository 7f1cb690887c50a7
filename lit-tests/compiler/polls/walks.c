// A small loop with no count makes several trips for each poll, and the base
// case of a recursion makes no frame. Both give the results that they did.
// RUN: env LEVELS=-O2 %run_case %t ok cc %s
// RUN: seedpoint cc -O2 -I%inputs -S -emit-llvm %s -o - | FileCheck %s
#include "case.h"

// Each function is compiled twice: with polls, and as native code with none.
#define TWICE(name, ...)                                                       \
  NOINLINE long name(Ref list, long key){                                      \
      __VA_ARGS__} SP_NATIVE long name##_native(Ref list, long key) {          \
    __VA_ARGS__                                                                \
  }
#define SAME(name) (name(list, key) == name##_native(list, key))

// CHECK-LABEL: define {{.*}} @sum(
// CHECK: sp_poll_slow
// CHECK-COUNT-4: xor i64
// CHECK-NOT: sp_poll_slow
// CHECK-LABEL: define {{.*}} @sum_native(
TWICE(sum, long total = 0;
      for (; list; list = list->next) total += list->v ^ key; return total;)

// It has two exits, and a reference leaves by one of them.
TWICE(find, while (list && list->v != key) list = list->next;
      return list && list->next ? list->next->v : -1;)

// The variables change places, and the second loop starts where the first ends.
TWICE(two_loops, long a = 1, b = key, held;
      for (; list && list->v > key; list = list->next) held = a, a = b,
      b = held;
      for (; list; list = list->next) a = a * 3 + b; return a - b;)

TWICE(branches, long total = 1;
      for (; list; list = list->next) if (list->v & 1) total += key / list->v;
      return total;)

// CHECK-LABEL: define {{.*}} @paths(
// CHECK: ret i32 %{{[0-9]+}}
// CHECK: ret i32 %{{[0-9]+}}
// CHECK: ret i32 %{{[0-9]+}}
// CHECK-LABEL: define {{.*}} @main(
NOINLINE int paths(int n) { return n < 2 ? n : paths(n - 1) + paths(n - 2); }

int main(void) {
  int ok = paths(-3) == -3 && paths(1) == 1 && paths(10) == 55;
  Ref list = 0;
  for (long length = 0; length < 11; length++) {
    for (long key = 0; key <= length; key++)
      ok &= SAME(sum) && SAME(find) && SAME(two_loops) && SAME(branches);
    Ref first = cell(length + 1);
    first->next = list;
    list = first;
  }
  return CHECK(ok);
}
