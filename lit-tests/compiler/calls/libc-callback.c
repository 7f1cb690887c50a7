// qsort calls back into code that allocates.
// RUN: %run_case %t ok cc %s
#include "case.h"
static int cmp(const void *a, const void *b) {
  cell(0);
  return *(int *)a - *(int *)b;
}
int main() {
  Ref a = cell(7);
  int x[] = {3, 1, 2};
  qsort(x, 3, 4, cmp);
  return CHECK(a->v == 7 && x[0] == 1);
}
