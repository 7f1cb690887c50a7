// A struct that scalar replacement would retype as bytes.
// RUN: %run_case %t ok cc %s
#include "case.h"
struct V {
  int tag, len;
  Ref a, b;
};
NOINLINE void cp(struct V *d, struct V *s) {
  struct V t = *s;
  t.tag++;
  sp_collect(SP_FULL);
  *d = t;
}
int main() {
  struct V s = {0}, d = {0};
  s.a = cell(1);
  s.b = cell(2);
  cp(&d, &s);
  return CHECK(d.a == s.a);
}
