// A member is written in one function and its tag in another, with collections
// between. Members that are written under their tags go on moving.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc %s
// RUN: env LEVELS=-O2 %run_case %t ok cc -DBY_ADDRESS %s
// RUN: env LEVELS=-O2 %run_case %t ok cc -DINSIDE %s
// RUN: env LEVELS=-O2 %run_case %t ok cc -DREVERSED %s
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc -DNUMBER=long %s
// RUN: env LEVELS=-O2 %run_case %t ok cc -DNUMBER=int %s
#define SAYS_LIVE
#include "union-value.h"

NOINLINE static void put(Ref SP_GC *member, Ref object) { *member = object; }

NOINLINE static void set_member(Value SP_GC *value, Ref object) {
#ifdef BY_ADDRESS
  put(&value->as.r, object);
#else
  value->as.r = object;
#endif
}
NOINLINE static void set_plain(Value *value, Ref object) {
  value->as.r = object;
}
NOINLINE static void set_tag(Value SP_GC *value) { value->kind = REF; }

// The tag is in the union itself, or follows it.
union Object {
  int kind;
  struct {
    int kind;
    Ref first;
  } pair;
} SP_LIVE_MEMBER(kind, SP_WHEN(pair, PAIR));
struct Reversed {
  union {
    long i;
    Ref r;
  } as SP_LIVE_MEMBER(kind, SP_WHEN(r, REF));
  int kind;
};

static Value global;

NOINLINE static void collect(void) {
  sp_collect(SP_MINOR);
  busy(10);
  sp_collect(SP_FULL);
  busy(10);
}

#if defined(INSIDE)
NOINLINE static void fill(union Object SP_GC *object) {
  object->pair.first = cell(6);
}
int main(void) {
  union Object SP_GC *object = SP_NEW(union Object);
  fill(object);
  collect();
  object->kind = PAIR;
  return CHECK(object->pair.first->v == 6);
}
#elif defined(NUMBER)
// The number fills the word that was a reference, or only a part of it.
struct Box {
  int kind;
  union {
    NUMBER n;
    Ref r;
  } as SP_LIVE_MEMBER(kind, SP_WHEN(r, REF));
};
NOINLINE static void set_number(struct Box SP_GC *box, NUMBER n) {
  box->as.n = n;
}
int main(void) {
  struct Box SP_GC *box = SP_NEW(struct Box);
  set_number(box, 1);
  box->kind = REF;
  box->as.r = cell(8);
  uintptr_t before = bits_of(box->as.r);
  collect();
  EXPECT(bits_of(box->as.r) != before);

  NUMBER n = (NUMBER)(bits_of(box->as.r) + 3);
  set_number(box, n);
  collect();
  box->kind = INT;
  return CHECK(box->as.n == n && !failures);
}
#elif defined(REVERSED)
int main(void) {
  struct Reversed SP_GC *value = SP_NEW(struct Reversed);
  put(&value->as.r, cell(7));
  collect();
  value->kind = REF;
  return CHECK(value->as.r->v == 7);
}
#else
int main(void) {
  Value SP_GC *old = SP_NEW(Value), *tagged = SP_NEW(Value);
  set_tag(tagged);
  sp_collect(SP_FULL);
  set_member(tagged, cell(1));
  uintptr_t before = bits_of(tagged->as.r);
  sp_collect(SP_MINOR);
  EXPECT(bits_of(tagged->as.r) != before);

  Value SP_GC *young = SP_NEW(Value);
  Value locals[2] = {{INT}, {INT}};
  set_member(young, cell(2));
  set_member(old, cell(3));
#ifndef BY_ADDRESS
  set_plain(&global, cell(4));
  set_plain(&locals[1], cell(5));
#endif
  collect();
  set_tag(young);
  set_tag(old);
  global.kind = locals[1].kind = REF;
  collect();
  EXPECT(tagged->as.r->v == 1 && young->as.r->v == 2 && old->as.r->v == 3);
#ifndef BY_ADDRESS
  EXPECT(global.as.r->v == 4 && locals[1].as.r->v == 5);
#endif
  return CHECK(!failures);
}
#endif
