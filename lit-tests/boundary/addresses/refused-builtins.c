// clang lets a reference into a builtin of the C library with no cast, and a
// name that ends in printf does not show that a function only prints.
//
// RUN: for flags in -O0 '-O2 -flto'; do \
// RUN:   not seedpoint cc $flags -I %inputs -c %s -o %t 2>&1 | FileCheck %s || exit; done
#include "case.h"

void my_printf(const char *format, ...);

size_t use(char SP_GC *text, FILE *in) {
  // CHECK: [[@LINE+2]]:9: error: reference is passed to 'fread', which takes a plain pointer
  // CHECK: note: pass sp_raw of it, which stays valid for the call
  fread(text, 1, 5, in);
  // CHECK: [[@LINE+1]]:11: error: reference is passed to 'strncpy'
  strncpy(text, "key=value", 31);
  // CHECK: [[@LINE+1]]:11: error: reference is passed to 'strchr'
  *strchr(text, '=') = ':';
  // CHECK: [[@LINE+1]]:19: error: reference is passed through '...' to 'my_printf'
  my_printf("%o", text);

  printf("%p", text);
  memcpy(text, "abc", 4);
  return strlen(text);
}
// CHECK: 4 errors generated
