// Records the order in which threads do things, and checks what they find.
#pragma once
#include "case.h"

#include <pthread.h>

#define EXPECT(condition)                                                      \
  ((condition)                                                                 \
       ? (void)0                                                               \
       : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static char order[1 << 14];
static unsigned noted;

// Does a little work, so that there is something to collect and to interrupt.
static void note(long who) {
  Ref kept = cell(who);
  busy(5);
  order[__atomic_fetch_add(&noted, 1, __ATOMIC_RELAXED) % (sizeof order - 1)] =
      (char)kept->v;
}

// Runs three threads, named 'a' to 'c'.
static inline void together(void *(*body)(void *)) {
  pthread_t threads[3];
  for (long i = 0; i < 3; i++)
    EXPECT(!pthread_create(&threads[i], 0, body, (void *)('a' + i)));
  for (int i = 0; i < 3; i++)
    EXPECT(!pthread_join(threads[i], 0));
}

static int finish(void) {
  puts(order);
  return CHECK(1);
}
