// What the schedule cannot order never hangs a run. The run says that it will
// not replay, and every thread that was waiting goes on.
// RUN: %cc %s -o %t
// DEFINE: %{run} = %in_turns SEEDPOINT_SEED=1 %t
// RUN: %{run} blocks 2>&1 | FileCheck %s -DWHY='blocked in a call that is not seen'
// RUN: %{run} spins 2>&1 | FileCheck %s -DWHY='ran a long time with no safepoint'
// RUN: %{run} alarm 2>&1 | FileCheck %s -DWHY='a signal came to thread'
// RUN: %{run} child 2>&1 | FileCheck %s -DWHY='outside the program'
// RUN: %cc %s -static -o %t.static
// RUN: %in_turns SEEDPOINT_SEED=1 %t.static blocks 2>&1 | FileCheck %s -DWHY='shared C library'
// CHECK:     warning: the replay of this run is not exact: {{.*}}[[WHY]]
// CHECK-DAG: {{^}}ok{{$}}
// CHECK-DAG: exit: {{.*}} moved={{[1-9].*}} replay=inexact
//
// A long wait that holds nobody up loses nothing, and neither does a fork.
// RUN: %{run} forks 2>&1 | FileCheck %s --check-prefix=EXACT --implicit-check-not=warning
// EXACT-DAG: {{^}}ok{{$}}
// EXACT-DAG: replay=exact
#include "Inputs/trace.h"

#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *how;
static int ends[2];
static _Atomic int waiting, flag;
static sem_t posted;
static pthread_barrier_t barrier;

SP_NATIVE static void *spin(void *unused) {
  for (waiting = 1; !flag;) {
  }
  return 0;
}

static void post(int signal) { sem_post(&posted); }

static void *brief(void *who) { return note((long)who), (void *)0; }

static void waitUnseen(void) {
  char byte;
  int status;
  if (!strcmp(how, "blocks")) {
    waiting = 1;
    EXPECT(syscall(SYS_read, ends[0], &byte, 1) == 1);
  } else if (!strcmp(how, "spins")) {
    sp_blocking(spin, 0);
  } else if (!strcmp(how, "alarm")) {
    signal(SIGALRM, post);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 50000}}, 0);
    sem_wait(&posted);
  } else if (usleep(1000), fork() == 0) {
    together(brief);
    usleep(250000);
    _exit(write(ends[1], "x", 1) != 1);
  } else if (!strcmp(how, "child")) {
    EXPECT(poll(&(struct pollfd){ends[0], POLLIN}, 1, 50000) == 1);
  } else {
    EXPECT(wait(&status) > 0 && status == 0);
  }
}

static void *work(void *who) {
  note((long)who);
  if ((long)who == 'a')
    waitUnseen();
  if ((long)who == 'b' && (!strcmp(how, "blocks") || !strcmp(how, "spins"))) {
    while (!waiting)
      usleep(100);
    flag = 1;
    EXPECT(write(ends[1], "x", 1) == 1);
  }
  pthread_barrier_wait(&barrier);
  busy(100);
  return 0;
}

int main(int count, char **arguments) {
  how = arguments[1];
  EXPECT(!pipe(ends));
  sem_init(&posted, 0, 0), pthread_barrier_init(&barrier, 0, 3);
  together(work);
  return finish();
}
