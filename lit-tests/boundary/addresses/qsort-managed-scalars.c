// qsort is given a fresh raw address of a managed array of numbers, and the
// comparator collects. The array stays in place for the call, and ends sorted.
//
// RUN: %try
#include "case.h"

enum { COUNT = 50 };

static int compare(const void *left, const void *right) {
  int a = *(const int *)left, b = *(const int *)right;
  Ref difference = cell(a - b);
  sp_collect(SP_MINOR);
  return difference->v;
}

int main(void) {
  int SP_GC *numbers = SP_NEW_ARRAY(int, COUNT);
  for (int i = 0; i < COUNT; i++)
    numbers[i] = i * 37 % COUNT;
  qsort(sp_raw(numbers), COUNT, sizeof(int), compare);
  int sorted = 1;
  for (int i = 0; i < COUNT; i++)
    sorted &= numbers[i] == i;
  return CHECK(sorted);
}
