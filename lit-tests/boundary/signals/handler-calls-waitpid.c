// A signal handler interrupts a loop and calls waitpid, touching no object,
// while another thread asks for a collection. The collection succeeds, then or
// later.
//
// RUN: env SETTINGS='STATS=1' %try
#include "case.h"
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_t main_thread;
static atomic_int looping, handling, reaped;
static pid_t child;

static void reap(int number) {
  handling = 1;
  reaped = waitpid(child, 0, 0) == child ? 1 : -1;
}

static void *collector(void *unused) {
  while (!looping)
    usleep(1000);
  pthread_kill(main_thread, SIGUSR1);
  while (!handling)
    usleep(1000);
  sp_collect(SP_FULL);
  return 0;
}

int main(void) {
  if (!(child = fork()))
    _exit(sleep(1));
  signal(SIGUSR1, reap);
  main_thread = pthread_self();
  pthread_t thread;
  pthread_create(&thread, 0, collector, 0);
  Ref counter = cell(0);
  long turns = 0;
  for (looping = 1; !reaped; turns++)
    counter->v++;
  pthread_join(thread, 0);
  return CHECK(reaped == 1 && counter->v == turns);
}
