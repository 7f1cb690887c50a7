// A thread's thread-locals are never left stale: not between two attachments,
// and not for a handler or a destructor that runs as the thread ends.
//
// RUN: gcc -O1 -I %build/include -DNATIVE -c %s -o %t.o
// RUN: env CROSS= %try %t.o
#include <pthread.h>
#include <seedpoint/gc.h>
#include <signal.h>

void keep(void), check_kept(void), check_gone(void);
void *collect(void *unused);
void run_pool_thread(void);

#ifdef NATIVE
static pthread_key_t key;

static void *run(void *body) {
  pthread_t thread;
  pthread_create(&thread, 0, (void *(*)(void *))body, 0);
  pthread_join(thread, 0);
  return 0;
}

// The runtime's own key is older, and lets the thread go in the third round.
static void destroy(void *round) {
  if ((long)round < 3) {
    pthread_setspecific(key, (char *)round + 1);
    return;
  }
  raise(SIGUSR1);
  check_gone();
}

static void *serve(void *unused) {
  pthread_setspecific(key, (void *)1);
  sp_thread_attach();
  keep();
  sp_thread_detach();
  run(collect);
  sp_thread_attach();
  check_kept();
  sp_thread_detach();
  return unused;
}

void run_pool_thread(void) {
  pthread_key_create(&key, destroy);
  sp_blocking(run, serve);
}
#else
#include "case.h"

static _Thread_local Ref kept;
static int checks, handled;

void keep(void) { kept = cell(42); }
void check_kept(void) { checks += kept->v == 42; }
void check_gone(void) { checks += !kept; }

void *collect(void *unused) {
  sp_collect(SP_FULL);
  busy(1000);
  return unused;
}

static void on_signal(int number) { handled = number; }

int main(void) {
  signal(SIGUSR1, on_signal);
  run_pool_thread();
  return CHECK(checks == 2 && !handled);
}
#endif
