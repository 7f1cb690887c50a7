// A large old table whose entries are replaced at random: old-to-young stores
// and high survival. The size counts replacements. 2^20 entries are live.
#include "workload.h"

struct Payload {
  long a, b;
};
typedef struct Item SP_GC *Entry;
struct Item {
  long key;
  struct Payload SP_GC *payload;
};

static Entry entry(long key, long stamp) {
  struct Payload SP_GC *p = SP_NEW(struct Payload);
  p->a = stamp, p->b = key & 255;
  Entry e = SP_NEW(struct Item);
  e->key = key, e->payload = p;
  return e;
}

int main(int argc, char **argv) {
  long steps = size_argument(argc, argv, 3000000);
  long slots = 1 << 20, x = 1, sum = 0;
  Entry SP_GC *table = SP_NEW_ARRAY(Entry, slots);
  for (long i = 0; i < slots; i++)
    table[i] = entry(i, i);
  for (long i = 0; i < steps; i++) {
    x = next_random(x);
    Entry old = table[x >> 11];
    sum = add_to_checksum(sum, old->key + old->payload->a + old->payload->b);
    RELEASE(old->payload);
    RELEASE(old);
    table[x >> 11] = entry(x, i);
  }
  printf("%ld\n", sum);
}
