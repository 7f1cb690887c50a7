// A raw argument is valid until the callee's first call, so no poll precedes it.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc %s
#include "case.h"
static int got;
static void note(int c) { got = c; }
void (*volatile hook)(int) = note;
NOINLINE void show(const char *s) {
  int c = (unsigned char)s[0];
  hook(c);
}
int main() {
  char SP_GC *s = SP_NEW_ARRAY(char, 8);
  s[0] = 7;
  show(sp_raw(s));
  return CHECK(got == 7 && s[0] == 7);
}
