// An uninitialised root array lies over old stack contents.
// RUN: %run_case %t ok cc %s
#include "case.h"
NOINLINE void use(Ref *p) {
  __asm__ volatile("" ::"r"(p) : "memory");
  sp_collect(SP_FULL);
}
NOINLINE void a(void) {
  Ref x[8];
  for (int i = 0; i < 8; i++)
    x[i] = cell(i);
  use(x);
}
NOINLINE void b(void) {
  Ref x[8];
  use(x);
}
NOINLINE void deep(void) {
  char pad[4096];
  __asm__ volatile("" ::"r"(pad) : "memory");
  sp_collect(SP_FULL);
  sp_collect(SP_FULL);
}
int main() {
  Ref kept = cell(1);
  a();
  deep();
  b();
  return CHECK(kept->v == 1);
}
