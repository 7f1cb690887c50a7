// Unions are passed and returned by value. IR shows only the first of the widest
// members, so each shape here travels in registers of a different type.
// RUN: %run_case %t ok cc %s
// RUN: %if llvm-22 %{ env LEVELS=-O2 %run_case %t ok cc -flto -fvisibility=hidden -fsanitize=cfi %s %}
#include "union-value.h"

#define SHAPE(T, ...)                                                          \
  typedef __VA_ARGS__ T;                                                       \
  static T T##_of(Ref r) {                                                     \
    T v = {0};                                                                 \
    v.u.r = r;                                                                 \
    return v;                                                                  \
  }                                                                            \
  NOINLINE static T T##_hold(T v) {                                            \
    sp_collect(SP_MINOR);                                                      \
    sp_collect(SP_FULL);                                                       \
    return v;                                                                  \
  }                                                                            \
  static T T##_inlined(T v) {                                                  \
    sp_collect(SP_FULL);                                                       \
    return v;                                                                  \
  }                                                                            \
  /* One becomes a loop, and the other polls between its calls. */             \
  NOINLINE static T T##_swap(T a, T b, int n) {                                \
    return n ? T##_swap(b, a, n - 1) : a;                                      \
  }                                                                            \
  NOINLINE static T T##_tree(const T *p, T a, int n) {                         \
    return n ? T##_tree(p, T##_tree(&a, *p, n - 1), n - 1) : a;                \
  }                                                                            \
  static T (*volatile T##_indirect)(T) = T##_hold;                             \
  NOINLINE static T T##_through(T v) {                                         \
    T SP_GC *box = SP_NEW(T);                                                  \
    sp_collect(SP_FULL);                                                       \
    *box = T##_inlined(T##_swap(T##_of(cell(0)), T##_indirect(v), 3));         \
    v = T##_hold(*box);                                                        \
    return T##_tree(&v, v, 2);                                                 \
  }                                                                            \
  static void T##_test(void) {                                                 \
    EXPECT(T##_through(T##_of(cell(5))).u.r->v == 5);                          \
    Ref object = cell(6);                                                      \
    uintptr_t bits = bits_of(object);                                          \
    T number = {0};                                                            \
    memcpy(&number.u, &bits, sizeof bits);                                     \
    number = T##_through(number);                                              \
    uintptr_t after;                                                           \
    memcpy(&after, &number.u, sizeof after);                                   \
    EXPECT(after == bits && object->v == 6);                                   \
  }

// clang-format off
SHAPE(Integer, struct { union { long i; Ref r; } u; })
SHAPE(Reference, struct { union { int i; Ref r; } u; })
SHAPE(Real, struct { int tag; union { double d; Ref r; } u; })
SHAPE(Pointer, struct { char tag; union { char *s; Ref r; } u; })
SHAPE(TagLast, struct { union { Ref r; _Bool b; } u; int tag; })
SHAPE(Beside, struct { Ref other; union { long i; Ref r; } u; })
SHAPE(Wide, struct { union { __int128 i; Ref r; } u; })
SHAPE(InMemory, struct { long tag; union { double d[3]; Ref r; } u; })
// clang-format on

NOINLINE static Value cons(Value a, Value b) {
  sp_collect(SP_FULL);
  return (Value){PAIR, {.pair = {a.as.r, b.as.r}}};
}

int main(void) {
  Integer_test();
  Reference_test();
  Real_test();
  Pointer_test();
  TagLast_test();
  Beside_test();
  Wide_test();
  InMemory_test();
  Value one = {REF, {.r = cell(1)}}, two = {REF, {.r = cell(2)}};
  Value both = cons(one, two);
  busy(10);
  EXPECT(both.as.pair.a->v == 1 && both.as.pair.b->v == 2);
  return CHECK(!failures);
}
