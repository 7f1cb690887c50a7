// Threads that spin on atomics, sleep and read the clock replay, down to how
// often each went round its loop.
// RUN: %cc %s -o %t && replays %t
// RUN: %t | grep -x ok
//
// The fixed order is fair too, and needs no seed.
// RUN: %in_turns %t > %t.1 && %in_turns %t > %t.2 && cmp %t.1 %t.2
#include "Inputs/trace.h"

#include <sched.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static _Atomic long ball, done, spins, laps;
static long start;

static long microseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static long trueMicroseconds(void) {
  struct timespec time;
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static void *rally(void *who) {
  for (int i = 0; i < 4; i++) {
    for (; ball % 3 != (long)who - 'a'; spins++)
      if (i % 2)
        sched_yield();
    note((long)who);
    ball++;
  }
  return 0;
}

// One works, and one watches the clock, until the third has slept.
static void *vigil(void *who) {
  if ((long)who == 'a') {
    long before = microseconds(), truly = trueMicroseconds();
    usleep(1000);
    nanosleep(&(struct timespec){0, 1000000}, 0);
    EXPECT(microseconds() - before >= 2000);
    EXPECT(trueMicroseconds() - truly >= 2000);
    done = 1;
  } else if ((long)who == 'b') {
    for (; !done; laps++)
      busy(10);
  } else {
    for (; microseconds() / 1000 - start / 1000 < 2; laps++) {
    }
  }
  note((long)who);
  return 0;
}

static void *naps(void *who) {
  for (int i = 0; i < 3; i++) {
    usleep(100 * ((long)who - 'a' + i));
    note((long)who);
  }
  return 0;
}

int main(void) {
  start = microseconds();
  together(vigil), together(rally), together(naps);
  struct timeval day;
  gettimeofday(&day, 0);
  EXPECT(labs(day.tv_sec - time(0)) <= 1);
  printf("%ld spins, %ld laps, %ld microseconds\n", spins, laps,
         microseconds() - start);
  return finish();
}
