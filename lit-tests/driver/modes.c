// The driver takes what clang takes, and adds no warning of its own.
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s main.c
// RUN: for mode in -c -S -E -M -fsyntax-only "-S -emit-llvm" "-c -emit-llvm" \
// RUN:     "-c -MD -MT target -MF deps"; do \
// RUN:   seedpoint cc -Werror -Wall -Wextra -pedantic $mode main.c \
// RUN:     2>&1 >/dev/null | count 0 || exit 1; \
// RUN: done
// RUN: for input in main.o main.s main.ll main.bc "-x c -" "-- main.c" \
// RUN:     "-save-temps main.c"; do \
// RUN:   seedpoint cc -Werror -o app $input < main.c 2>&1 | count 0 \
// RUN:     && %stress ./app 2>&1 | FileCheck %inputs/moved.check || exit 1; \
// RUN: done
//
// With no input there is nothing to link.
// RUN: seedpoint cc --version | FileCheck %s --check-prefix=VERSION
// RUN: seedpoint c++ -I . -v 2>&1 | FileCheck %s --check-prefix=VERSION
// VERSION: clang version
// VERSION-NOT: libseedpoint
// RUN: not seedpoint cc -o app 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: no input files
// RUN: cp main.c header.h && seedpoint cc -Werror header.h -o header.pch
//
// Response files are read for the driver's own decisions too.
// RUN: printf '\357\273\277"-st"atic\r\n-o static\\ app' > inner
// RUN: echo 'main.o @inner' > outer
// RUN: seedpoint cc @outer
// RUN: %stress './static app' 2>&1 | FileCheck %inputs/moved.check
// RUN: echo @loop > loop
// RUN: not seedpoint cc @loop 2>&1 | FileCheck %s --check-prefix=LOOP
// LOOP: response file 'loop' includes itself
//
// RUN: not seedpoint cc --target=riscv64-linux-gnu main.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TARGET
// TARGET: there is no runtime for target 'riscv64-linux-gnu'
//
// A program that calls nothing in the runtime still has it.
// RUN: echo 'int main(void) { return 0; }' | clang -c -x c - -o empty.o
// RUN: for kind in -Wl,--as-needed "-static -Wl,--gc-sections"; do \
// RUN:   seedpoint cc $kind empty.o -o empty && env SEEDPOINT_SEED=7 ./empty 2>&1 \
// RUN:     | FileCheck %s --check-prefix=EMPTY || exit 1; \
// RUN: done
// EMPTY: [seedpoint] start: seed=7
#include <seedpoint/gc.h>
#include <stdio.h>

int main(void) {
  long SP_GC *Held = SP_NEW(long);
  *Held = 42;
  *SP_NEW(long) = 0;
  puts(*Held == 42 ? "ok" : "wrong");
  return 0;
}
