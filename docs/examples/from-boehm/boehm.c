/* Evaluates its argument, such as "(+ 1 (* 2 3))", and prints it back. */
#include <gc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Value Value;
struct Value {
  enum { NIL, NUMBER, SYMBOL, PAIR } kind;
  union {
    long number;
    const char *name;
    struct {
      Value *car, *cdr;
    };
  };
};
static struct Value the_nil;
#define nil (&the_nil)

static Value *make(struct Value contents) {
  Value *value = GC_MALLOC(sizeof(Value));
  *value = contents;
  return value;
}

static Value *cons(Value *car, Value *cdr) {
  return make((struct Value){PAIR, .car = car, .cdr = cdr});
}

static Value *list(int count, ...) {
  va_list items;
  va_start(items, count);
  Value *head = cons(nil, nil), *last = head;
  while (count--)
    last = last->cdr = cons(va_arg(items, Value *), nil);
  va_end(items);
  return head->cdr;
}

static const char *cursor;

static Value *read_value(void) {
  cursor += strspn(cursor, " ");
  if (*cursor == '(') {
    Value *head = cons(nil, nil), *last = head;
    for (cursor++; *cursor && *cursor != ')'; last = last->cdr)
      last->cdr = cons(read_value(), nil);
    cursor += *cursor == ')';
    return head->cdr;
  }
  size_t length = strcspn(cursor, " ()");
  char *name = GC_MALLOC_ATOMIC(length + 1);
  memcpy(name, cursor, length);
  name[length] = 0;
  cursor += length;
  if (*name >= '0' && *name <= '9')
    return make((struct Value){NUMBER, .number = strtol(name, 0, 10)});
  return make((struct Value){SYMBOL, .name = name});
}

static Value *eval(Value *form) {
  if (form->kind != PAIR || form->car->kind != SYMBOL)
    return form;
  int multiplies = !strcmp(form->car->name, "*");
  long total = multiplies;
  for (Value *rest = form->cdr; rest != nil; rest = rest->cdr) {
    long operand = eval(rest->car)->number;
    total = multiplies ? total * operand : total + operand;
  }
  return make((struct Value){NUMBER, .number = total});
}

static void print(Value *value) {
  if (value->kind == NUMBER) {
    printf("%ld", value->number);
  } else if (value->kind == SYMBOL) {
    printf("%s", value->name);
  } else {
    putchar('(');
    for (; value != nil; value = value->cdr) {
      print(value->car);
      printf(value->cdr == nil ? "" : " ");
    }
    putchar(')');
  }
}

int main(int argc, char **argv) {
  GC_INIT();
  cursor = GC_STRDUP(argv[argc - 1]);
  Value *form = read_value();
  print(list(2, form, eval(form)));
  putchar('\n');
}
