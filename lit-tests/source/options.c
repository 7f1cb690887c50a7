// Only the plugin's own option lets unregistered memory pass.
// RUN: not seedpoint cc -fsyntax-only -I %inputs -w %s 2>&1 | FileCheck %s
// RUN: seedpoint cc -fsyntax-only -I %inputs -Werror \
// RUN:   -fplugin-arg-seedpoint-quiet %s 2>&1 | count 0
// RUN: not seedpoint cc -fsyntax-only -I %inputs -fplugin-arg-seedpoint-loud \
// RUN:   %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: unknown Seedpoint option 'loud'
#include "case.h"

Ref *hide(Ref P) {
  Ref *Slot = malloc(sizeof(Ref));
  *Slot = P;
  // CHECK: options.c:[[@LINE-1]]:3: {{.*}} reference is kept in unregistered memory
  // CHECK: options.c:[[@LINE-3]]:15: note: allocated here
  // CHECK: note: {{.*}} keep a handle
  return Slot;
}
