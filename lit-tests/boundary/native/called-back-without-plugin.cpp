// Foreign code calls a hand-managed function that g++ built, and then waits for
// a collection. The function may return a result, collect or throw.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: for target in '' $CROSS; do \
// RUN:   ${target:+$target-}g++ -O2 -DFOREIGN -c %s -o foreign.o && \
// RUN:   ${target:+$target-}g++ -O2 -DNATIVE -I %build/include -c %s -o native.o && \
// RUN:   seedpoint c++ ${target:+--target=$target} -O2 -I %inputs %s foreign.o native.o -o program && \
// RUN:   %stress timeout 60 ${target:+qemu-aarch64 -L /usr/$target} ./program 2>&1 | \
// RUN:   FileCheck %inputs/moved.check || exit; done
#include "../Inputs/foreign.h"

double callback(void *handle, bool fail);
bool call_and_catch(void *handle);
bool call_then_wait(void *handle, const long *count);

#if defined(FOREIGN)
bool call_and_catch(void *handle) {
  bool caught = false;
  try {
    callback(handle, true);
  } catch (long value) {
    caught = value == 7;
  }
  return caught;
}

bool call_then_wait(void *handle, const long *count) {
  double sum = callback(handle, false);
  sum += callback(handle, false);
  await_collections(count);
  return sum == 7;
}
#elif defined(NATIVE)
#include <seedpoint/gc.h>

[[gnu::noinline]] static long read(void *handle) {
  sp_collect(SP_MINOR);
  return static_cast<long *>(
      sp_raw(sp_handle_get(static_cast<sp_handle>(handle))))[1];
}

double callback(void *handle, bool fail) {
  long value = read(handle);
  if (fail)
    throw value;
  return double(value) / 2;
}
#else
#include "../Inputs/collector.h"

int main() {
  start_collector();
  bool right = true;
  for (int i = 0; i < 10; i++) {
    sp_handle handle = sp_handle_new(cell(7));
    right &= call_and_catch(handle) && call_then_wait(handle, &collections);
    sp_handle_free(handle);
  }
  stop_collector();
  return CHECK(right);
}
#endif
