// A call may return on another thread, so the address of this thread's
// allocation buffer is never kept across one.
//
// DEFINE: %{emit} = seedpoint cc -O2 -I %inputs -S %s -o -
// DEFINE: %{arm} = --target=aarch64-linux-gnu -ffreestanding
// RUN: %if x86_64 %{ %{emit} | FileCheck %s --check-prefix=X86 %}
// RUN: %if x86_64 %{ %{emit} -fPIC -mno-tls-direct-seg-refs | FileCheck %s --check-prefix=X86 %}
// RUN: %{emit} %{arm} | FileCheck %s --check-prefix=ARM
// RUN: %{emit} %{arm} -fPIC | FileCheck %s --check-prefix=ARM
#include <seedpoint/gc.h>

typedef struct Pair SP_GC *Ref;
struct Pair {
  Ref next;
};

void yield(Ref);

// X86-LABEL: twice:
// X86-NOT: %fs:0,
// X86: .size twice
//
// ARM-LABEL: twice:
// ARM: bl yield
// ARM-NOT: bl yield
// ARM: mrs {{.*}}, TPIDR_EL0
// ARM: bl yield
void twice(void) {
  yield(SP_NEW(struct Pair));
  yield(SP_NEW(struct Pair));
  yield(0);
}
