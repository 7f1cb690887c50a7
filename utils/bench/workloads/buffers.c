// Buffers that grow by half, from 1 KiB to 1 MiB, and then start again. Each
// step copies a random one into its larger successor. The size counts steps.
// 256 buffers are live.
#include "workload.h"

enum { Buffers = 256, Smallest = 1 << 10, Largest = 1 << 20 };

struct Buffer {
  long SP_GC *items;
  long length;
};

int main(int argc, char **argv) {
  long steps = size_argument(argc, argv, 20000), x = 1, sum = 0;
  struct Buffer SP_GC *buffers = SP_NEW_ARRAY(struct Buffer, Buffers);
  for (long i = 0; i < steps; i++) {
    long at = (x = next_random(x)) >> 23, kept = buffers[at].length;
    long length = kept + kept / 2;
    if (!kept || length * sizeof(long) > Largest)
      kept = 0, length = Smallest / sizeof(long) + (x >> 8 & 63);
    long SP_GC *items = NEW_NUMBERS(long, length);
    if (kept)
      __builtin_memcpy((long *)items, (long *)buffers[at].items,
                       kept * sizeof(long));
    for (long j = kept; j < length; j++)
      items[j] = i + j;
    sum = add_to_checksum(sum, items[x % length]);
    buffers[at].items = items, buffers[at].length = length;
  }
  printf("%ld\n", sum);
}
