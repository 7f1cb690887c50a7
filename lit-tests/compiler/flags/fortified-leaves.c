// A raw address lives across string functions that docs/rules.md calls leaves.
// They are leaves in a fortified build too, so the program compiles.
// RUN: env LEVELS=-O2 %run_case %t ok cc -D_FORTIFY_SOURCE=2 %s
// RUN: env LEVELS=-O2 %run_case %t ok cc -D_FORTIFY_SOURCE=3 -fno-builtin %s
#define _GNU_SOURCE
#include "case.h"

NOINLINE size_t label(char SP_GC *name, const char *prefix, size_t n) {
  char buffer[64];
  char *text = sp_raw(name);
  char *end = stpcpy(buffer, prefix);
  *(char *)mempcpy(end, text, n) = 0;
  strncat(buffer, text, n);
  strcpy(text, buffer);
  return strlen(text);
}

int main(int argc, char **argv) {
  char SP_GC *name = SP_NEW_ARRAY(char, 64);
  strcpy(sp_raw(name), "abcdef");
  busy(2);
  return CHECK(label(name, "id-", argc + 2) == 9 &&
               !strcmp(sp_raw(name), "id-abcabc"));
}
