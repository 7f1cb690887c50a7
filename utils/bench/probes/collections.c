// The CPU time of one collection.
//   collections minor DEPTH   a minor under DEPTH frames that each hold a root
//   collections full CELLS    a full collection of a list of CELLS live cells
#include "clock.h"

#include <seedpoint/gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Cell SP_GC *Ref;
struct Cell {
  Ref next;
  long value;
};

// The first few collections are left out: they promote what is live.
static void time_collections(int kind, long warm_up, long count) {
  for (long i = 0; i < warm_up; i++)
    sp_collect(kind);
  long start = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
  for (long i = 0; i < count; i++) {
    sp_keep_alive(SP_NEW(struct Cell));
    sp_collect(kind);
  }
  fprintf(stderr, "collection_ns=%ld\n",
          (nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - start) / count);
}

__attribute__((noinline)) static long descend(long depth, long count) {
  if (!depth) {
    time_collections(SP_MINOR, 16, count);
    return 0;
  }
  Ref held = SP_NEW(struct Cell);
  held->value = 1;
  long below = descend(depth - 1, count);
  sp_keep_alive(held);
  return below + held->value;
}

static long collect_list(long cells) {
  Ref list = 0;
  for (long i = 0; i < cells; i++) {
    Ref cell = SP_NEW(struct Cell);
    cell->next = list;
    list = cell;
  }
  time_collections(SP_FULL, 1, 3);
  long length = 0;
  for (; list; list = list->next)
    length++;
  return length;
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  long size = atol(argv[2]);
  printf("%ld\n", strcmp(argv[1], "full") ? descend(size, size ? 500 : 100000)
                                          : collect_list(size));
}
