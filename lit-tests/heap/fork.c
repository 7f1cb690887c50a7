// After a fork, each process has a heap of its own that still collects.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: %t | FileCheck %s
// RUN: %stress %t | FileCheck %s
// CHECK: ok
#include "case.h"

#include <sys/wait.h>
#include <unistd.h>

int main(void) {
  Ref kept = cell(1);
  pid_t child = fork();
  kept->next = cell(child ? 10 : 20);
  uintptr_t before = (uintptr_t)sp_raw(kept);
  sp_collect(SP_FULL);
  long sum = kept->v + kept->next->v + (before == (uintptr_t)sp_raw(kept));
  if (!child)
    _exit((int)sum);
  int status = 0;
  waitpid(child, &status, 0);
  return CHECK(sum == 11 && WEXITSTATUS(status) == 21);
}
