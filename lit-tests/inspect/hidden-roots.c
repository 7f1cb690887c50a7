// Fibers, unions and raw addresses keep objects alive too.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{paths} = %S/Inputs/paths.py heap | FileCheck %s --match-full-lines
// RUN: seedpoint cc -g -O0 -I%inputs %s -o case && ./case && %{paths}
// RUN: seedpoint cc -g -O2 -I%inputs %s -o case && %stress ./case && %{paths}
#include "Inputs/named.h"

#include <ucontext.h>

enum { STACK_BYTES = 1 << 17 };
static ucontext_t scheduler, parked;
static const char *holds;
sp_ref task;

static void body(void) {
  sp_ref held = named(holds, 8);
  swapcontext(&parked, &scheduler);
  sp_keep_alive(held);
}

NOINLINE static void spawn(const char *name, sp_ref owner) {
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack =
      (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
  sp_stack_add(fiber.uc_stack.ss_sp, STACK_BYTES, owner);
  makecontext(&fiber, body, 0);
  holds = name;
  swapcontext(&scheduler, &fiber);
}

// CHECK-DAG: fiber {{[0-9]+}} > stack slot in body (hidden-roots.c:{{[0-9]+}}) > unowned
// CHECK-DAG: global 'task' > task > stack fiber {{[0-9]+}} > stack slot in body (hidden-roots.c:{{[0-9]+}}) > owned
NOINLINE static void makeFibers(void) {
  spawn("unowned", NULL);
  spawn("owned", task = named("task", 8));
  spawn("abandoned", named("lost task", 8));
}

union Word {
  long number;
  sp_ref object;
};
struct Variant {
  int is_object;
  union Word as SP_LIVE_MEMBER(is_object, SP_WHEN(object, 1));
};
struct Unions {
  union Word plain;
  struct Variant yes, no;
};
struct Unions SP_GC *unions;
union Word word;

// CHECK-DAG: global 'word' > in a global union
// CHECK-DAG: global 'unions' > struct Unions > +0 (union) in a union
// CHECK-DAG: global 'unions' > struct Unions > +16 live member
NOINLINE static void makeUnions(void) {
  word.object = named("in a global union", 8);
  unions = SP_NEW(struct Unions);
  unions->plain.object = named("in a union", 8);
  unions->yes.is_object = unions->no.is_object = 1;
  unions->yes.as.object = named("live member", 8);
  unions->no.as.object = named("dead member", 8);
  unions->no.is_object = 0;
}

NOINLINE static int dumpDuringCall(char *raw) {
  int failed = sp_heap_dump("heap");
  return failed || *(volatile char *)raw;
}

// CHECK-DAG: thread 0 > stack slot in {{.*}} > lent
// CHECK: 8 objects, 0 unreached
int main(void) {
  makeFibers();
  makeUnions();
  return dumpDuringCall(sp_raw(named("lent", 8)));
}
