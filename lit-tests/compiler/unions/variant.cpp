// The standard library's sum types hold references, wherever they are.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok c++ %s
#include "union-value.h"

#include <optional>
#include <variant>

struct Pair {
  Ref First, Second;
};
using Small = std::variant<int, Ref>;
using Large = std::variant<std::monostate, double, Ref, Pair>;

template <class T> struct Holder {
  static inline T Shared;
};
static Small Global = 7;
static std::optional<Ref> Maybe;
static thread_local std::optional<Large> Nested;

template <class T> NOINLINE T hold(T V) {
  sp_collect(SP_MINOR);
  sp_collect(SP_FULL);
  return V;
}

struct Sum {
  long operator()(std::monostate) const { return 0; }
  long operator()(double D) const { return D; }
  long operator()(Ref R) const { return R->v; }
  long operator()(Pair P) const { return P.First->v + P.Second->v; }
};

// The variant changes in a loop, and is live while an exception passes.
NOINLINE static long alternate(int Count) {
  Small V = cell(1);
  long Total = 0;
  for (int I = 0; I < Count; ++I)
    try {
      if (I % 3 == 1)
        V = I;
      else if (I % 3 == 2)
        V = cell(I);
      sp_collect(SP_FULL);
      throw I;
    } catch (int) {
      Total += V.index() ? std::get<Ref>(V)->v : std::get<int>(V);
    }
  return Total;
}

// An int leaves the top half of the address that was there before.
NOINLINE static bool keepsNumber() {
  Ref Object = cell(1);
  Small V = Object;
  int Low = bits_of(Object);
  V = Low;
  sp_collect(SP_FULL);
  return std::get<int>(hold(V)) == Low && Object->v == 1;
}

template <class T> struct Result {
  bool Failed;
  union {
    T Made;
    long Code;
  } SP_LIVE_MEMBER(Failed, SP_WHEN(Made, false));
};

int main(int Count, char **) try {
  Global = cell(1);
  Maybe = cell(2);
  Nested = Large(Pair{cell(3), cell(4)});
  Holder<Large>::Shared = cell(5);
  Large Local = hold(Large(Pair{cell(6), cell(7)}));
  auto Captured = [V = Small(cell(8))] { return std::get<Ref>(V)->v; };
  EXPECT(std::get<Ref>(hold(Global))->v == 1 && (*hold(Maybe))->v == 2);
  EXPECT(std::visit(Sum(), *hold(Nested)) == 7);
  EXPECT(std::visit(Sum(), Holder<Large>::Shared) == 5);
  EXPECT(std::visit(Sum(), Local) == 13 && hold(Captured)() == 8);
  EXPECT(alternate(Count + 5) == 1 + 1 + 2 + 2 + 4 + 5);
  EXPECT(keepsNumber());

  Result<Ref> SP_GC *Boxed = SP_NEW(Result<Ref>);
  Boxed->Made = cell(9);
  uintptr_t Before = bits_of(Boxed->Made);
  sp_collect(SP_FULL);
  EXPECT(Boxed->Made->v == 9 && bits_of(Boxed->Made) != Before);
  return CHECK(!failures);
} catch (...) {
  return CHECK(false);
}
