// A thread waits on a condition variable inside a native library, and the
// thread that will wake it collects first. The collection does not wait for the
// library.
//
// RUN: %try
#ifdef FOREIGN
// A mailbox for one number.
#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static long letter, waiters;

long mailbox_take(void) {
  pthread_mutex_lock(&mutex);
  waiters++;
  while (!letter)
    pthread_cond_wait(&changed, &mutex);
  long taken = letter;
  pthread_mutex_unlock(&mutex);
  return taken;
}

void mailbox_put(long value) {
  pthread_mutex_lock(&mutex);
  letter = value;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&mutex);
}

long mailbox_waiters(void) {
  pthread_mutex_lock(&mutex);
  long count = waiters;
  pthread_mutex_unlock(&mutex);
  return count;
}
#else
#include "case.h"
#include <pthread.h>
#include <unistd.h>

long mailbox_take(void), mailbox_waiters(void);
void mailbox_put(long value);

static void *consumer(void *unused) {
  Ref kept = cell(7);
  long taken = mailbox_take();
  return (void *)(taken + kept->v);
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, consumer, 0);
  while (!mailbox_waiters())
    usleep(1000);
  sp_collect(SP_FULL);
  mailbox_put(35);
  void *result;
  pthread_join(thread, &result);
  return CHECK((long)result == 42);
}
#endif
