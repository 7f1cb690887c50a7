// A raw argument stays in place for the call, while other objects move.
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
  Ref other = cell(1);
  s[0] = 7;
  show(sp_raw(s));
  cell(0);
  return CHECK(got == 7 && other->v == 1 && s[0] == 7);
}
