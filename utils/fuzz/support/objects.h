// What the statements of fuzzer/objects.py use. support.h includes it last.
#ifndef SEEDPOINT_FUZZ_OBJECTS_H
#define SEEDPOINT_FUZZ_OBJECTS_H

#include <stdarg.h>

static struct Slice {
  Ref SP_GC *data;
} global_slice;

// Points just past element `at`, counting from 1, which is `node`.
NOINLINE static Ref SP_GC *array_ending_in(Ref node, u64 at, u64 length) {
  Ref SP_GC *array = SP_NEW_ARRAY(Ref, length);
  array[at - 1] = node;
  return array + at;
}

static inline struct Pair pair_of(Ref a, Ref b) {
  struct Pair pair = {a, b};
  return pair;
}

NOINLINE static void see_list(const char *kinds, va_list arguments) {
  for (; *kinds; kinds++) {
    see(fresh(2, 0));
    if (*kinds == 'r')
      see(va_arg(arguments, Ref));
    else if (*kinds == 'w')
      see(WORD_REF(va_arg(arguments, sp_value)));
    else if (*kinds == 'p')
      see(va_arg(arguments, struct Pair).b);
    else
      mix((u64)(4 * va_arg(arguments, double)));
  }
}

static inline void see_all(const char *kinds, ...) {
  va_list arguments;
  va_start(arguments, kinds);
  see_list(kinds, arguments);
  va_end(arguments);
}

#ifdef __cplusplus
#ifdef REFERENCE
#include <list>
#include <vector>
namespace seedpoint {
using std::list;
using std::vector;
template <class T> using Ptr = T *;
template <class T> T *make(Ref argument) { return new T(argument); }
} // namespace seedpoint
#else
#include <seedpoint/gc.hpp>
#endif

struct First {
  Ref first = fresh(3, 0);
};
struct Grower {
  Ref last;
  explicit Grower(Ref from) : last(fresh(4, from)) {}
  Ref grow(Ref from) { return last = fresh(last->n + from->n, last); }
};
struct Moving : First, Grower {
  using Grower::Grower;
  virtual Ref label() { return first; }
};
// Its member has a destructor, so the object is anchored.
struct Staying : Moving {
  using Moving::Moving;
  seedpoint::vector<Ref> items;
};
#endif

#endif
