// The body of an OpenMP loop allocates and collects, while the thread that
// began the loop waits for it in the OpenMP runtime. The loop finishes.
//
// RUN: %try
#ifdef FOREIGN
// Built without the plugin, with gcc's OpenMP.
long parallel_sum(int count, long (*body)(int)) {
  long sum = 0;
#pragma omp parallel for num_threads(2) schedule(static) reduction(+ : sum)
  for (int i = 0; i < count; i++)
    sum += body(i);
  return sum;
}
#else
#include "case.h"
#include <unistd.h>

long parallel_sum(int count, long (*body)(int));

static long body(int i) {
  sp_thread_attach();
  Ref made = cell(i);
  if (i == 7) { // The other thread has done its share by now.
    usleep(200000);
    sp_collect(SP_FULL);
  }
  long value = made->v;
  sp_thread_detach();
  return value;
}

int main(void) {
  Ref kept = cell(14);
  long sum = parallel_sum(8, body);
  return CHECK(sum + kept->v == 42);
}
#endif
