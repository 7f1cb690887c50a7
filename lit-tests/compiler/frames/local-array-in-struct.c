// A local struct holds an array of references.
// RUN: %run_case %t ok cc %s
#include "case.h"
int main(int c, char **argv) {
  struct {
    long x;
    Ref p[8];
  } s;
  for (int i = 0; i < 7 + c; i++)
    s.p[i] = cell(i);
  long r = 0;
  for (int i = 0; i < 7 + c; i++)
    r += s.p[i]->v;
  return CHECK(r == 28);
}
