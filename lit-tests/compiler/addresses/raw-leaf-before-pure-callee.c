// A raw address is used only by strlen, before a call to a helper that loops.
// That keeps the rules, so it compiles at every level.
// RUN: %run_case %t ok cc %s
#include "case.h"

NOINLINE static long count_bits(unsigned long n) {
  long bits = 0;
  for (; n; n /= 3)
    bits += n & 1;
  return bits;
}

NOINLINE long score(char SP_GC *name, unsigned long n) {
  size_t length = strlen(sp_raw(name));
  long bits = count_bits(n);
  if (bits > 2)
    return 1000 / length;
  return 0;
}

int main(int argc, char **argv) {
  char SP_GC *name = SP_NEW_ARRAY(char, 8);
  strcpy(sp_raw(name), "hello");
  return CHECK(score(name, 1000000 + argc) == 200 && name[0] == 'h');
}
