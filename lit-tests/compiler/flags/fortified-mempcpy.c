// References are copied into an old array with mempcpy, in a fortified build.
// The copy has a write barrier, as it has without _FORTIFY_SOURCE.
// RUN: env LEVELS=-O2 %run_case %t ok cc -D_FORTIFY_SOURCE=2 %s
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc -fno-builtin %s
#define _GNU_SOURCE
#include "case.h"

NOINLINE Ref *append(Ref *end, const Ref *from, size_t count) {
  return mempcpy(end, from, count * sizeof(Ref));
}

int main(int argc, char **argv) {
  Ref SP_GC *table = SP_NEW_ARRAY(Ref, 8);
  sp_collect(SP_FULL);
  Ref SP_GC *fresh = SP_NEW_ARRAY(Ref, 2);
  Ref first = cell(20), second = cell(22);
  fresh[0] = first, fresh[1] = second;
  append(sp_raw(table + 3), sp_raw(fresh), argc + 1);
  sp_collect(SP_MINOR);
  busy(1000);
  return CHECK(table[3]->v == 20 && table[4]->v == 22);
}
