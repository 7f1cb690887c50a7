// Each thread counts for itself, and one summary has the totals.
//
// RUN: seedpoint cc -O2 -I %inputs %s -o %t
// RUN: env SEEDPOINT_SEED=1 SEEDPOINT_TRACE=1 %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=exit:
// CHECK-DAG: safepoint=28 moved={{[0-9]+}} thread=1
// CHECK-DAG: safepoint=28 moved={{[0-9]+}} thread=2
// CHECK-DAG: safepoint=92 moved={{[0-9]+}} thread=4
// CHECK:     exit: seed=1 safepoints=40{{[0-9]}} polls={{[0-9]}} scheduled=20
//
// RUN: env SEEDPOINT_AT=t3:50:full,50 SEEDPOINT_TRACE=1 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=AT --implicit-check-not=gc:
// AT: gc: kind=full cause=schedule safepoint=50 moved={{[1-9][0-9]*}} thread=3

#include "case.h"
#include <pthread.h>

static void *work(void *unused) {
  busy(100);
  return unused;
}

static void pair(void) {
  pthread_t first, second;
  pthread_create(&first, NULL, work, NULL);
  pthread_create(&second, NULL, work, NULL);
  pthread_join(first, NULL);
  pthread_join(second, NULL);
}

// Twice, so that later threads take over the records of earlier ones.
int main(void) {
  pair();
  pair();
}
