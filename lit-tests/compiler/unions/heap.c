// Unions in fields, arrays and flexible members keep their references, through
// stores and copies into old objects. Numbers stay as they are.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc %s
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc %s -DSAYS_LIVE
#include "union-value.h"

struct List {
  Value first;
  Value SP_GC *rest;
};
struct Vector {
  long count;
  Value items[];
};

static void collect_both(void) {
  sp_collect(SP_MINOR);
  busy(20);
  sp_collect(SP_FULL);
}

static void members(void) {
  struct List SP_GC *list = SP_NEW(struct List);
  Value SP_GC *rest = SP_NEW_ARRAY(Value, 3);
  list->rest = rest;
  sp_collect(SP_FULL);

  // The tag comes first, so it is wrong during each allocation.
  list->first.kind = REF, list->first.as.r = cell(1);
  rest[0].kind = PAIR, rest[0].as.pair.a = cell(2), rest[0].as.pair.b = cell(3);
  rest[1].kind = REAL, rest[1].as.d = 2.5;
  rest[2].kind = INT, rest[2].as.i = -8;
  collect_both();
  EXPECT(list->first.as.r->v + rest[0].as.pair.a->v + rest[0].as.pair.b->v ==
         6);

  list->first.kind = INT, list->first.as.i = 4096;
  rest[1].kind = REF, rest[1].as.r = cell(10);
  collect_both();
  EXPECT(list->first.as.i == 4096 && rest[2].as.i == -8);
  EXPECT(list->rest[1].as.r->v == 10);
}

NOINLINE static void assign(Value SP_GC *to, const Value SP_GC *from) {
  *to = *from;
}

NOINLINE static struct Vector SP_GC *boxed_numbers(long count) {
  struct Vector SP_GC *v = SP_NEW_FLEX(struct Vector, count);
  for (long i = 0; i < count; i++) {
    Value made = {REF, {.r = cell(i)}};
    v->items[i] = made;
  }
  return v;
}

// The old vector is large, so it is marked a piece at a time.
static void copies(void) {
  struct Vector SP_GC *old = SP_NEW_FLEX(struct Vector, 3000);
  sp_collect(SP_FULL);
  struct Vector SP_GC *young = boxed_numbers(6);
  old->items[0] = young->items[0];
  assign(&old->items[1000], &young->items[1]);
  memcpy(sp_raw(&old->items[2000]), sp_raw(&young->items[2]), sizeof(Value));
  memmove(sp_raw(&old->items[2997]), sp_raw(&young->items[3]),
          (sp_length(young) - 3) * sizeof(Value));
  young = 0;
  collect_both();
  const int places[] = {0, 1000, 2000, 2997, 2998, 2999};
  for (int i = 0; i < 6; i++)
    EXPECT(old->items[places[i]].as.r->v == i);
}

// Each number points at the header, the start or the inside of a live object.
static void numbers_like_addresses(void) {
  Value SP_GC *values = SP_NEW_ARRAY(Value, 8);
  Ref object = cell(5);
  uintptr_t bits = bits_of(object);
  for (int i = 0; i < 8; i++)
    values[i].as.i = bits + 4 * i - 8;
  collect_both();
  for (int i = 0; i < 8; i++)
    EXPECT(values[i].as.i == (long)bits + 4 * i - 8);
  EXPECT(object->v == 5);
}

static void interior_and_tagged(void) {
  struct Mixed {
    int kind;
    union {
      long i;
      long SP_GC *inside;
      sp_value word;
    } LIVE(kind, SP_WHEN(inside, 1), SP_WHEN(word, 2));
  };
  struct Mixed SP_GC *m = SP_NEW_ARRAY(struct Mixed, 2);
  m[0].kind = 1, m[0].inside = &cell(7)->v;
  m[1].kind = 2, m[1].word = sp_value_from_ref(cell(8), 0xfffc000000000000);
  collect_both();
  EXPECT(*m[0].inside == 7);
  EXPECT(((Ref)sp_value_to_ref(m[1].word, 0xfffc000000000000))->v == 8);
}

// The program tags references, low and high, through an integer member.
static void punned(void) {
  union Word {
    Ref r;
    uintptr_t bits;
  } local = {cell(1)};
  union Word SP_GC *old = SP_NEW(union Word);
  local.bits |= 1;
  sp_collect(SP_FULL);
  old->bits = (uintptr_t)cell(2) | 0x7ff9000000000000;
  collect_both();
  local.bits &= ~1, old->bits &= 0xffffffffffff;
  EXPECT(local.r->v == 1 && old->r->v == 2);
}

// The tag comes last, so it is wrong during the second allocation of each pair.
NOINLINE static void tag_last(Value SP_GC *old, int times) {
  struct Nested {
    int kind;
    union {
      long i;
      Value two[2];
    } LIVE(kind, SP_WHEN(two, 1));
  };
  struct Nested SP_GC *nested = SP_NEW(struct Nested);
  Value local[1] = {{INT}};
  old->as.pair.a = cell(1);
  local[0].as.r = cell(2);
  nested->two[0] = (Value){REF, {.r = cell(3)}};
  while (times--)
    sp_collect(SP_MINOR);
  old->as.pair.b = 0;
  old->kind = PAIR, local[0].kind = REF, nested->kind = 1;
  collect_both();
  EXPECT(old->as.pair.a->v == 1 && local[0].as.r->v == 2);
  EXPECT(nested->two[0].as.r->v == 3);
}

int main(void) {
  sp_tagging(0xffff000000000000, 0xfffc000000000000);
  members();
  copies();
  numbers_like_addresses();
  interior_and_tagged();
  punned();
  Value SP_GC *old = SP_NEW(Value);
  sp_collect(SP_FULL);
  tag_last(old, 1);
  return CHECK(!failures);
}
