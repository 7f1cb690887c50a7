// With 64-bit file offsets, lockf is spelt lockf64. A thread that waits in it
// still lets other threads collect.
//
// RUN: %try -D_FILE_OFFSET_BITS=64
#include "case.h"
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static int file;
static atomic_int started;

static void *locker(void *unused) {
  Ref kept = cell(7);
  started = 1;
  int failed = lockf(file, F_LOCK, 0);
  return (void *)(failed ? 0 : kept->v);
}

int main(void) {
  int locked[2], release[2];
  char byte;
  file = fileno(tmpfile());
  if (pipe(locked) || pipe(release))
    return 2;
  if (!fork()) { // Holds the lock until the parent closes `release`.
    close(release[1]);
    _exit(lockf(file, F_LOCK, 0) || write(locked[1], "x", 1) != 1 ||
          read(release[0], &byte, 1));
  }
  if (read(locked[0], &byte, 1) != 1)
    return 2;

  pthread_t thread;
  pthread_create(&thread, 0, locker, 0);
  while (!started)
    usleep(1000);
  usleep(100000);
  sp_collect(SP_FULL);
  close(release[1]);
  void *result;
  pthread_join(thread, &result);
  wait(0);
  return CHECK((long)result == 7);
}
