// A raw address in a local struct stays valid from where it is stored to the
// last call that is given the struct, however it got there, and no longer.
//
// RUN: rm -rf %t && mkdir %t
// RUN: seedpoint cc -O2 -DOTHER_FILE -I %inputs -c %s -o %t/other.o
// RUN: %run_case %t/program ok cc %s %t/other.o
#include "case.h"

#include <stdint.h>
#include <sys/socket.h>

typedef char SP_GC *Text;

void point_elsewhere(struct iovec *part, Text text);
void *characters_elsewhere(Text text);
void count(struct iovec *part);
void count_message(struct msghdr *message);

#ifdef OTHER_FILE
void point_elsewhere(struct iovec *part, Text text) {
  part->iov_base = sp_raw(text);
}
void *characters_elsewhere(Text text) { return sp_raw(text); }
void count(struct iovec *part) {
  sp_collect(SP_FULL);
  ++*(char *)part->iov_base;
}
void count_message(struct msghdr *message) { count(message->msg_iov); }
#else
static volatile int three = 3;

static void point(struct iovec *part, Text text) {
  part->iov_base = sp_raw(text);
}

NOINLINE static void point_by_helper(struct iovec *part, Text text) {
  point(part, text);
}

// Once this is inlined, its loop polls in the caller.
static void retry(struct iovec *part) {
  for (int i = 0; i < three; i++)
    count(part);
}

NOINLINE static void across_inlined_loop(Text text) {
  struct iovec part = {sp_raw(text), 1};
  retry(&part);
}

// As zlib's callers do with next_in.
NOINLINE static void between_calls(Text text) {
  struct iovec part = {characters_elsewhere(text), 1};
  for (int i = 0; i < three; i++) {
    sp_collect(SP_FULL);
    count(&part);
  }
}

NOINLINE static void through_pointers(Text text) {
  struct iovec parts[1];
  struct msghdr message = {.msg_iov = parts}, *indirect = &message;
  indirect->msg_iov[0].iov_base = sp_raw(text);
  sp_collect(SP_FULL);
  count_message(indirect);
}

NOINLINE static void filled_by_helper(Text text) {
  struct iovec part;
  point_by_helper(&part, text);
  sp_collect(SP_FULL);
  count(&part);
}

NOINLINE static void filled_elsewhere(Text text) {
  struct iovec part;
  point_elsewhere(&part, text);
  sp_collect(SP_FULL);
  count(&part);
}

int main(void) {
  Text text = SP_NEW(char);
  across_inlined_loop(text);
  between_calls(text);
  through_pointers(text);
  filled_by_helper(text);
  filled_elsewhere(text);

  struct iovec part = {sp_raw(text), 1};
  count(&part);
  uintptr_t before = (uintptr_t)sp_raw(text);
  sp_collect(SP_FULL);
  return CHECK(*text == 10 && before != (uintptr_t)sp_raw(text));
}
#endif
