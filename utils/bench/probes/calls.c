// `calls KIND` prints a checksum, and the CPU time of its calls alone. callee.c
// is built twice: as this file is, and by plain clang as foreign code.
#include "clock.h"

#include <stdio.h>
#include <string.h>

enum { Calls = 20000000 };

long own_step(long), foreign_step(long);
static long (*volatile own_pointer)(long) = own_step;

int main(int argc, char **argv) {
  const char *kind = argc > 1 ? argv[1] : "";
  long (*step)(long) = own_pointer;
  long start = nanoseconds(CLOCK_THREAD_CPUTIME_ID), sum = 0;
  if (!strcmp(kind, "file"))
    for (long i = 0; i < Calls; i++)
      sum = own_step(sum);
  else if (!strcmp(kind, "pointer"))
    for (long i = 0; i < Calls; i++)
      sum = step(sum);
  else
    for (long i = 0; i < Calls; i++)
      sum = foreign_step(sum);
  fprintf(stderr, "calls_ns=%ld\n",
          nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start);
  printf("%ld\n", sum);
}
