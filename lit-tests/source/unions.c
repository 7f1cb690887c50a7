// A union is refused when its members disagree about where references are.
// RUN: seedpoint cc %verify %s
#include "case.h"

union IntegerFirst { // expected-error {{union mixes a reference with other}}
  long I;
  Ref P;
};
long parameter(union IntegerFirst U) { return U.I; }

struct Tagged {
  int Tag;
  union { // expected-error {{union mixes}}
    Ref P;
    double D;
  } As;
};
Ref throughPointer(struct Tagged *T) { return T->As.P; }

union TwoKinds { // expected-error {{union mixes}}
  Ref P;
  sp_value V;
} Global;

union Lengths { // expected-error {{union mixes}}
  Ref One;
  Ref Two[2];
};
Ref arrow(union Lengths *U) { return U->One; }

// The collector traces an object whoever allocated it.
union Allocated { // expected-error {{union mixes}}
  Ref P;
  char Bytes[8];
};
SP_NATIVE sp_ref allocate(void) { return SP_NEW_ARRAY(union Allocated, 2); }

union Agreeing {
  struct {
    Ref P;
    long I;
  } A;
  struct {
    sp_ref P;
    double D;
  } B;
} Fine;

union NoReferences {
  long I;
  void *Raw;
} Plain;

union OnlyNative {
  Ref P;
  long Bits;
};
SP_NATIVE long bits(Ref P) {
  union OnlyNative U = {P};
  return U.Bits;
}
