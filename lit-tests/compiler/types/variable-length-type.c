// IR spells a variable-length array type as its element, which is too small.
// RUN: not seedpoint cc -c %s -o %t.o 2>&1 | FileCheck %s
#include <seedpoint/gc.h>

sp_ref matrix(int n) {
  // CHECK: variable-length-type.c:[[@LINE+1]]:{{.*}} not known at compile time
  return SP_NEW_ARRAY(double[n], n);
}

sp_ref rows(int n) {
  // CHECK: variable-length-type.c:[[@LINE+1]]:{{.*}} not known at compile time
  return SP_NEW(double[n][3]);
}
