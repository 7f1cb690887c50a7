// An LRU cache with about 500 MB live and steady turnover. Each request makes a
// short-lived key and reply. A miss, about one request in two, adds an entry
// and evicts the oldest.
#include "workload.h"

enum { Capacity = 800000, Buckets = 1 << 20, KeyBytes = 24 };

typedef char SP_GC *Bytes;
typedef struct Item SP_GC *Entry;
struct Item {
  Entry chain, newer, older;
  Bytes key, value;
  long id, length;
};

static Entry SP_GC *buckets;
static Entry
    ring; // Its `older` is the newest entry, and its `newer` the oldest.
static long used;

static long bucket_of(long id) {
  return (unsigned long)id * 0x9e3779b97f4a7c15 >> 44;
}

static void detach(Entry e) {
  e->newer->older = e->older, e->older->newer = e->newer;
}

static void make_newest(Entry e) {
  e->newer = ring, e->older = ring->older;
  ring->older->newer = e, ring->older = e;
}

static void evict(void) {
  Entry e = ring->newer;
  detach(e);
  long index = bucket_of(e->id);
  if (buckets[index] == e) {
    buckets[index] = e->chain;
  } else {
    Entry before = buckets[index];
    while (before->chain != e)
      before = before->chain;
    before->chain = e->chain;
  }
  e->chain = e->newer = e->older = 0;
}

static Entry fetch(long id, Bytes key) {
  long index = bucket_of(id);
  for (Entry e = buckets[index]; e; e = e->chain)
    if (e->id == id) {
      detach(e), make_newest(e);
      return e;
    }
  if (used == Capacity)
    evict();
  else
    used++;
  long length = 64 + index % 897;
  Bytes value = NEW_NUMBERS(char, length);
  for (long i = 0; i < length; i += 32)
    value[i] = (char)((id + i) & 127);
  Entry e = SP_NEW(struct Item);
  e->id = id, e->key = key, e->value = value, e->length = length;
  e->chain = buckets[index], buckets[index] = e;
  make_newest(e);
  return e;
}

static long serve(long id) {
  Bytes key = NEW_NUMBERS(char, KeyBytes);
  for (int i = 0; i < 8; i++)
    key[i] = (char)('a' + (id >> 4 * i & 15));
  Entry e = fetch(id, key);
  long length = 64 + id % 256;
  Bytes reply = NEW_NUMBERS(char, length);
  __builtin_memcpy((char *)reply, (char *)e->value, 64);
  return reply[id & 32] + e->key[id & 7] + e->length;
}

int main(int argc, char **argv) {
  long requests = size_argument(argc, argv, 2000000), sum = 0;
  unsigned long x = 1;
  buckets = SP_NEW_ARRAY(Entry, Buckets);
  ring = SP_NEW(struct Item);
  ring->newer = ring->older = ring;
  for (long id = 0; id < Capacity; id++)
    sum += serve(id);
  for (long i = 0; i < requests; i++) {
    x = x * 6364136223846793005 + 1442695040888963407;
    // Half of the requests go to a few hot keys, and the rest to a great many.
    long id = (long)(x >> 24 & 0x7fffffff) %
              (x >> 63 ? Capacity / 16 : Capacity * 64);
    sum = (sum * 31 + serve(id)) & 0xffffffffff;
  }
  printf("%ld\n", sum);
}
