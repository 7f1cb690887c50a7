// A variable-length array of references.
// RUN: %run_case %t ok cc %s
#include "case.h"
int main(int c, char **argv) {
  Ref a[c + 3];
  for (int i = 0; i < c + 3; i++)
    a[i] = cell(i);
  return CHECK(a[c]->v == 1);
}
