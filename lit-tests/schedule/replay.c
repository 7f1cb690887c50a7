// A run replays exactly: with address randomisation, from another folder, with
// each detector on or off, and from its own trace.
//
// RUN: rm -rf %t.dir && mkdir -p "%t.dir/other é"
// RUN: seedpoint cc -O2 -I %inputs %s -o %t && cp %t "%t.dir/other é/copy"
// DEFINE: %{guided} = env SEEDPOINT_SEED=3 SEEDPOINT_POLICY=guided SEEDPOINT_TRACE=1
// RUN: %{guided} %t 2> %t.first
// RUN: FileCheck %s < %t.first
// CHECK-DAG: kind=full cause=schedule
// CHECK-DAG: survivors=keep
// CHECK-DAG: cause=pressure
//
// RUN: %{guided} "%t.dir/other é/copy" 2>&1 | diff - %t.first
// RUN: %{guided} SEEDPOINT_PROTECT=0 %t 2>&1 | diff - %t.first
// RUN: %{guided} SEEDPOINT_PROTECT=1 %t 2>&1 | diff - %t.first
// RUN: %{guided} SEEDPOINT_VERIFY=1 %t 2>&1 | diff - %t.first
// RUN: %{guided} SEEDPOINT_PROTECT=1 SEEDPOINT_VERIFY=all SEEDPOINT_EXPLAIN=1 %t 2>&1 \
// RUN:   | diff - %t.first
//
// RUN: sed -nE -e 's/.*cause=schedule safepoint=([0-9]+) .*survivors=(.*)/\1:\2/p' \
// RUN:   -e 's/.*kind=(.*) cause=schedule safepoint=([0-9]+) .*/\2:\1/p' %t.first > %t.at
// RUN: grep gc: %t.first > %t.trace
// RUN: env SEEDPOINT_AT=@%t.at SEEDPOINT_TRACE=1 %t 2> %t.again
// RUN: grep gc: %t.again | diff - %t.trace
// RUN: grep -q "$(grep -o 'fingerprint=[0-9a-f]*' %t.first)" %t.again
// RUN: %{guided} SEEDPOINT_SEED=4 %t 2> %t.other
// RUN: not grep -q "$(grep -o 'fingerprint=[0-9a-f]*' %t.first)" %t.other
//
// A hot site collects again when it is called from somewhere new, whether or
// not frames have a fixed size.
// RUN: FileCheck %s --check-prefix=NEW < %t.first
// RUN: seedpoint cc -O2 -fno-omit-frame-pointer -I %inputs %s -o %t.fp
// RUN: %{guided} %t.fp 2>&1 | grep gc: | diff - %t.trace
// NEW:      new caller
// NEW-NEXT: kind=full cause=schedule

#include "case.h"

NOINLINE static Ref grow(int depth) {
  if (!depth)
    return cell(busy(100));
  Ref left = grow(depth - 1), right = grow(depth - 1);
  left->next = right;
  return left;
}

int main(void) {
  Ref tree = grow(10);
  fputs("new caller\n", stderr);
  Ref last = cell(1);
  return tree->v != 4950 || last->v != 1;
}
