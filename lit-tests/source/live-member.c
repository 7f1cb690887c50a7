// Each mistake in SP_LIVE_MEMBER is an error that says what is wrong.
// RUN: seedpoint cc %verify %s
#include "case.h"

// clang-format off
struct Mistakes {
  unsigned char Tag;
  double Real;
  // expected-error@+1 {{the tag 'Kind' is a field of neither}}
  union { long I; Ref P; } A SP_LIVE_MEMBER(Kind, SP_WHEN(P, 1));
  // expected-error@+1 {{the tag 'Real' must be an integer}}
  union { long I; Ref P; } B SP_LIVE_MEMBER(Real, SP_WHEN(P, 1));
  // expected-error@+1 {{this union has no member 'Q'}}
  union { long I; Ref P; } C SP_LIVE_MEMBER(Tag, SP_WHEN(Q, 1));
  // expected-error@+1 {{holds a reference, but no tag selects it}}
  union { long I; Ref P, Q; } D SP_LIVE_MEMBER(Tag, SP_WHEN(P, 1));
  // expected-error@+1 {{with integer tags that fit in 'Tag'}}
  union { long I; Ref P; } E SP_LIVE_MEMBER(Tag, SP_WHEN(P, 256));
  // expected-error@+1 {{must follow a union}}
  Ref F SP_LIVE_MEMBER(Tag, SP_WHEN(F, 1));
  union { long I; Ref P; } Fine SP_LIVE_MEMBER(Tag, SP_WHEN(P, 1, 255));
} Global;
