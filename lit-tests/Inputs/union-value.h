// An interpreter's value, which says which member is live if SAYS_LIVE is set.
#pragma once
#include "case.h"

#ifdef SAYS_LIVE
#define LIVE(...) SP_LIVE_MEMBER(__VA_ARGS__)
#else
#define LIVE(...)
#endif

enum Kind { INT, REAL, REF, PAIR };
typedef struct {
  enum Kind kind;
  union {
    long i;
    double d;
    Ref r;
    struct {
      Ref a, b;
    } pair;
  } as LIVE(kind, SP_WHEN(r, REF), SP_WHEN(pair, PAIR));
} Value;

// An address as a number, which no check of the compiler's follows.
SP_NATIVE NOINLINE static uintptr_t bits_of(sp_ref object) {
  return (uintptr_t)sp_raw(object);
}

static int failures;
#define EXPECT(ok)                                                             \
  ((ok) ? 0 : (failures++, fprintf(stderr, "line %d: %s\n", __LINE__, #ok)))
