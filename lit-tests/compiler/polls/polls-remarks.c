// -Rpass says where polls went and why, and a vectorised loop stays so.
// RUN: seedpoint cc -O2 -c %s -o %t -Rpass=seedpoint 2>&1 | FileCheck %s
// RUN: seedpoint cc -O2 -c %s -o %t 2>&1 | count 0
// RUN: seedpoint cc -O2 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
#include <seedpoint/gc.h>

// IR-LABEL: @sum(
// IR: [[FLAG:%.*]] = load volatile i32, ptr {{.*}}@sp_mutator_v1
// IR-NEXT: [[SET:%.*]] = icmp ne i32 [[FLAG]], 0
// IR-NEXT: br i1 [[SET]], {{.*}} !prof
// IR: statepoint{{.*}}sp_poll_slow
// IR: add <{{[0-9]+}} x i32>
int sum(const int SP_GC *items, long n) {
  int total = 0;
  // CHECK-DAG: remarks.c:[[@LINE+1]]:3: remark: poll placed in 'sum': a counted
  for (long i = 0; i < n; i++)
    total += items[i];
  return total;
}

long walk(void *const *list) {
  long n = 0;
  // CHECK-DAG: remarks.c:[[@LINE+1]]:3: remark: poll placed in 'walk': the loop
  for (; list; list = (void *const *)*list)
    n++;
  return n;
}

long apply(long (*f)(long), long x) {
  // CHECK-DAG: remarks.c:[[@LINE+1]]:10: remark: {{.*}} may recurse
  return f(x) + 1;
}
