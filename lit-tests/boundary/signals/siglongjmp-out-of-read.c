// A timeout in the classic style: SIGALRM's handler jumps out of a blocked
// read. The program then goes on using the heap.
//
// RUN: %try
#include "case.h"
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

static sigjmp_buf timeout;

static void on_alarm(int number) { siglongjmp(timeout, 1); }

NOINLINE static int read_in_time(int file) {
  char byte;
  if (sigsetjmp(timeout, 1))
    return 0;
  ualarm(200000, 0);
  return read(file, &byte, 1) == 1;
}

int main(void) {
  int ends[2];
  if (pipe(ends))
    return 2;
  signal(SIGALRM, on_alarm);
  Ref kept = cell(7);
  int got = read_in_time(ends[0]);
  kept->next = cell(8);
  sp_collect(SP_FULL);
  return CHECK(!got && kept->v + kept->next->v == 15);
}
