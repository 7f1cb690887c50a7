// Newer C libraries give strtol and its family other symbol names. They are
// leaves under those too, so a raw address may live across them.
// RUN: seedpoint cc -O0 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=statepoint
// RUN: seedpoint cc -O2 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=statepoint
// CHECK: call i64 @__isoc23_strtol
#include <seedpoint/gc.h>

// What <stdlib.h> declares from glibc 2.38 on, under _GNU_SOURCE or C23.
long strtol(const char *, char **, int) __asm__("__isoc23_strtol");
unsigned long long strtoull(const char *, char **,
                            int) __asm__("__isoc23_strtoull");

long parse_pair(char SP_GC *source) {
  const char *text = sp_raw(source);
  long first = strtol(text, 0, 10);
  return first + strtoull(text + 8, 0, 16) + text[0];
}
