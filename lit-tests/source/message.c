// A refusal gives the file, line, cause and cure, and leaves no object behind.
// RUN: rm -f %t.o
// RUN: not seedpoint cc -c -I %inputs %s -o %t.o 2>&1 | FileCheck %s
// RUN: not test -e %t.o
#include "case.h"

// CHECK: message.c:[[@LINE+1]]:7: error: union mixes a reference with other
union Word {
  long Bits;
  Ref Object;
} Global;
// CHECK: message.c:[[@LINE-2]]:7: note: 'Object' holds a reference
// CHECK: message.c:[[@LINE-4]]:8: note: 'Bits' has something else in its place
// CHECK: note: use a struct with separate fields, or a tagged word (sp_value)
