// Threads that take two locks in opposite orders seldom meet by chance. A sweep
// makes them, and shrinking leaves the switch that does it.
// RUN: %cc %s -o %t
// RUN: exits 1 seedpoint sweep --count 12 -- %t order > %t.swept
// RUN: FileCheck %s --check-prefixes=SWEEP,CYCLE < %t.swept
// SWEEP: FAIL: deadlock at transfer deadlock.c:
//
// RUN: seedpoint shrink --seed $(failing-seed < %t.swept) -- %t order > %t.shrunk
// RUN: FileCheck %s --check-prefixes=SHRUNK,CYCLE,SWITCH < %t.shrunk
// SHRUNK: to 0, and from {{[0-9]+}} switch{{(es)?}} of threads to {{[12]}},
// SHRUNK: the order of its threads makes it fail
//
// The replay's own report has the same stacks.
// RUN: sed -n 's/^ *replay: //p' %t.shrunk > %t.sh
// RUN: exits 134 sh %t.sh 2>&1 | FileCheck %s --check-prefix=CYCLE
//
// A thread that goes on polling does not hide it.
// RUN: exits 134 %in_turns %t busy 2>&1 | FileCheck %s --check-prefix=BUSY
// BUSY: ERROR: deadlock: 2 threads wait for ever
//
// A wake-up that is lost in every run is a finding too, not a timeout.
// RUN: exits 1 seedpoint sweep --count 2 --timeout 1 -- %t lost | FileCheck %s --check-prefix=LOST
// LOST: FAIL{{.*}}deadlock at listen deadlock.c:
// LOST: thread 1 waits on a condition variable
// LOST: thread 0 waits to join thread 1
// LOST: replay: SEEDPOINT_INTERLEAVE=1
//
// So is a collection that waits for hand-managed code which waits for it.
// RUN: exits 134 %in_turns %t native 2>&1 | FileCheck %s --check-prefix=NATIVE
// NATIVE:      thread 1 waits on a condition variable
// NATIVE-NEXT: at #0 listenNatively deadlock.c:
// NATIVE-NEXT: thread 0 waits for a collection
// NATIVE-NEXT: at {{.*}}main deadlock.c:
#include "Inputs/trace.h"

#include <unistd.h>

static pthread_mutex_t accounts[2] = {PTHREAD_MUTEX_INITIALIZER,
                                      PTHREAD_MUTEX_INITIALIZER};
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static _Atomic int finished, surely;

// CYCLE:      deadlock: 3 threads wait for ever
// CYCLE-NEXT: thread 1 waits for a mutex that thread 2 holds
// CYCLE-NEXT: at #0 transfer deadlock.c:[[@LINE+10]]
// CYCLE-NEXT: thread 2 waits for a mutex that thread 1 holds
// CYCLE-NEXT: at #0 transfer deadlock.c:[[@LINE+8]]
// CYCLE-NEXT: thread 0 waits to join thread 1
// CYCLE-NEXT: at #0 main deadlock.c:
// SWITCH:     switched at #0 {{.*}}transfer deadlock.c:{{.*}}(thread {{[12]}} to thread
static void *transfer(void *from) {
  pthread_mutex_lock(&accounts[!!from]);
  if (surely)
    usleep(1000);
  pthread_mutex_lock(&accounts[!from]);
  pthread_mutex_unlock(&accounts[0]), pthread_mutex_unlock(&accounts[1]);
  finished++;
  return 0;
}

static void *listen(void *unused) {
  pthread_mutex_lock(accounts);
  pthread_cond_wait(&changed, accounts);
  return 0;
}

SP_NATIVE static void *listenNatively(void *unused) {
  pthread_mutex_lock(accounts);
  pthread_cond_wait(&changed, accounts);
  return 0;
}

int main(int count, char **arguments) {
  pthread_t threads[2];
  busy(100);
  surely = !strcmp(arguments[1], "busy");
  if (!strcmp(arguments[1], "lost")) {
    pthread_cond_signal(&changed);
    pthread_create(threads, 0, listen, 0);
    pthread_join(*threads, 0);
  }
  if (!strcmp(arguments[1], "native")) {
    pthread_create(threads, 0, listenNatively, 0);
    usleep(1000);
    sp_collect(SP_FULL);
    pthread_cond_signal(&changed);
  }
  pthread_create(&threads[0], 0, transfer, 0);
  // The control run must not be the one that meets the deadlock.
  if (!getenv("SEEDPOINT_INTERLEAVE"))
    while (!finished)
      usleep(1000);
  pthread_create(&threads[1], 0, transfer, threads);
  while (surely && finished < 2)
    usleep(1000);
  pthread_join(threads[0], 0), pthread_join(threads[1], 0);
  return finish();
}
