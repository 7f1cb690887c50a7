// Threads pass parcels along queues, under a mutex and a condition variable.
#include "subject.h"

#include <pthread.h>

enum { Parcels = 40, Stages = 2 };

typedef struct Stamp SP_GC *Mark;
struct Stamp {
  Mark earlier;
  long stage;
};
typedef struct Parcel SP_GC *Post;
struct Parcel {
  Post next;
  Mark stamps;
  long number;
};
struct Queue {
  Post first, last;
};

static struct Queue SP_GC *queues[Stages + 1];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static void put(struct Queue SP_GC *queue, Post parcel) {
  pthread_mutex_lock(&lock);
  if (queue->first)
    queue->last->next = parcel;
  else
    queue->first = parcel;
  queue->last = parcel;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
}

static Post take(struct Queue SP_GC *queue) {
  pthread_mutex_lock(&lock);
  while (!queue->first)
    pthread_cond_wait(&changed, &lock);
  Post parcel = queue->first;
  queue->first = parcel->next;
  pthread_mutex_unlock(&lock);
  parcel->next = 0;
  return parcel;
}

static void *sort_post(void *argument) {
  long stage = (long)argument;
  for (int i = 0; i < Parcels; i++) {
    Post parcel = take(queues[stage]);
    for (long n = (parcel->number + stage) % 3; n; n--) {
      Mark stamp = SP_NEW(struct Stamp);
      stamp->earlier = parcel->stamps, stamp->stage = stage + n;
      parcel->stamps = stamp;
    }
    put(queues[stage + 1], parcel);
  }
  return 0;
}

int main(void) {
  for (int i = 0; i <= Stages; i++)
    queues[i] = SP_NEW(struct Queue);
  pthread_t sorters[Stages];
  for (long i = 0; i < Stages; i++)
    pthread_create(&sorters[i], 0, sort_post, (void *)i);
  for (int i = 0; i < Parcels; i++) {
    Post parcel = SP_NEW(struct Parcel);
    parcel->number = i;
    put(queues[0], parcel);
  }
  unsigned long sum = 0;
  for (int i = 0; i < Parcels; i++) {
    Post parcel = take(queues[Stages]);
    for (Mark stamp = parcel->stamps; stamp; stamp = stamp->earlier)
      sum = mix(sum, parcel->number * stamp->stage);
  }
  for (int i = 0; i < Stages; i++)
    pthread_join(sorters[i], 0);
  printf("%lu\n", sum);
}
