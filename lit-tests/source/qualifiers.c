// Spellings in which clang drops SP_GC, or puts it on the wrong type.
// RUN: seedpoint cc %verify -Wno-int-conversion %s
// RUN: seedpoint c++ %verify -x c++ %s
#include <seedpoint/gc.h>

typedef struct A {
  int X;
} SP_GC *AfterBrace; // expected-error {{after a struct's closing brace}}
typedef struct SP_GC B *BeforeName; // expected-error {{before a struct's name}}
typedef struct C *SP_GC AfterStar;  // expected-error {{'AfterStar' is a raw}}
typedef struct D *Raw;
typedef Raw SP_GC OfTypedef; // expected-error {{'OfTypedef' is a raw pointer}}
struct E *SP_GC Global;      // expected-error {{'Global' is a raw pointer}}

typedef struct F SP_GC *Usual;
typedef SP_GC struct G {
  int X;
} *Leading;
typedef Usual SP_GC Element;
typedef char *SP_GC StringElement;

void block(Usual P) {
  if (P) {
  }
  SP_GC struct F *AfterBlock = P;
#ifndef __cplusplus
  long Hidden = AfterBlock; // expected-error {{to 'long' drops SP_GC}}
  long Bits = (long)P;
  _Bool IsSet = P;
#endif
}
