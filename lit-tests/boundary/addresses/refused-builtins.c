// clang lets a reference into a builtin of the C library with no cast.
//
// RUN: for flags in -O0 '-O2 -flto'; do \
// RUN:   not seedpoint cc $flags -I %inputs -c %s -o %t 2>&1 | FileCheck %s || exit; done
#include "case.h"

size_t use(char SP_GC *text, FILE *in) {
  // CHECK: [[@LINE+2]]:9: error: reference is passed to 'fread', which takes a plain pointer
  // CHECK: note: pass sp_raw of it, which stays valid for the call
  fread(text, 1, 5, in);
  // CHECK: [[@LINE+1]]:11: error: reference is passed to 'strncpy'
  strncpy(text, "key=value", 31);
  // CHECK: [[@LINE+1]]:11: error: reference is passed to 'strchr'
  *strchr(text, '=') = ':';

  printf("%p", text);
  memcpy(text, "abc", 4);
  return strlen(text);
}
// CHECK: 3 errors generated
