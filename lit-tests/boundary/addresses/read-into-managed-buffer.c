// read is given a fresh raw address, and another thread collects while it
// waits. The buffer stays in place for the call, so the bytes arrive in it.
//
// RUN: %try
#include "case.h"
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static int ends[2];
static atomic_int started;

static void *sender(void *unused) {
  while (!started)
    usleep(1000);
  usleep(200000);
  sp_collect(SP_FULL);
  return (void *)write(ends[1], "hello", 5);
}

int main(void) {
  pthread_t thread;
  if (pipe(ends))
    return 2;
  pthread_create(&thread, 0, sender, 0);
  char SP_GC *buffer = SP_NEW_ARRAY(char, 64);
  Ref other = cell(7);
  started = 1;
  long got = read(ends[0], sp_raw(buffer), 63);
  pthread_join(thread, 0);
  return CHECK(got == 5 && other->v == 7 && !strcmp(sp_raw(buffer), "hello"));
}
