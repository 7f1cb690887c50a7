// What is probably wrong, but not certainly, gets a warning.
// RUN: seedpoint cc -O0 -fno-builtin -I%inputs -c %s -o %t 2>&1 | FileCheck %s
// RUN: seedpoint cc -O2 -fno-builtin -I%inputs -c %s -o %t 2>&1 | FileCheck %s
#include "case.h"

// CHECK: warnings.c:[[@LINE+1]]:{{.*}} warning: {{.*}} other files take 'cbrt'
double cbrt(double x) { return (double)cell((long)x)->v; }
// CHECK: 1 warning generated
