// A stack machine keeps unions in a local array and in globals, and each slot
// holds numbers and references in turn. IR gives an initialised global only the
// shape of its initialiser.
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc %s
// RUN: env LEVELS='-O0 -O2' %run_case %t ok cc %s -DSAYS_LIVE
#include "union-value.h"

#include <setjmp.h>

static Value accumulator = {REAL, {.d = 1.5}}, globals[4];
static Value table[20000] = {{INT, {.i = 1}}, {REAL, {.d = 2}}};
static _Thread_local Value per_thread = {INT, {.i = 3}};
static Value *literal = &(Value){INT, {.i = 4}};

NOINLINE static long run(const char *code) {
  Value stack[8], *top = stack;
  for (; *code; code++) {
    sp_collect(*code % 2 ? SP_MINOR : SP_FULL);
    if (*code >= '0' && *code <= '9') {
      *top++ = (Value){INT, {.i = *code - '0'}};
    } else if (*code == 'b') {
      Ref boxed = cell(top[-1].as.i);
      top[-1].kind = REF, top[-1].as.r = boxed;
    } else if (*code == 'u') {
      top[-1] = (Value){INT, {.i = top[-1].as.r->v}};
    } else if (*code == '+') {
      top--, top[-1].as.i += top->as.i;
    } else if (*code == 'a') {
      accumulator = *--top;
    } else {
      top--, globals[top->as.i] = top[-1], top--;
    }
  }
  return top[-1].as.i;
}

NOINLINE static void fill(Value *place, long v) {
  *place = (Value){REF, {.r = cell(v)}};
}

static void everywhere(int count) {
  static Value in_function = {INT, {.i = 5}};
  Value local, variable_length[count];
  Value *places[] = {&table[0],    &table[12345], &per_thread,        literal,
                     &in_function, &local,        &variable_length[1]};
  for (int i = 0; i < 7; i++)
    fill(places[i], i);
  sp_collect(SP_MINOR);
  sp_collect(SP_MINOR);
  sp_collect(SP_FULL);
  for (int i = 0; i < 7; i++)
    EXPECT(places[i]->as.r->v == i);
}

// A narrow member leaves the top of an address in its word.
NOINLINE static void narrow_member(int low) {
  union {
    Ref r;
    int i;
  } u = {cell(1)};
  Ref kept = u.r;
  u.i = low ? low : (int)bits_of(kept);
  int before = u.i;
  sp_collect(SP_FULL);
  EXPECT(u.i == before && kept->v == 1);
}

static jmp_buf back;
NOINLINE static long value_of(Value v) { return v.as.r->v; }

NOINLINE static void across_longjmp(void) {
  const Value v = {REF, {.r = cell(9)}};
  EXPECT(value_of(v) == 9);
  if (!setjmp(back)) {
    sp_collect(SP_FULL);
    longjmp(back, 1);
  }
  EXPECT(value_of(v) == 9);
}

int main(int argc, char **argv) {
  EXPECT(run("3b4b5ba6b2gu1+bubu2bu+") == 7);
  everywhere(argc + 1);
  EXPECT(accumulator.as.r->v == 5 && globals[2].as.r->v == 6);
  narrow_member(argc - 1);
  across_longjmp();
  busy(10);
  return CHECK(!failures);
}
