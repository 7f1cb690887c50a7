// A type that says which member is live has references that move, and numbers
// that neither keep an object in place nor keep it alive.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc %s
#define SAYS_LIVE
#include "union-value.h"

// The tag is a bit-field of a header, and one member has tags of its own.
struct Object {
  struct {
    unsigned marked : 1, type : 7;
  } header;
  union {
    char text[8];
    struct {
      Value car, cdr;
    };
    Ref many[3];
  } SP_LIVE_MEMBER(header.type, SP_WHEN(car, 'c', 'd', 'q'), SP_WHEN(many, 1));
};

// The tag follows its union, and is negative.
struct TagLast {
  union Word {
    double d;
    Ref r;
  } as SP_LIVE_MEMBER(tag, SP_WHEN(r, -2));
  long tag;
};

// Every member starts with the tag.
union Event {
  int type;
  struct {
    int type;
    Ref source;
  } click;
} SP_LIVE_MEMBER(type, SP_WHEN(click, 0x7c11c4));

static Value global = {REAL, {.d = 1}};

#define EXPECT_MOVES(slot, number)                                             \
  for (int kind = SP_MINOR; kind <= SP_FULL; kind++) {                         \
    (slot) = cell(number);                                                     \
    uintptr_t before = bits_of(slot);                                          \
    sp_collect(kind);                                                          \
    EXPECT(bits_of(slot) != before && (slot)->v == (number));                  \
  }

NOINLINE static sp_ref weakly_held_by(Value SP_GC *number) {
  Ref object = cell(0);
  sp_ref weak = sp_weak_new(object);
  number->kind = INT, number->as.i = bits_of(object);
  return weak;
}

int main(void) {
  struct Object SP_GC *object = SP_NEW(struct Object);
  object->header.marked = 1, object->header.type = 'q', object->cdr.kind = PAIR;
  EXPECT_MOVES(object->cdr.as.pair.b, 1);
  object->header.type = 1;
  EXPECT_MOVES(object->many[2], 2);

  struct TagLast SP_GC *last = SP_NEW_ARRAY(struct TagLast, 3);
  last[2].tag = -2;
  EXPECT_MOVES(last[2].as.r, 3);

  union Event SP_GC *event = SP_NEW(union Event);
  event->type = 0x7c11c4;
  EXPECT_MOVES(event->click.source, 4);

  global.kind = REF;
  EXPECT_MOVES(global.as.r, 5);

  Value locals[2] = {{INT}, {REF}};
  EXPECT_MOVES(locals[1].as.r, 6);

  Value SP_GC *number = SP_NEW(Value);
  sp_ref weak = weakly_held_by(number);
  sp_collect(SP_FULL);
  EXPECT(!sp_weak_get(weak) && number->as.i);
  return CHECK(!failures);
}
