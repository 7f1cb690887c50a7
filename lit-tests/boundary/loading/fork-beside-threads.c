// A thread forks while others allocate, store and collect. Each child has a
// whole heap, and can collect and start threads. vfork works beside them too.
//
// RUN: env CROSS= SETTINGS='SEED=1 RATE=0.01 PROTECT=1 VERIFY=1' %try
#include "case.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { Workers = 2 };

static atomic_int done;
static Ref shelves[Workers];

static void *churn(void *index) {
  do {
    shelves[(long)index]->next = cell(42);
    busy(50);
  } while (!done);
  return 0;
}

static int use_heap(void) {
  sp_collect(SP_MINOR);
  pthread_t thread;
  done = 1;
  pthread_create(&thread, 0, churn, 0);
  pthread_join(thread, 0);
  sp_collect(SP_FULL);
  return shelves[0]->next->v == 42 && shelves[1]->next->v == 42;
}

NOINLINE static pid_t run_true(void) {
  // NOLINTBEGIN(bugprone-unsafe-functions): programs use it, and it must work.
  pid_t child = vfork();
  // NOLINTEND(bugprone-unsafe-functions)
  if (!child) {
    execlp("true", "true", (char *)0);
    _exit(1);
  }
  return child;
}

int main(int argc, char **argv) {
  pthread_t threads[Workers];
  for (long i = 0; i < Workers; i++) {
    shelves[i] = cell(0);
    shelves[i]->next = cell(42);
  }
  for (long i = 0; i < Workers; i++)
    pthread_create(&threads[i], 0, churn, (void *)i);
  int right = 1;
  for (int i = argc > 1 ? atoi(argv[1]) : 20, status; i--;) {
    pid_t child = i % 4 == 3 ? run_true() : fork();
    if (!child)
      _exit(!use_heap());
    right &= waitpid(child, &status, 0) == child && status == 0;
  }
  done = 1;
  for (int i = 0; i < Workers; i++)
    pthread_join(threads[i], 0);
  return CHECK(right);
}
