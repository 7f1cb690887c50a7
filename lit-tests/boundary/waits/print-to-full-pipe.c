// One thread waits in fprintf on a full pipe, and the thread that drains the
// pipe collects. The collection does not wait for the fprintf.
//
// RUN: %try
#include "case.h"
#include <pthread.h>
#include <unistd.h>

enum { SIZE = 1 << 20 };
static int ends[2];

static void *writer(void *unused) {
  Ref kept = cell(7);
  FILE *out = fdopen(ends[1], "w");
  fprintf(out, "%*s", SIZE, "end");
  fclose(out);
  return (void *)kept->v;
}

int main(void) {
  pthread_t thread;
  if (pipe(ends))
    return 2;
  pthread_create(&thread, 0, writer, 0);
  static char chunk[1 << 16];
  long total = 0;
  for (long n; (n = read(ends[0], chunk, sizeof chunk)) > 0;) {
    total += cell(n)->v;
    sp_collect(SP_MINOR);
  }
  void *result;
  pthread_join(thread, &result);
  return CHECK(total == SIZE && (long)result == 7);
}
