// The main thread has a rooting bug, and spins for as long as the other takes
// to start. Shrinking needs one collection and no switch.
// RUN: %cc %s -o %t
// RUN: seedpoint shrink --seed 1 -- %t > %t.own
// RUN: FileCheck %s --check-prefix=OWN < %t.own
// OWN: to 1, and from {{[0-9]+}} switches of threads to 0,
// RUN: sed -n 's/^ *replay: //p' %t.own | not sh 2>&1 | grep 'ERROR: stale pointer'
// RUN: sed -n 's/^ *after a rebuild: //p' %t.own | not sh 2>&1 | grep 'FAIL: stale pointer'
//
// A seed that a sweep leaves free is shrunk with its threads interleaved.
// RUN: seedpoint shrink --seed 5 -- %t | grep 'replay: .*SEEDPOINT_INTERLEAVE=1'
//
// Here the pointer is lost only while another thread collects.
// RUN: exits 1 seedpoint sweep --count 16 --interleave always -- %t handover > %t.swept
// RUN: seedpoint shrink --seed $(failing-seed < %t.swept) --json %t.json -- %t handover > %t.other
// RUN: FileCheck %s --check-prefixes=OTHER,SWITCH < %t.other
// RUN: grep '"switches": \[$' %t.json
// RUN: sed -n 's/^ *replay: //p' %t.other | not sh 2>&1 | FileCheck %s --check-prefix=OTHER
#include "Inputs/trace.h"

// OWN: used at {{.*}}#0 prepend shrink.c:[[@LINE+4]]
// OWN: thread 0 lost the object, and thread 0 collected
SP_NATIVE static long prepend(Ref tail) {
  Ref head = SP_NEW(struct Cell);
  head->v = tail->v + 1;
  return head->v;
}

static _Atomic int started, done;

static void *background(void *unused) {
  started = 1;
  while (!done)
    busy(100);
  return 0;
}

// The mailbox is no root.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *mailbox;

// OTHER:  used at {{.*}}#0 receive shrink.c:[[@LINE+8]]
// OTHER:  moved at {{.*}} of thread 0)
// OTHER:  thread 1 lost the object, and thread 0 collected
// SWITCH: switched at {{.*}} to thread 1, step
// SWITCH: replay: SEEDPOINT_AT={{[0-9]+(:[a-z]+)?}} SEEDPOINT_INTERLEAVE=1 SEEDPOINT_SWITCHES=t
SP_NATIVE static void *receive(void *unused) {
  pthread_mutex_lock(&lock);
  if (mailbox)
    done = ((struct Cell *)mailbox)->v;
  pthread_mutex_unlock(&lock);
  return 0;
}

SP_NATIVE static void post(Ref letter) {
  mailbox = letter ? sp_raw(letter) : 0;
}

int main(int count, char **arguments) {
  pthread_t thread;
  pthread_create(&thread, 0, count > 1 ? receive : background, 0);
  if (count > 1) {
    // In the fixed order, the receiver does not run until the join.
    post(cell(1));
    busy(20);
    post(0);
  } else {
    while (!started) {
    }
    busy(2000);
    EXPECT(prepend(cell(41)) == 42);
    done = 1;
  }
  pthread_join(thread, 0);
  return finish();
}
