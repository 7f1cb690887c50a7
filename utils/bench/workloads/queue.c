// A queue whose messages live for a middling time: long enough to survive a
// small nursery, and then all die. The size counts messages. 50,000 are live.
#include "workload.h"

enum { Backlog = 50000 };

struct Body {
  long words[4];
};
typedef struct Message SP_GC *Link;
struct Message {
  Link next;
  struct Body SP_GC *body;
  long stamp;
};

static Link message(long stamp, long x) {
  struct Body SP_GC *body = SP_NEW(struct Body);
  for (int i = 0; i < 4; i++)
    body->words[i] = x >> i;
  Link m = SP_NEW(struct Message);
  m->body = body, m->stamp = stamp;
  return m;
}

int main(int argc, char **argv) {
  long steps = size_argument(argc, argv, 12000000), x = 1, sum = 0;
  Link first = message(0, x), last = first;
  for (long i = 1; i < steps; i++) {
    x = next_random(x);
    Link added = message(i, x);
    last->next = added;
    last = added;
    if (i < Backlog && i < steps / 2)
      continue;
    Link done = first;
    first = done->next;
    // One stray pointer would make a conservative peer keep every later link.
    done->next = 0;
    sum = add_to_checksum(sum, done->stamp + done->body->words[i & 3]);
    RELEASE(done->body);
    RELEASE(done);
  }
  printf("%ld\n", sum);
}
