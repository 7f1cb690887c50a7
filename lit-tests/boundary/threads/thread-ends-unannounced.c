// A thread ends in native code by the bare system call, so no destructor of its
// runs, and its stack is unmapped. Later collections neither wait for it nor
// read its frames.
//
// RUN: env CROSS= %try
#include "case.h"
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *worker(void *unused) {
  Ref kept = cell(1);
  syscall(SYS_exit, 0);
  return (void *)kept->v;
}

int main(void) {
  enum { STACK = 1 << 20 };
  void *stack = mmap(0, STACK, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pthread_attr_t own;
  pthread_attr_init(&own);
  pthread_attr_setstack(&own, stack, STACK);
  Ref kept = cell(7);
  pthread_t thread;
  pthread_create(&thread, &own, worker, 0);
  pthread_join(thread, 0);
  munmap(stack, STACK);
  sp_collect(SP_FULL);
  return CHECK(kept->v == 7);
}
