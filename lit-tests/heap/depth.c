// Neither a long list nor a deep stack makes the collector recurse. The thread
// that collects the list has 128 KiB of stack.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: %t 3000000 | FileCheck %s
// CHECK: ok
#include "case.h"

#include <pthread.h>

enum { Frames = 1000000 };

static void *collect_list(void *length) {
  Ref list = 0;
  for (long i = *(long *)length; i; i--) {
    Ref made = cell(1);
    made->next = list;
    list = made;
  }
  sp_collect(SP_FULL);
  for (; list; list = list->next)
    *(long *)length -= list->v;
  return 0;
}

NOINLINE static long descend(long depth) {
  if (!depth) {
    sp_collect(SP_MINOR);
    sp_collect(SP_FULL);
    return 0;
  }
  Ref held = cell(1);
  long below = descend(depth - 1);
  sp_keep_alive(held);
  return below + held->v;
}

static void *collect_frames(void *depth) {
  *(long *)depth -= descend(*(long *)depth);
  return 0;
}

static void run(void *(*body)(void *), long *count, size_t stack) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack);
  pthread_t thread;
  if (!pthread_create(&thread, &attributes, body, count))
    pthread_join(thread, 0);
}

int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  long cells = atol(argv[1]), frames = Frames;
  run(collect_list, &cells, 128 << 10);
  run(collect_frames, &frames, 128 << 20);
  sp_stats stats;
  sp_stats_get(&stats);
  return CHECK(!cells && !frames && stats.objects_moved > atol(argv[1]) + 0UL);
}
