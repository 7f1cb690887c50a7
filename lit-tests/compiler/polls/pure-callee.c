// Callees that look pure still poll.
// RUN: %run_case %t ok cc %s
#include "case.h"
NOINLINE static long spin(long n) {
  long s = 1;
  while (n--)
    s = s * 3 + (s >> 5);
  return s;
}
NOINLINE static long len(Ref a) {
  long n = 0;
  for (; a; a = a->next)
    n++;
  return n;
}
int main(int c, char **argv) {
  Ref a = cell(1), b = cell(2);
  a->next = b;
  long r = len(a) + !!spin(c + 20);
  return CHECK(r == 3 && a->next->v == 2);
}
