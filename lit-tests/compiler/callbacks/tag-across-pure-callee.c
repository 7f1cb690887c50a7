// A variant turns from a reference into an integer, a helper computes, and the tag changes again. The
// trace callback sees the tag in between, so the integer stays as it is even if it equals an address.
// RUN: %run_case %t ok cc %s
#include "case.h"

enum Tag { REFERENCE, PENDING, INTEGER };
struct Variant {
  long tag;
  uintptr_t word;
};
typedef struct Variant SP_GC *Variant;

SP_NATIVE static void trace(void *object, size_t length, sp_tracer *tracer) {
  struct Variant *v = object;
  if (v->tag == REFERENCE)
    sp_trace_ref(tracer, &v->word);
}
static const sp_type variant_type = {SP_ABI_VERSION,           8,   "Variant",
                                     {sizeof(struct Variant)}, {0}, trace};

NOINLINE static long digits(unsigned long n) {
  long count = 0;
  for (; n; n /= 10)
    count++;
  return count;
}

NOINLINE long set_integer(Variant v, uintptr_t value) {
  v->tag = PENDING;
  v->word = value;
  long width = digits(value);
  v->tag = width ? INTEGER : PENDING;
  return width;
}

SP_NATIVE static uintptr_t number_like(Ref object) {
  return (uintptr_t)sp_raw(object);
}
NOINLINE uintptr_t word_of(Variant v) { return v->word; }

int main(void) {
  Variant v = sp_alloc(&variant_type, 0);
  uintptr_t number = number_like(cell(1));
  set_integer(v, number);
  return CHECK(v->tag == INTEGER && word_of(v) == number);
}
