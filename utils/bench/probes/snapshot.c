// Builds a table of chains, in which each record also points at a random one.
//   snapshot OBJECTS [FILE]   with FILE, also writes a snapshot there
#include "clock.h"

#include <seedpoint/gc.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Record SP_GC *Ref;
struct Record {
  Ref next, other;
};
Ref SP_GC *table;

int main(int argc, char **argv) {
  long objects = atol(argv[1]), buckets = objects / 16;
  table = SP_NEW_ARRAY(Ref, buckets);
  for (long i = 1; i < objects; i++) {
    Ref record = SP_NEW(struct Record);
    record->next = table[i % buckets];
    record->other = table[random() % buckets];
    table[i % buckets] = record;
  }
  long start = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
  if (argc < 3)
    sp_collect(SP_FULL);
  else if (sp_heap_dump(argv[2]))
    return 1;
  fprintf(stderr, "pause_ns=%ld\n",
          nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - start);
}
