// A hardened program keeps its marks when the runtime is linked in. The link is
// partial, so that the C library's own start files play no part.
// REQUIRES: x86_64
// RUN: seedpoint cc -O2 -fcf-protection=full -I%inputs -c %s -o %t.o
// RUN: ld.lld -r %t.o --whole-archive %build/lib/libseedpoint.a -o %t.whole.o
// RUN: llvm-readelf -n %t.whole.o | FileCheck %s
// CHECK: x86 feature: IBT, SHSTK
#include "case.h"

int main(void) { return CHECK(busy(10) == 45); }
