// A raw address reaches a call through a helper, an integer, a struct or a
// callee that is inlined. Its object stays in place for the call, and no longer.
//
// RUN: %try
#include "../Inputs/foreign.h"

#include <stdint.h>
#include <sys/socket.h>

void fill(char *text, const long *count);
void fill_number(uintptr_t text, const long *count);
void fill_message(struct msghdr *message, const long *count);
void fill_value(struct iovec part, const long *count);

#ifdef FOREIGN
void fill(char *text, const long *count) {
  await_collections(count);
  ++*text;
}
void fill_number(uintptr_t text, const long *count) {
  fill((char *)text, count);
}
void fill_message(struct msghdr *message, const long *count) {
  for (size_t i = 0; i < message->msg_iovlen; i++)
    fill(message->msg_iov[i].iov_base, count);
}
void fill_value(struct iovec part, const long *count) {
  fill(part.iov_base, count);
}
#else
#include "../Inputs/collector.h"

typedef char SP_GC *Text;

NOINLINE static char *characters(Text text) { return sp_raw(text); }

static void inlined(char *text) {
  sp_collect(SP_FULL);
  ++*text;
}

int main(int argc, char **argv) {
  (void)argv;
  start_collector();
  Text text = SP_NEW_ARRAY(char, 8), other = SP_NEW_ARRAY(char, 8);
  fill(characters(text), &collections);
  inlined(characters(text));
  fill_number((uintptr_t)sp_raw(text), &collections);
  fill_value((struct iovec){sp_raw(text), 8}, &collections);
  struct iovec parts[argc + 1];
  struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
  parts[0] = (struct iovec){sp_raw(text), 8};
  parts[1] = (struct iovec){sp_raw(other + 1), 7};
  fill_message(&message, &collections);
  // Nothing else refers to this one.
  fill(sp_raw(SP_NEW(char)), &collections);
  stop_collector();

  uintptr_t before = (uintptr_t)sp_raw(text);
  sp_collect(SP_FULL);
  return CHECK(text[0] == 5 && other[1] == 1 &&
               before != (uintptr_t)sp_raw(text));
}
#endif
