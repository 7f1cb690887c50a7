// A dump that fails says why, and leaves an earlier file as it was.
// RUN: rm -rf %t && mkdir %t && cd %t && mkfifo unread && ln -s target link
// RUN: seedpoint cc -O2 -I%inputs %s -o %t.exe && %t.exe | FileCheck %s
// RUN: ls | tr '\n' ' ' | grep -x 'link old target unread '
// RUN: seedpoint heap old | grep -x '1 object, 24 bytes'
// RUN: seedpoint heap target | grep -x '10,001 objects, 240,024 bytes'
// CHECK: ok
#include "case.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>

Ref list;

int main(void) {
  list = cell(0);
  // The name itself may be in the heap, and is then in the first snapshot.
  char SP_GC *name = SP_NEW_ARRAY(char, 4);
  name[0] = 'o', name[1] = 'l', name[2] = 'd';
  int right = sp_heap_dump(sp_raw(name)) == 0 && sp_heap_dump("old") == 0;
  for (int i = 0; i < 10000; i++) {
    Ref c = cell(i);
    c->next = list, list = c;
  }
  errno = EDOM;
  right &= sp_heap_dump("link") == 0 && sp_heap_dump("no/folder") == ENOENT &&
           sp_heap_dump("") == ENOENT && sp_heap_dump(NULL) == EINVAL &&
           sp_heap_dump(".") == EISDIR && sp_heap_dump("/dev/full") == ENOSPC &&
           sp_heap_dump("unread") == ENXIO && errno == EDOM;
  sp_inhibit_begin();
  right &= sp_heap_dump("old") == EBUSY;
  sp_inhibit_end();
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, 100000});
  return CHECK(right && sp_heap_dump("old") == EFBIG);
}
