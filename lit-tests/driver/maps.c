// `seedpoint maps` prints any linked file, and says what other files are.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: seedpoint cc -O2 -fPIC -I %inputs -c %s -o main.o
// RUN: for kind in -pie -no-pie "-shared -s"; do \
// RUN:   seedpoint cc $kind main.o -o app && seedpoint maps app > out \
// RUN:     && FileCheck %s < out || exit 1; \
// RUN: done
// CHECK: function keep at 0x
// CHECK: 0x{{[0-9a-f]+}} (+0x{{[0-9a-f]+}}) call: {{.*}}ref [{{[a-z0-9]+[-+][0-9]+}}]
// CHECK: functions, {{[0-9]+}} records ({{[1-9][0-9]*}} safepoint{{.*}}), {{[0-9]+}} bytes
// RUN: grep 'shared region .* {3 x ref +0 every 8}' out
// RUN: grep 'function (no symbol) at' out
//
// RUN: refuses() { not seedpoint maps "$1" 2>&1 | grep -F "$2"; }
// RUN: refuses main.o 'is not linked yet'
// RUN: refuses %s 'is not an ELF program or shared library'
// RUN: refuses /bin/sh 'has no Seedpoint stack maps'
// RUN: refuses missing "cannot open 'missing'"
// RUN: refuses . 'is not a regular file'
// RUN: head -c 2000 app > short && refuses short 'is cut short or damaged'
// RUN: llvm-objcopy --strip-sections app bare
// RUN: refuses bare 'has no section headers'
// RUN: llvm-objcopy --only-keep-debug app debug
// RUN: refuses debug 'holds only debug information'
// RUN: not seedpoint maps 2>&1 | grep 'give one program'
#include "case.h"

void (*volatile Sink)(Ref *);

Ref keep(Ref Held) {
  Sink(NULL);
  return Held;
}

int main(void) {
  Ref Slots[3] = {cell(1)};
  Sink(Slots);
  return 0;
}
