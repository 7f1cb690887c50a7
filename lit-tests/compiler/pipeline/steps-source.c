// The steps of the early phase that are easier to reach from C.
// RUN: seedpoint cc -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | %opt -passes=seedpoint-early -S | FileCheck %s --implicit-check-not=sp_native_file_
#include <seedpoint/gc.h>

// CHECK-LABEL: @make(
// CHECK: @sp_alloc(ptr {{.*}}@seedpoint.type
sp_ref make(void) { return SP_NEW(long); }

#define TEN(f) f(), f(), f(), f(), f(), f(), f(), f(), f(), f()
static void level0(void) {}
static void level1(void) { TEN(level0), TEN(level0), TEN(level0); }
static void level2(void) { TEN(level1), TEN(level1), TEN(level1); }
static void level3(void) { TEN(level2), TEN(level2), TEN(level2); }

// CHECK-LABEL: @vast(
// CHECK-NOT: @level3
// CHECK: @seedpoint.opaque.clobber
void vast(void) { TEN(level3); }
