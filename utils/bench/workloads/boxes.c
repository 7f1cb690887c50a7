// A tree-walking interpreter that boxes every number, closure and binding.
// The size counts calls of the program below. Under 64 KiB is live.
//
//   fib  = \n. if n < 2 then n else fib (n - 1) + fib (n - 2)
//   main = \k. (\a. \b. a + b) (fib 20) k
#include "workload.h"

typedef struct Box SP_GC *Value;
typedef struct Binding SP_GC *Scope;
typedef struct Term SP_GC *Code;

enum Op { Number, Variable, Add, Subtract, Less, If, Lambda, Apply };

struct Term {
  enum Op op;
  long operand;
  Code a, b, c;
};
struct Box {
  long tag;
};
struct NumberBox {
  long tag, number;
};
struct ClosureBox {
  long tag;
  Code body;
  Scope scope;
};
struct Binding {
  Value value;
  Scope outer;
};

static Value box(long number) {
  struct NumberBox SP_GC *b = SP_NEW(struct NumberBox);
  b->tag = Number, b->number = number;
  return (Value)b;
}

static long unbox(Value value) {
  if (value->tag != Number)
    abort();
  return ((struct NumberBox SP_GC *)value)->number;
}

static Scope bind_value(Value value, Scope outer) {
  Scope scope = SP_NEW(struct Binding);
  scope->value = value, scope->outer = outer;
  return scope;
}

static Value evaluate(Code code, Scope scope) {
  switch (code->op) {
  case Number:
    return box(code->operand);
  case Variable:
    for (long up = code->operand; up; up--)
      scope = scope->outer;
    return scope->value;
  case Add:
  case Subtract:
  case Less: {
    Value left = evaluate(code->a, scope), right = evaluate(code->b, scope);
    long x = unbox(left), y = unbox(right);
    return box(code->op == Add ? x + y : code->op == Subtract ? x - y : x < y);
  }
  case If:
    return evaluate(unbox(evaluate(code->a, scope)) ? code->b : code->c, scope);
  case Lambda: {
    struct ClosureBox SP_GC *closure = SP_NEW(struct ClosureBox);
    closure->tag = Lambda, closure->body = code->a, closure->scope = scope;
    return (Value)closure;
  }
  case Apply: {
    Value callee = evaluate(code->a, scope),
          argument = evaluate(code->b, scope);
    if (callee->tag != Lambda)
      abort();
    struct ClosureBox SP_GC *closure = (struct ClosureBox SP_GC *)callee;
    Scope inner = bind_value(argument, closure->scope);
    return evaluate(closure->body, inner);
  }
  }
  abort();
}

static Code term(enum Op op, long operand, Code a, Code b, Code c) {
  Code t = SP_NEW(struct Term);
  t->op = op, t->operand = operand, t->a = a, t->b = b, t->c = c;
  return t;
}
static Code number(long n) { return term(Number, n, 0, 0, 0); }
static Code variable(long up) { return term(Variable, up, 0, 0, 0); }
static Code lambda(Code body) { return term(Lambda, 0, body, 0, 0); }
static Code binary(enum Op op, Code a, Code b) { return term(op, 0, a, b, 0); }
static Code fib_of_n_less(long k) {
  return binary(Apply, variable(1), binary(Subtract, variable(0), number(k)));
}

int main(int argc, char **argv) {
  Code fib =
      lambda(term(If, 0, binary(Less, variable(0), number(2)), variable(0),
                  binary(Add, fib_of_n_less(1), fib_of_n_less(2))));
  Scope globals = bind_value(0, 0);
  globals->value = evaluate(fib, globals);
  Code plus = lambda(lambda(binary(Add, variable(1), variable(0))));
  Code body =
      binary(Apply, binary(Apply, plus, binary(Apply, variable(1), number(20))),
             variable(0));
  long sum = 0;
  for (long k = size_argument(argc, argv, 300); k; k--)
    sum = add_to_checksum(sum,
                          unbox(evaluate(body, bind_value(box(k), globals))));
  printf("%ld\n", sum);
}
