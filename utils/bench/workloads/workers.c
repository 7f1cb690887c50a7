// Four threads share one queue of 4,096 orders. Each builds an order, trades it
// for the oldest in the queue, and prices that one through short-lived lists.
// The sum ignores their order.
#include "workload.h"

#include <pthread.h>

enum { Workers = 4, Backlog = 4096, Passes = 4 };

typedef struct Line SP_GC *Lines;
struct Line {
  Lines next;
  char SP_GC *label;
  long price;
};
typedef struct Order SP_GC *Job;
struct Order {
  Job next;
  Lines lines;
};
struct Worker {
  pthread_t thread;
  long first, count, sum;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Job oldest, newest;
static long waiting;

static Lines line(Lines next, char SP_GC *label, long price) {
  Lines l = SP_NEW(struct Line);
  l->next = next, l->label = label, l->price = price;
  return l;
}

static Job build(long number) {
  Lines lines = 0;
  long x = number;
  for (long i = 16 + number % 64; i; i--) {
    x = (x * 1103515245 + 12345) & 0x7fffffff;
    char SP_GC *label = NEW_NUMBERS(char, 8 + (x >> 16) % 48);
    label[0] = (char)(x >> 8 & 127);
    lines = line(lines, label, x >> 12);
  }
  Job job = SP_NEW(struct Order);
  job->lines = lines;
  return job;
}

static long price(Job job) {
  Lines lines = job->lines;
  for (int pass = 0; pass < Passes; pass++) {
    Lines from = lines;
    for (lines = 0; from; from = from->next)
      lines = line(lines, from->label, from->price + from->price / 8 + pass);
  }
  long sum = 0;
  for (; lines; lines = lines->next)
    sum += lines->price + lines->label[0];
  return sum;
}

// Null while the queue is still filling.
static Job trade(Job job) {
  Job taken = 0;
  pthread_mutex_lock(&lock);
  if (newest)
    newest->next = job;
  else
    oldest = job;
  newest = job;
  if (waiting < Backlog)
    waiting++;
  else
    taken = oldest, oldest = taken->next, taken->next = 0;
  pthread_mutex_unlock(&lock);
  return taken;
}

static void *work(void *argument) {
  struct Worker *worker = argument;
  long sum = 0;
  for (long i = 0; i < worker->count; i++) {
    Job job = trade(build(worker->first + i));
    sum += job ? price(job) : 0;
  }
  worker->sum = sum;
  return 0;
}

int main(int argc, char **argv) {
  long each = size_argument(argc, argv, 60000), sum = 0;
  struct Worker workers[Workers];
  for (int i = 0; i < Workers; i++) {
    workers[i].first = i * each, workers[i].count = each;
    if (pthread_create(&workers[i].thread, 0, work, &workers[i]))
      return 1;
  }
  for (int i = 0; i < Workers; i++) {
    pthread_join(workers[i].thread, 0);
    sum += workers[i].sum;
  }
  for (Job job = oldest; job; job = job->next)
    sum += price(job);
  printf("%ld\n", sum);
}
