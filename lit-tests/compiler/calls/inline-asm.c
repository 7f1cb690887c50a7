// Inline assembly while a reference is live.
// RUN: %run_case %t ok cc %s
#include "case.h"
int main() {
  Ref a = cell(3);
  __asm__ volatile("" ::: "memory");
  sp_collect(SP_FULL);
  return CHECK(a->v == 3);
}
