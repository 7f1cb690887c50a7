// A thread is cancelled in a blocked read. Its cleanup handler may use the heap
// like any other code.
//
// RUN: %try
#include "case.h"
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static Ref journal;
static int ends[2];
static atomic_int started;

static void note_cancellation(void *unused) {
  Ref entry = cell(2);
  entry->next = journal;
  journal = entry;
}

static void *reader(void *unused) {
  char byte;
  pthread_cleanup_push(note_cancellation, 0);
  started = 1;
  if (read(ends[0], &byte, 1) < 0)
    abort();
  pthread_cleanup_pop(0);
  return 0;
}

int main(void) {
  pthread_t thread;
  if (pipe(ends))
    return 2;
  journal = cell(1);
  pthread_create(&thread, 0, reader, 0);
  while (!started)
    usleep(1000);
  usleep(100000);
  pthread_cancel(thread);
  void *result;
  pthread_join(thread, &result);
  sp_collect(SP_FULL);
  return CHECK(result == PTHREAD_CANCELED && journal->v == 2 &&
               journal->next->v == 1);
}
