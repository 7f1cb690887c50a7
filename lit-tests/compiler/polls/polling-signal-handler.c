// A handler that polls may interrupt the runtime's own handling of a safepoint.
// RUN: env LEVELS=-O2 %run_case %t ok cc %s
#include "case.h"
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>
static volatile sig_atomic_t n;
static void h(int s) {
  n++;
  signal(SIGALRM, h);
  write(1, "", 0);
}
int main() {
  signal(SIGALRM, h);
  struct itimerval t = {{0, 1000}, {0, 1000}};
  setitimer(ITIMER_REAL, &t, 0);
  int right = 1;
  while (n < 200)
    right &= busy(100) == 4950;
  return CHECK(right);
}
