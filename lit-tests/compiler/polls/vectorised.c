// Telling the optimiser about polls does not cost a loop its vectors.
// RUN: seedpoint cc -O2 -Rpass=loop-vectorize -c %s -o %t.o 2>&1 | FileCheck %s
#include <seedpoint/gc.h>

long sum(const long SP_GC *a, long n) {
  long total = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
  for (long i = 0; i < n; i++)
    total += a[i];
  return total;
}

void two_streams(int *a, int *b, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
  for (long i = 0; i < n; i++)
    a[i] += 1, b[i] += 2;
}

void around_short_loop(int *out, const int *in, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized loop
  for (long i = 0; i < n; i++) {
    int total = 0;
    for (int k = 0; k < 3; k++)
      total += in[i + k];
    out[i] = total;
  }
}
