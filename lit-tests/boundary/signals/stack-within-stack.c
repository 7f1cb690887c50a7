// glibc runs no cleanup for a jump from a signal stack that lies within the
// thread's own, nor for __builtin_longjmp. The landing repairs both.
//
// RUN: env CROSS= %try
#include "../Inputs/collector.h"

#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

static sigjmp_buf timeout;

static void on_alarm(int number) { siglongjmp(timeout, number); }

NOINLINE static void wait_for_alarm(void) {
  if (sigsetjmp(timeout, 1))
    return;
  ualarm(2000, 0);
  for (;;)
    pause();
}

#if defined(__x86_64__)
static void *place[5];

static int escape(const void *left, const void *right) {
  cell(left == right);
  __builtin_longjmp(place, 1);
}

NOINLINE static void leave_callback(void) {
  int numbers[2] = {2, 1};
  if (!__builtin_setjmp(place))
    qsort(numbers, 2, sizeof *numbers, escape);
}
#else
static void leave_callback(void) {}
#endif

int main(void) {
  char spare[1 << 17];
  sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, 0);
  sigaction(SIGALRM,
            &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_ONSTACK},
            0);
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  pthread_sigmask(SIG_BLOCK, &alarm, 0);
  start_collector();
  pthread_sigmask(SIG_UNBLOCK, &alarm, 0);

  Ref kept = cell(7);
  for (int i = 0; i < 20; i++) {
    wait_for_alarm();
    leave_callback();
    kept->next = cell(i);
    sp_collect(SP_MINOR);
  }
  stop_collector();
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, 0);
  return CHECK(kept->v + kept->next->v == 26);
}
