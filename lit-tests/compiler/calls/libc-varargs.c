// snprintf with a double while a reference is live.
// RUN: %run_case %t ok cc %s
#include "case.h"
int main() {
  Ref a = cell(1);
  char b[32];
  snprintf(b, 32, "%ld %.1f", a->v, 2.5);
  sp_collect(SP_FULL);
  return CHECK(a->v == 1 && !strcmp(b, "1 2.5"));
}
