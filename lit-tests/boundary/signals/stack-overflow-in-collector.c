// An interpreter catches stack overflow on an alternate stack and jumps back to
// its top level. That works even if the stack runs out where a collection is
// due.
//
// RUN: env SETTINGS='STATS=1' %try
#include "case.h"
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

static sigjmp_buf top_level;

static void on_overflow(int number) { siglongjmp(top_level, 1); }

NOINLINE static long descend(Ref parent) {
  Ref frame = cell(parent->v + 1);
  sp_collect(SP_MINOR);
  return descend(frame) + frame->v;
}

static void *interpreter(void *unused) {
  static char spare[1 << 17];
  sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, 0);
  Ref kept = cell(7);
  if (!sigsetjmp(top_level, 1))
    descend(kept);
  kept->next = cell(8);
  sp_collect(SP_FULL);
  return (void *)(kept->v + kept->next->v);
}

int main(void) {
  struct sigaction action = {.sa_handler = on_overflow, .sa_flags = SA_ONSTACK};
  sigaction(SIGSEGV, &action, 0);
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 256 << 10);
  pthread_t thread;
  pthread_create(&thread, &small, interpreter, 0);
  void *result;
  pthread_join(thread, &result);
  return CHECK((long)result == 15);
}
