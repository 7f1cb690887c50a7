// What is probably wrong, but not certainly, gets a warning.
// RUN: seedpoint cc -O0 -fno-builtin -I%inputs -c %s -o %t 2>&1 | FileCheck %s
// RUN: seedpoint cc -O2 -fno-builtin -I%inputs -c %s -o %t 2>&1 | FileCheck %s
#include "case.h"

// CHECK: warnings.c:[[@LINE+1]]:{{.*}} warning: {{.*}} other files take 'cbrt'
double cbrt(double x) { return (double)cell((long)x)->v; }

NOINLINE static long late(void *context) {
  sp_collect(SP_MINOR);
  return ((Ref)context)->v;
}

NOINLINE static long early(void *context) {
  Ref c = (Ref)context;
  sp_collect(SP_MINOR);
  return c->v;
}

// CHECK: warnings.c:[[@LINE+3]]:{{.*}} warning: raw pointer {{.*}} to 'late'
// CHECK-NEXT: warnings.c:10:3: note: the object can move
// CHECK-NEXT: warnings.c:11:{{.*}} note: used here
long both(Ref c) { return late((void *)c) + early((void *)c); }
// CHECK: 2 warnings generated
