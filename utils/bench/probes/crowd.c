// `crowd THREADS` shares a fixed number of trees among that many threads.
#include "../workloads/tree.h"

#include <pthread.h>

enum { Depth = 8, Trees = 80000, MostThreads = 2000 };

static pthread_barrier_t all_started;
static long threads, nodes;

static void *work(void *unused) {
  pthread_barrier_wait(&all_started);
  long count = 0;
  for (long i = 0; i < Trees / threads; i++)
    count += consume(make(Depth));
  __atomic_fetch_add(&nodes, count, __ATOMIC_RELAXED);
  return unused;
}

int main(int argc, char **argv) {
  static pthread_t ids[MostThreads];
  threads = size_argument(argc, argv, 200);
  if (threads < 1 || threads > MostThreads)
    return 2;
  pthread_barrier_init(&all_started, 0, (unsigned)threads);
  for (long i = 0; i < threads; i++)
    if (pthread_create(&ids[i], 0, work, 0))
      return 1;
  for (long i = 0; i < threads; i++)
    pthread_join(ids[i], 0);
  printf("%ld\n", nodes);
}
