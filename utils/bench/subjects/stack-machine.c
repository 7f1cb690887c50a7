// A stack machine whose values are unions of numbers and references.
#include "subject.h"

typedef struct Pair SP_GC *List;
typedef struct {
  enum { Nothing, Number, Cell, Vector } kind;
  union {
    long number;
    List pair;
    struct Row SP_GC *row;
  };
} Value;
struct Pair {
  Value head, tail;
};
struct Row {
  Value items[3];
};
struct Machine {
  long depth;
  Value stack[64];
};
typedef struct Machine SP_GC *State;

static void push(State m, Value v) { m->stack[m->depth++] = v; }
static Value pop(State m) {
  return m->depth ? m->stack[--m->depth] : (Value){.kind = Nothing};
}

static Value cons(Value head, Value tail) {
  List pair = SP_NEW(struct Pair);
  pair->head = head, pair->tail = tail;
  return (Value){Cell, .pair = pair};
}

static Value reverse(Value list) {
  Value result = {.kind = Nothing};
  for (; list.kind == Cell; list = list.pair->tail)
    result = cons(list.pair->head, result);
  return result;
}

static unsigned long measure(Value v, int depth) {
  if (v.kind < Cell || !depth)
    return v.kind == Number ? v.number : v.kind;
  if (v.kind == Cell)
    return mix(measure(v.pair->head, depth - 1),
               measure(v.pair->tail, depth - 1));
  unsigned long sum = 0;
  for (int i = 0; i < 3; i++)
    sum = mix(sum, measure(v.row->items[i], depth - 1));
  return sum;
}

static void execute(State m, unsigned operation, long operand) {
  if (operation < 4) {
    push(m, (Value){Number, .number = operand});
    return;
  }
  Value top = pop(m);
  if (operation < 7) {
    push(m, cons(pop(m), top));
  } else if (operation == 7) {
    struct Row SP_GC *row = SP_NEW(struct Row);
    row->items[0] = top, row->items[1] = pop(m);
    push(m, (Value){Vector, .row = row});
  } else if (top.kind == Vector) {
    top.row->items[operand % 3] = pop(m);
    push(m, top);
  } else if (operation == 8) {
    push(m, reverse(top));
  } else {
    printf("%lu\n", measure(top, 5));
    push(m, top);
  }
}

int main(void) {
  State m = SP_NEW(struct Machine);
  unsigned state = 4;
  for (int i = 0; i < 300 && m->depth < 60; i++)
    execute(m, below(&state, 10), i);
  while (m->depth)
    printf("%lu\n", measure(pop(m), 5));
}
