// OpenMP regions in instrumented code allocate and share references, with loops,
// critical sections, barriers and tasks.
//
// RUN: env CROSS= SETTINGS='SEED=1 RATE=0.5 PROTECT=1 VERIFY=1' KMP_BLOCKTIME=0 \
// RUN:   %try -Xclang -fopenmp -l:libomp.so.5
#include "case.h"

enum { Count = 64 };

int main(void) {
  Ref SP_GC *made = SP_NEW_ARRAY(Ref, Count);
  Ref list = 0;
  long sum = 0;
#pragma omp parallel num_threads(4)
  {
#pragma omp for
    for (int i = 0; i < Count; i++) {
      Ref one = cell(busy(i));
      made[i] = one;
    }
#pragma omp for reduction(+ : sum)
    for (int i = 0; i < Count; i++) {
      Ref copy = cell(made[i]->v);
      sum += copy->v;
#pragma omp critical
      {
        sp_collect(SP_MINOR);
        copy->next = list;
        list = copy;
      }
    }
#pragma omp single
    for (int i = 0; i < Count; i++) {
#pragma omp task
      {
        Ref twice = cell(2 * made[i]->v);
        made[i] = twice;
      }
    }
  }
  long listed = 0, doubled = 0;
  for (int i = 0; list; list = list->next)
    listed += list->v, doubled += made[i++]->v;
  return CHECK(sum == Count * (Count - 1) * (Count - 2) / 6 && listed == sum &&
               doubled == 2 * sum);
}
