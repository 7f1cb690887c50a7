// A thread that holds up a collection is named, and the collection goes on.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: %t | FileCheck %s
// CHECK: [seedpoint] warning: a collection has waited 3 seconds for thread t1
// CHECK: ok
#include "case.h"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

static int errors[2];
static sem_t started;

// It waits in native code until it has read the warning about itself.
SP_NATIVE static void *linger(void *text) {
  sem_post(&started);
  return read(errors[0], text, 255) > 0 ? text : 0;
}

int main(void) {
  if (pipe(errors) || dup2(errors[1], 2) < 0 || sem_init(&started, 0, 0))
    return 2;
  static char text[256];
  pthread_t thread;
  pthread_create(&thread, 0, linger, text);
  sem_wait(&started);
  sp_collect(SP_MINOR);
  pthread_join(thread, 0);
  fputs(text, stdout);
  return CHECK(text[0]);
}
