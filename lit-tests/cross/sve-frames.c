// A frame with SVE locals has a part whose size is known only at run time. Its
// roots may lie on either side: LLVM puts one in any gap among the saved
// registers, and each count of live numbers saves a different set of those.
// RUN: for flags in -O0 -O2 '-O2 -fomit-frame-pointer' '-O2 -fstack-protector-all'; do \
// RUN:   seedpoint cc --target=aarch64-linux-gnu -march=armv8-a+sve $flags -I%inputs %s -o %t && \
// RUN:   %stress qemu-aarch64 -cpu max,sve512=on,pauth-impdef=on -L /usr/aarch64-linux-gnu %t 2>&1 | FileCheck %s || exit; done
// CHECK-DAG: {{^}}ok
// CHECK-DAG: exit: {{.*}} moved={{[1-9]}}
#include "case.h"

#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>

NOINLINE void bump(svint64_t *v) {
  sp_collect(SP_FULL);
  *v = svadd_x(svptrue_b64(), *v, 1);
}

#define FRAME(name, sum)                                                       \
  NOINLINE long name(Ref a, long x, long y, long z) {                          \
    svint64_t v = svdup_s64(3);                                                \
    bump(&v);                                                                  \
    return a->v + svlastb(svptrue_b64(), v) + (sum);                           \
  }
FRAME(none, 0)
FRAME(one, x)
FRAME(two, x ^ y ^ a->v)
FRAME(three, (x ^ a->v) + (y ^ a->v) * (z ^ a->v))

NOINLINE long on_the_stack(long a, long b, long c, long d, long e, long f,
                           long g, long h, Ref last) {
  svint64_t v = svdup_s64(a + b + c + d + e + f + g + h);
  bump(&v);
  return last->v + svlastb(svptrue_b64(), v);
}

NOINLINE long with_array(int n) {
  Ref cells[n];
  cells[n - 1] = cell(1);
  svint64_t v = svdup_s64(0);
  bump(&v);
  return cells[n - 1]->v + svlastb(svptrue_b64(), v);
}

NOINLINE svint64_t in_registers(svint64_t v, Ref a) {
  Ref b = cell(5);
  busy(2);
  return svadd_x(svptrue_b64(), v, a->v + b->v);
}

int main(int argc, char **argv) {
  Ref c = cell(8);
  return CHECK(none(c, 1, 2, 3) == 12 && one(c, 1, 2, 3) == 13 &&
               two(c, 1, 2, 3) == 23 && three(c, 1, 2, 3) == 131 &&
               on_the_stack(1, 1, 1, 1, 1, 1, 1, 1, c) == 17 &&
               with_array(argc + 1) == 2 &&
               svlastb(svptrue_b64(), in_registers(svdup_s64(1), c)) == 14);
}
#endif
