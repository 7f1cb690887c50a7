// Two threads build trees, and swap every 16th with one on a shared shelf, so
// objects cross threads. The size counts trees for each thread. 64 trees of
// 2,047 nodes are live.
#include "tree.h"

#include <pthread.h>

enum { Depth = 10, Shelves = 64, Workers = 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Tree shelf[Shelves];

struct Worker {
  pthread_t thread;
  long random, trees, nodes;
};

static void *work(void *argument) {
  struct Worker *worker = argument;
  long x = worker->random, nodes = 0;
  for (long i = 0; i < worker->trees; i++) {
    Tree t = make(Depth);
    if (i % 16 == 0) {
      x = next_random(x);
      pthread_mutex_lock(&lock);
      Tree taken = shelf[(x >> 11) % Shelves];
      shelf[(x >> 11) % Shelves] = t;
      pthread_mutex_unlock(&lock);
      t = taken;
    }
    nodes += t ? consume(t) : 0;
  }
  worker->nodes = nodes;
  return 0;
}

int main(int argc, char **argv) {
  struct Worker workers[Workers];
  for (int i = 0; i < Workers; i++) {
    workers[i].random = i + 1;
    workers[i].trees = size_argument(argc, argv, 12000);
    if (pthread_create(&workers[i].thread, 0, work, &workers[i]))
      return 1;
  }
  long sum = 0;
  for (int i = 0; i < Workers; i++) {
    pthread_join(workers[i].thread, 0);
    sum += workers[i].nodes;
  }
  for (int i = 0; i < Shelves; i++)
    sum += shelf[i] ? consume(shelf[i]) : 0;
  printf("%ld\n", sum);
}
