// A file that includes gc.h and is built without the plugin is hand-managed, so
// nothing moves under it, even if it makes no call and takes no reference.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: seedpoint cc -O2 -I %inputs -c %s -o main.o
// RUN: for build in 'gcc -O0' 'gcc -O2' 'gcc -O2 -ffunction-sections' \
// RUN:     'g++ -O2 -x c++' 'clang -O0' 'clang -O2 -ffunction-sections'; do \
// RUN:   $build -Wall -Wextra -Werror -Wno-comment -fPIC -I %build/include -DNATIVE -c %s -o native.o && \
// RUN:   gcc -shared native.o -o libnative.so && \
// RUN:   for link in '-Wl,--gc-sections native.o' ./libnative.so; do \
// RUN:     seedpoint cc main.o $link -o program && \
// RUN:     %stress timeout 60 ./program 2>&1 | FileCheck %inputs/moved.check || exit; \
// RUN:   done || exit; done
//
// RUN: for lto in -flto -flto=thin; do \
// RUN:   clang -O2 $lto -I %build/include -DNATIVE -c %s -o native.o && \
// RUN:   seedpoint cc -O2 $lto -I %inputs %s native.o -o program && \
// RUN:   %stress timeout 60 ./program 2>&1 | FileCheck %inputs/moved.check || exit; done
//
// Without gc.h the same code is foreign, and the test sees the object move.
// RUN: gcc -O2 -DNATIVE -DUNAWARE -c %s -o unaware.o
// RUN: seedpoint cc main.o unaware.o -o program
// RUN: not ./program | FileCheck %s
// CHECK: wrong
#ifdef __cplusplus
extern "C" {
#endif
int stays_put(void *slot, int rounds);
__attribute__((cold)) int stays_put_rarely(void *slot, int rounds);
#ifdef __cplusplus
}
#endif

#ifdef NATIVE
#ifndef UNAWARE
#include <seedpoint/gc.h>
#endif
#include <sched.h>

static int watch(void *slot, int rounds) {
  void *before = *(void *volatile *)slot;
  while (rounds-- && before == *(void *volatile *)slot)
    sched_yield();
  return before == *(void *volatile *)slot;
}

// gc.h must leave the file free to use any attribute.
#ifdef __x86_64__
__attribute__((target_clones("avx2", "default"))) int twice(int n) {
  return 2 * n;
}
#endif

int stays_put(void *slot, int rounds) { return watch(slot, rounds); }
int stays_put_rarely(void *slot, int rounds) { return watch(slot, rounds + 1); }
#else
#include "../Inputs/collector.h"

static Ref root;

int main(void) {
  start_collector();
  int right = 1;
  while (right && __atomic_load_n(&collections, __ATOMIC_ACQUIRE) < 200) {
    root = cell(7);
    right = stays_put((void *)&root, 20) && stays_put_rarely((void *)&root, 20);
  }
  stop_collector();
  return CHECK(right && root->v == 7);
}
#endif
