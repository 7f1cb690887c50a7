// Each turn of a loop takes a few milliseconds and allocates one small object.
// Its thread stops for a collection within a few turns, not a thousand.
//
// RUN: env SETTINGS='STATS=1' %try
#include "case.h"
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { FRAMES = 1000, BYTES = 32 << 20 };
char screen[BYTES];
static atomic_int drawn, collected;
static Ref history;

static void *painter(void *unused) {
  while (drawn < FRAMES && !collected) {
    Ref frame = SP_NEW(struct Cell);
    frame->next = history;
    history = frame;
    memset(screen, drawn++, BYTES);
  }
  return 0;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, painter, 0);
  while (drawn < 2)
    usleep(1000);
  sp_collect(SP_MINOR);
  collected = 1;
  pthread_join(thread, 0);
  printf("%d frames were drawn\n", drawn);
  return CHECK(drawn < FRAMES);
}
