// Eight threads share and mutate a graph, while one spins and one is blocked.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// RUN: %t 200000 | FileCheck %s
// RUN: env SEEDPOINT_SEED=1 SEEDPOINT_RATE=0.002 %t 500 | FileCheck %s
// RUN: env SEEDPOINT_SEED=2 SEEDPOINT_POLICY=guided SEEDPOINT_PROTECT=1 \
// RUN:   SEEDPOINT_VERIFY=1 %t 500 | FileCheck %s
// CHECK: ok
#include "case.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { Workers = 8, Buckets = 16 };

static Ref SP_GC *table;
static pthread_mutex_t locks[Buckets];
static atomic_int done;
static int channel[2];
static long rounds;

// Adds a cell to one list, and passes the rest of that list to another.
static void *work(void *seed) {
  unsigned long x = (uintptr_t)seed;
  for (long i = 1; i <= rounds; i++) {
    x = x * 6364136223846793005 + 1;
    unsigned from = x >> 60, to = x >> 56 & 15;
    Ref made = cell(i);
    pthread_mutex_lock(&locks[from]);
    Ref taken = table[from];
    table[from] = made;
    pthread_mutex_unlock(&locks[from]);
    if (!taken)
      continue;
    Ref merged = cell(0);
    for (; taken; taken = taken->next)
      merged->v += taken->v;
    pthread_mutex_lock(&locks[to]);
    merged->next = table[to];
    table[to] = merged;
    pthread_mutex_unlock(&locks[to]);
  }
  return 0;
}

static void *spin(void *result) {
  Ref held = cell(5);
  while (!atomic_load_explicit(&done, memory_order_relaxed))
    continue;
  *(long *)result = held->v;
  return 0;
}

static void *block(void *result) {
  Ref held = cell(6);
  char byte = 0;
  if (read(channel[0], &byte, 1) == 1)
    *(long *)result = held->v + byte;
  return 0;
}

int main(int argc, char **argv) {
  if (argc != 2 || pipe(channel))
    return 2;
  rounds = atol(argv[1]);
  table = SP_NEW_ARRAY(Ref, Buckets);
  for (int i = 0; i < Buckets; i++)
    pthread_mutex_init(&locks[i], 0);

  pthread_t workers[Workers], spinner, reader;
  long spun = 0, got = 0;
  pthread_create(&spinner, 0, spin, &spun);
  pthread_create(&reader, 0, block, &got);
  for (uintptr_t i = 0; i < Workers; i++)
    pthread_create(&workers[i], 0, work, (void *)(i + 1));
  for (int i = 0; i < Workers; i++)
    pthread_join(workers[i], 0);
  atomic_store(&done, 1);
  if (write(channel[1], "\1", 1) != 1)
    return 2;
  pthread_join(spinner, 0);
  pthread_join(reader, 0);

  long sum = 0;
  for (int i = 0; i < Buckets; i++)
    for (Ref c = table[i]; c; c = c->next)
      sum += c->v;
  sp_stats stats;
  sp_stats_get(&stats);
  return CHECK(sum == Workers * rounds * (rounds + 1) / 2 && spun == 5 &&
               got == 7 && stats.objects_moved > 0);
}
