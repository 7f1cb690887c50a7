// Native code hands an unpinned buffer to a blocking call, during which any
// other thread could move it. The program has only one thread.
//
// RUN: seedpoint cc -g -O2 -I %inputs %s -o %t
// RUN: seedpoint cc -g -O2 -I %inputs -DFIXED %s -o %t.fixed
// RUN: %t > %t.plain
// RUN: not %hunt %t 2>&1 | FileCheck %s
// RUN: %hunt %t.fixed | diff - %t.plain
//
// The kernel refuses the stale pointer.
// CHECK: wrong
// RUN: not seedpoint sweep --count 1 -- %t | grep EFAULT

#include "case.h"
#include <unistd.h>

struct Request {
  int descriptor;
  char *buffer;
  long got;
};

SP_NATIVE static void *do_read(void *argument) {
  struct Request *request = argument;
  request->got = read(request->descriptor, request->buffer, 5);
  return 0;
}

SP_NATIVE static long read_into(int descriptor, sp_ref buffer) {
#ifdef FIXED
  struct Request request = {descriptor, sp_pin(buffer)};
  sp_blocking(do_read, &request);
  sp_unpin(buffer);
#else
  struct Request request = {descriptor, sp_raw(buffer)};
  sp_blocking(do_read, &request);
#endif
  return request.got;
}

int main(void) {
  int ends[2];
  if (pipe(ends) != 0 || write(ends[1], "hello", 5) != 5)
    return 2;
  busy(1000);
  char SP_GC *buffer = SP_NEW_ARRAY(char, 8);
  long got = read_into(ends[0], buffer);
  return CHECK(got == 5 && !strcmp(sp_raw(buffer), "hello"));
}
