// Foreign code calls a hand-managed function that gcc built, which leaves by a
// jump. The thread is outside again if the jump lands in that foreign code, and
// stays in if it lands in the function itself.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: for target in '' $CROSS; do for fortify in 0 2; do \
// RUN:   ${target:+$target-}gcc -O2 -D_FORTIFY_SOURCE=$fortify -DFOREIGN -fPIC -shared %s -o foreign.so && \
// RUN:   ${target:+$target-}gcc -O2 -DNATIVE -I %build/include -c %s -o native.o && \
// RUN:   seedpoint cc ${target:+--target=$target} -O2 -I %inputs %s ./foreign.so native.o -o program && \
// RUN:   %stress timeout 60 ${target:+qemu-aarch64 -L /usr/$target} ./program 2>&1 | \
// RUN:   FileCheck %inputs/moved.check || exit; done; done
#include "../Inputs/foreign.h"

#include <setjmp.h>

void callback(void *handle, int way);
void call_protected(void *handle, int way, const long *count);
void fail_to(jmp_buf *recovery);
void fail_from_instrumented(void);

extern int stayed_put;
enum { Directly, ThroughInstrumented, Ways };

#if defined(FOREIGN)
static jmp_buf outermost;

void fail_to(jmp_buf *recovery) {
  longjmp(*(recovery ? recovery : &outermost), 1);
}

void call_protected(void *handle, int way, const long *count) {
  if (!setjmp(outermost))
    callback(handle, way);
  await_collections(count);
}
#elif defined(NATIVE)
#include <seedpoint/gc.h>
#include <unistd.h>

void callback(void *handle, int way) {
  void *volatile before = sp_handle_get(handle);
  jmp_buf own;
  if (!setjmp(own))
    fail_to(&own);
  usleep(2000);
  stayed_put += sp_handle_get(handle) == before;
  if (way == Directly)
    fail_to(0);
  fail_from_instrumented();
}
#else
#include "../Inputs/collector.h"

int stayed_put;

void fail_from_instrumented(void) {
  cell(1);
  fail_to(0);
}

int main(void) {
  start_collector();
  sp_handle handle = sp_handle_new(cell(7));
  for (int i = 0; i < 10; i++)
    call_protected(handle, i % Ways, &collections);
  stop_collector();
  return CHECK(stayed_put == 10 && ((Ref)sp_handle_get(handle))->v == 7);
}
#endif
