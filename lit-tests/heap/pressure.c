// Pressure falls on the same safepoints whatever else collects or checks.
//
// RUN: seedpoint cc -O2 -I%inputs %s -o %t
// DEFINE: %{run} = env SEEDPOINT_TRACE=1 SEEDPOINT_NURSERY=256k
// DEFINE: %{points} = 2>&1 | grep -o 'cause=pressure safepoint=[0-9]*'
// RUN: %{run} %t %{points} > %t.plain
// RUN: FileCheck %s < %t.plain
// RUN: %{run} SEEDPOINT_SEED=1 SEEDPOINT_RATE=0.01 %t %{points} \
// RUN:   | diff - %t.plain
// RUN: %{run} SEEDPOINT_SEED=2 SEEDPOINT_POLICY=guided %t %{points} \
// RUN:   | diff - %t.plain
// CHECK-COUNT-20: cause=pressure
//
// Protection changes nothing in the trace, with a nursery that sizes itself.
// DEFINE: %{guided} = env SEEDPOINT_TRACE=1 SEEDPOINT_SEED=3 \
// DEFINE:   SEEDPOINT_POLICY=guided
// RUN: %{guided} SEEDPOINT_PROTECT=0 %t 2>&1 | grep gc: > %t.bare
// RUN: %{guided} SEEDPOINT_PROTECT=poison %t 2>&1 | grep gc: | diff - %t.bare
// RUN: %{guided} SEEDPOINT_PROTECT=1 %t 2>&1 | grep gc: | diff - %t.bare
#include "case.h"

struct Aligned {
  _Alignas(64) Ref held;
};

int main(void) {
  Ref SP_GC *table = SP_NEW_ARRAY(Ref, 5000);
  for (long i = 0; i < 20000; i++) {
    table[i * 7 % 5000] = cell(i);
    if (i % 3 == 0)
      SP_NEW(struct Aligned)->held = table[0];
    if (i % 100 == 0)
      sp_keep_alive(SP_NEW_ARRAY(char, i * 4));
    if (i % 1000 == 0)
      sp_pin(table[i * 7 % 5000]);
  }
  return CHECK(table[0]->v == 15000);
}
