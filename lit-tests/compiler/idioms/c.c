// C as interpreters and libraries write it.
// RUN: seedpoint cc -O0 -I %inputs %s -o %t0
// RUN: seedpoint cc -O2 -I %inputs %s -o %t2
// RUN: %stress %t0 2>&1 | FileCheck %s
// RUN: %stress %t2 2>&1 | FileCheck %s
// CHECK: exit: {{.*}} moved={{[1-9]}}
#include "idiom.h"

#include <stdatomic.h>

typedef struct Value {
  enum { Integer, Object } kind;
  long integer;
  Ref object;
} Value;

struct Machine {
  Value stack[16], *top;
  const char *code;
};

NOINLINE static long interpret(const char *code) {
  struct Machine m = {.code = code};
  m.top = m.stack;
  for (;;)
    switch (*m.code++) {
    case '1':
      *m.top++ = (Value){Integer, 1, 0};
      break;
    case 'b':
      m.top[-1] = (Value){.kind = Object, .object = cell(m.top[-1].integer)};
      break;
    case 'd':
      m.top[0] = m.top[-1], m.top++;
      break;
    case 's': {
      Value held = m.top[-1];
      m.top[-1] = m.top[-2];
      move_all();
      m.top[-2] = held;
      break;
    }
    case '+':
      m.top--;
      m.top[-1].object = cell(m.top[-1].object->v + m.top->object->v);
      break;
    default:
      return m.top[-1].object->v;
    }
}

// The optimiser turns this into a table of managed pointers to static objects.
static struct Cell nil = {0, 10}, yes = {0, 11}, no = {0, 12};
NOINLINE static Ref constant(int which) {
  switch (which) {
  case 0:
    return (Ref)&nil;
  case 1:
    return (Ref)&yes;
  case 2:
    return (Ref)&no;
  case 3:
    return (Ref)&nil;
  default:
    return 0;
  }
}

NOINLINE static void tables(void) {
  Ref c = constant(1);
  c->next = cell(1);
  move_all();
  EXPECT(yes.next->v == 1 && constant(2)->v == 12 && !constant(4));
}

struct Shared {
  _Atomic(Ref) head;
};
static _Atomic(Ref) global_head;

NOINLINE static void atomics(void) {
  struct Shared SP_GC *shared = SP_NEW(struct Shared);
  _Atomic(Ref) local = cell(1);
  move_all();
  for (long i = 0; i < 3; i++) {
    Ref pushed = cell(i), seen = shared->head;
    do
      pushed->next = seen;
    while (!atomic_compare_exchange_weak(&shared->head, &seen, pushed));
  }
  global_head = cell(5);
  Ref taken = atomic_exchange(&global_head, atomic_load(&local));
  move_all();
  EXPECT(taken->v == 5 && atomic_load(&global_head)->v == 1);
  EXPECT(atomic_load(&shared->head)->next->v == 1);
}

NOINLINE static void link_cursor(void) {
  Ref holder = cell(0);
  Ref SP_GC *link = &holder->next;
  for (long i = 1; i < 6; i++) {
    *link = cell(i);
    link = &(*link)->next;
  }
  for (link = &holder->next; *link;)
    if (cell((*link)->v)->v % 2)
      *link = (*link)->next;
    else
      link = &(*link)->next;
  EXPECT(holder->next->v == 2 && holder->next->next->v == 4);
}

struct Text {
  size_t length;
  char bytes[];
};
typedef struct Text SP_GC *String;

NOINLINE static String text(const char *bytes) {
  String s = SP_NEW_FLEX(struct Text, strlen(bytes) + 1);
  s->length = strlen(bytes);
  strcpy((char *)s->bytes, bytes);
  return s;
}

NOINLINE static void strings(void) {
  String a = text("12 left"), b = text("right");
  String both = SP_NEW_FLEX(struct Text, a->length + b->length + 1);
  memcpy((char *)both->bytes, (char *)a->bytes, a->length);
  memcpy((char *)both->bytes + a->length, (char *)b->bytes, b->length);
  size_t space = strchr((char *)both->bytes, ' ') - (char *)both->bytes;
  move_all();
  EXPECT(!strcmp((char *)both->bytes + space, " leftright"));
  EXPECT(strtol((char *)a->bytes, 0, 10) == 12 && atoi((char *)a->bytes) == 12);
  char line[32];
  snprintf(line, sizeof line, "<%s>", (char *)b->bytes);
  EXPECT(!strcmp(line, "<right>"));
  printf("%p %s\n", (void *)b, (char *)b->bytes);
  puts((char *)b->bytes);
}

struct Vector {
  Ref SP_GC *items;
  size_t size;
};

static void insert_first(struct Vector *v, Ref item) {
  if (!v->items || v->size == sp_length(v->items)) {
    Ref SP_GC *grown = SP_NEW_ARRAY(Ref, 2 * v->size + 1);
    if (v->size)
      memcpy((void *)grown, (void *)v->items, v->size * sizeof(Ref));
    v->items = grown;
  }
  memmove((void *)(v->items + 1), (void *)v->items, v->size++ * sizeof(Ref));
  v->items[0] = item;
}

NOINLINE static void growing(void) {
  struct Vector v = {0};
  for (long i = 0; i < 20; i++)
    insert_first(&v, cell(i));
  EXPECT(v.items[0]->v == 19 && v.items[19]->v == 0);
}

struct Outer {
  long before;
  struct Cell inner;
};

NOINLINE static void container_of(void) {
  struct Outer SP_GC *outer = SP_NEW(struct Outer);
  outer->before = 8;
  Ref volatile inner = &outer->inner;
  move_all();
  char SP_GC *start = (char SP_GC *)inner - offsetof(struct Outer, inner);
  move_all();
  EXPECT(((struct Outer SP_GC *)start)->before == 8);
}

NOINLINE static long sum_of(int count, Ref *cells) {
  move_all();
  return count ? cells[0]->v + sum_of(count - 1, cells + 1) : 0;
}

NOINLINE static void temporaries(int rows) {
  EXPECT(sum_of(3, (Ref[]){cell(1), cell(2), cell(3)}) == 6);
  Ref grid[rows][rows];
  for (int i = 0; i < rows * rows; i++)
    grid[i / rows][i % rows] = cell(i);
  EXPECT(sum_of(rows, grid[1]) == 12);
  union {
    Ref cell;
    String string;
  } either = {.string = text("x")};
  move_all();
  EXPECT(either.string->length == 1);
}

int main(int argc, char **argv) {
  (void)argv;
  EXPECT(interpret("1bd+1bs+d+.") == 6);
  tables();
  atomics();
  link_cursor();
  strings();
  growing();
  container_of();
  temporaries(argc + 2);
}
