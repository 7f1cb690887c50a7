// Off means off: no setting short of a valid seed changes a collection.
//
// RUN: seedpoint cc -O2 -I %inputs %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: env SEEDPOINT_TRACE=1 %t 2> %t.plain
// RUN: FileCheck %s --implicit-check-not=schedule < %t.plain
// CHECK: [seedpoint] gc: kind=minor cause=pressure safepoint={{[1-9][0-9]*}} moved={{[1-9]}}
//
// DEFINE: %{same} = SEEDPOINT_TRACE=1 %t 2> %t.err && grep -v warning: %t.err \
// DEFINE:   | diff - %t.plain && grep warning: %t.err | count 1
// RUN: env SEEDPOINT_RATE=1 %{same}
// RUN: env SEEDPOINT_POLICY=guided %{same}
// RUN: env SEEDPOINT_SEED=banana SEEDPOINT_RATE=1 %{same}
// RUN: env SEEDPOINT_SEED=1 SEEDPOINT_RATE=2 %{same}
// RUN: env SEEDPOINT_SEED=1 SEEDPOINT_POLICY=other %{same}
// RUN: env SEEDPOINT_AT=0 %{same}
// RUN: env SEEDPOINT_SEAD=1 %{same}
//
// RUN: env SEEDPOINT_STATS=1 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STATS --implicit-check-not=seedpoint
// STATS: [seedpoint] exit: seed=none safepoints=400000 polls=0 scheduled=0 pressure={{[1-9]}}
//
// Scheduled collections only add: pressure comes at the same safepoints.
// DEFINE: %{pressure} = SEEDPOINT_NURSERY=1M SEEDPOINT_TRACE=1 %t 2>&1 \
// DEFINE:   | grep -o 'cause=pressure safepoint=[0-9]*'
// RUN: env %{pressure} > %t.pressure
// RUN: env SEEDPOINT_SEED=1 %{pressure} | diff - %t.pressure
// RUN: env SEEDPOINT_SEED=1 SEEDPOINT_POLICY=guided %{pressure} | diff - %t.pressure

#include "case.h"

int main(void) { return busy(400000) != 400000L * 399999 / 2; }
