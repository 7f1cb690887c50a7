// A refusal gives the file, line, cause and cure, and leaves no object behind.
// RUN: rm -f %t.o
// RUN: not seedpoint cc -c -I %inputs %s -o %t.o 2>&1 | FileCheck %s
// RUN: not test -e %t.o
#include "case.h"

struct Value {
  int Tag;
  union {
    Ref Object;
    Ref Other;
  } As SP_LIVE_MEMBER(Tag, SP_WHEN(Object, 1));
} Global;
// CHECK: message.c:[[@LINE-2]]:8: error: a member of this union holds a reference, but no tag selects it; add an SP_WHEN
// CHECK: message.c:[[@LINE-4]]:9: note: the member is here
