// `measure COUNT PROGRAM ARGS` runs a program COUNT times, and prints the mean
// CPU time, wall time and peak memory. The harness cannot do this itself: a
// child's peak includes what its parent held at the fork.
#include "clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static long from_timeval(struct timeval time) {
  return time.tv_sec * 1000000000 + time.tv_usec * 1000;
}

int main(int argc, char **argv) {
  long count = argc > 2 ? atol(argv[1]) : 0, cpu = 0, peak = 0;
  if (count < 1)
    return 2;
  long start = nanoseconds(CLOCK_MONOTONIC);
  for (long i = 0; i < count; i++) {
    pid_t child = fork();
    if (!child) {
      execvp(argv[2], argv + 2);
      perror(argv[2]);
      _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0) {
      perror("measure");
      return 2;
    }
    if (status)
      return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    cpu += from_timeval(usage.ru_utime) + from_timeval(usage.ru_stime);
    peak += usage.ru_maxrss * 1024;
  }
  fprintf(stderr, "cpu_ns=%ld wall_ns=%ld peak_bytes=%ld\n", cpu / count,
          (nanoseconds(CLOCK_MONOTONIC) - start) / count, peak / count);
}
