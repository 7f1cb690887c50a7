// `turnover MIB` keeps about that much live in a table, and replaces entries at
// random until each has been replaced about twice. It prints the spread of the
// gaps between its own steps. With a second argument it times a full
// collection. peers/turnover.go and peers/Turnover.java are the same program.
#include "../workloads/workload.h"
#include "clock.h"

enum { EntriesPerMiB = 3200, StepsPerGap = 16 };

typedef struct Item SP_GC *Entry;
struct Item {
  char SP_GC *key;
  char SP_GC *value;
  long id;
};

static char SP_GC *volatile reply;

static Entry entry(long id) {
  char SP_GC *key = NEW_NUMBERS(char, 16);
  char SP_GC *value = NEW_NUMBERS(char, 48 + (id >> 8) % 384);
  value[0] = (char)(id & 127);
  Entry made = SP_NEW(struct Item);
  made->key = key, made->value = value, made->id = id;
  return made;
}

static int compare(const void *left, const void *right) {
  long a = *(const long *)left, b = *(const long *)right;
  return (a > b) - (a < b);
}

int main(int argc, char **argv) {
  long slots = size_argument(argc, argv, 100) * EntriesPerMiB, x = 1, sum = 0;
  long count = 3 * slots / StepsPerGap;
  long *gaps = (long *)calloc(count, sizeof(long));
  Entry SP_GC *table = SP_NEW_ARRAY(Entry, slots);
  long before = nanoseconds(CLOCK_MONOTONIC);
  for (long i = 0; i < 3 * slots; i++) {
    x = next_random(x);
    long at = i < slots ? i : (x >> 4) % slots;
    if (i >= slots)
      sum = add_to_checksum(sum, table[at]->id + table[at]->value[0]);
    Entry made = entry(x);
    table[at] = made;
    reply = NEW_NUMBERS(char, 256);
    if (i % StepsPerGap == StepsPerGap - 1) {
      long now = nanoseconds(CLOCK_MONOTONIC);
      gaps[i / StepsPerGap] = now - before;
      before = now;
    }
  }
  qsort(gaps, count, sizeof(long), compare);
  for (long nines = 1, share = 10; nines <= 4; nines++, share *= 10)
    fprintf(stderr, "gap%ld_ns=%ld ", nines, gaps[count - 1 - count / share]);
  fprintf(stderr, "gap_ns=%ld\n", gaps[count - 1]);
  free(gaps);

  if (argc > 2) {
    before = nanoseconds(CLOCK_MONOTONIC);
    COLLECT();
    fprintf(stderr, "full_ns=%ld\n", nanoseconds(CLOCK_MONOTONIC) - before);
  }
  printf("%ld\n", add_to_checksum(sum, table[x % slots]->id));
}
