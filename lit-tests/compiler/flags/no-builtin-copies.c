// The copies take references even when they are not builtins.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc -fno-builtin -Werror %s
// RUN: env LEVELS=-O2 %run_case %t ok c++ -xc++ -fno-builtin -Werror %s
#include "case.h"

int main(void) {
  Ref SP_GC *items = SP_NEW_ARRAY(Ref, 4);
  sp_collect(SP_FULL);
  Ref two[2] = {cell(1), cell(2)};
  memcpy(items, two, sizeof two);
  memmove(items + 1, items, sizeof two);
  memset(items, 0, sizeof(Ref));
  memset(two, 0, sizeof two);
  busy(10);
  memcpy(two, items + 1, sizeof two);
  return CHECK(!items[0] && two[0]->v == 1 && two[1]->v == 2);
}
