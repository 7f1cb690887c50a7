// A tree-walking interpreter whose values are a kind and a union. With
// SAYS_LIVE the type says which member is live. The size counts rounds, each of
// which maps a closure over a list and replaces a path of a search tree of
// 20,000 keys.
#include "workload.h"

#include <string.h>

#if defined(SAYS_LIVE) && !defined(PEER_HEADER)
#define LIVE(...) SP_LIVE_MEMBER(__VA_ARGS__)
#else
#define LIVE(...)
#endif

typedef struct Binding SP_GC *Scope;
typedef struct Term SP_GC *Code;

enum Kind { Nil, Integer, Real, Pair, Closure };
typedef struct {
  enum Kind kind;
  union {
    long integer;
    double real;
    struct Pair SP_GC *pair;
    struct Closure SP_GC *closure;
  } LIVE(kind, SP_WHEN(pair, Pair), SP_WHEN(closure, Closure));
} Value;

struct Pair {
  Value head, tail;
};
struct Closure {
  Code body;
  Scope scope;
};
struct Binding {
  Value value;
  Scope outer;
};
struct Term {
  char op;
  long operand;
  Code a, b, c;
};

// In prefix form. A letter is a variable, \x binds one, @ applies, ? chooses,
// : makes a pair, H and T take one apart, N is nil and E tests for it. A tree
// is (key, (left, right)).
static const char names[] = "irms";
static const char *const definitions[] = {
    "\\t\\k ?Et :k:NN ?<kHt :Ht:@@iHTtk TTt ?<Htk :Ht:HTt @@iTTtk :k Tt",
    "\\n ?n :n @r-n1 N",
    "\\f\\l ?El N :@fHl @@mfTl",
    "\\l ?El 0 +Hl @sTl",
};
static const char round_source[] = "\\t\\k : @@itk @s @@m \\x+xk @r9";

static Value integer(long n) { return (Value){Integer, {.integer = n}}; }

static Value expect(Value value, enum Kind kind) {
  if (value.kind != kind)
    abort();
  return value;
}

static Scope bind_value(Value value, Scope outer) {
  Scope scope = SP_NEW(struct Binding);
  scope->value = value, scope->outer = outer;
  return scope;
}

static Value evaluate(Code code, Scope scope);

static Value apply(Value callee, Value argument) {
  struct Closure SP_GC *closure = expect(callee, Closure).closure;
  Scope inner = bind_value(argument, closure->scope);
  return evaluate(closure->body, inner);
}

static Value combine(char op, Value left, Value right) {
  if (op == ':') {
    struct Pair SP_GC *pair = SP_NEW(struct Pair);
    pair->head = left, pair->tail = right;
    return (Value){Pair, {.pair = pair}};
  }
  long x = expect(left, Integer).integer, y = expect(right, Integer).integer;
  return integer(op == '+' ? x + y : op == '-' ? x - y : x < y);
}

static Value evaluate(Code code, Scope scope) {
  switch (code->op) {
  case '0':
    return integer(code->operand);
  case 'N':
    return (Value){Nil, {0}};
  case 'x':
    for (long up = code->operand; up; up--)
      scope = scope->outer;
    return scope->value;
  case 'E':
    return integer(evaluate(code->a, scope).kind == Nil);
  case 'H':
    return expect(evaluate(code->a, scope), Pair).pair->head;
  case 'T':
    return expect(evaluate(code->a, scope), Pair).pair->tail;
  case '?': {
    long truth = expect(evaluate(code->a, scope), Integer).integer;
    return evaluate(truth ? code->b : code->c, scope);
  }
  case '\\': {
    struct Closure SP_GC *closure = SP_NEW(struct Closure);
    closure->body = code->a, closure->scope = scope;
    return (Value){Closure, {.closure = closure}};
  }
  default: {
    Value left = evaluate(code->a, scope), right = evaluate(code->b, scope);
    return code->op == '@' ? apply(left, right)
                           : combine(code->op, left, right);
  }
  }
}

// `bound` has the variables in scope, innermost first.
static Code parse(const char **text, const char *bound) {
  *text += strspn(*text, " ");
  Code code = SP_NEW(struct Term);
  char op = code->op = *(*text)++, inner[16];
  if (op >= '0' && op <= '9')
    code->op = '0', code->operand = op - '0';
  if (op >= 'a')
    code->op = 'x', code->operand = strchr(bound, op) - bound;
  if (op == '\\') {
    snprintf(inner, sizeof inner, "%c%s", *(*text)++, bound);
    bound = inner;
  }
  if (strchr("?@:+-<EHT\\", op))
    code->a = parse(text, bound);
  if (strchr("?@:+-<", op))
    code->b = parse(text, bound);
  if (op == '?')
    code->c = parse(text, bound);
  return code;
}

static Value run(const char *text, Scope globals) {
  return evaluate(parse(&text, names), globals);
}

int main(int argc, char **argv) {
  Scope globals = 0;
  for (size_t i = 0; i < strlen(names); i++)
    globals = bind_value(integer(0), globals);
  Scope place = globals;
  for (size_t i = 0; i < strlen(names); i++, place = place->outer)
    place->value = run(definitions[i], globals);

  Value round = run(round_source, globals), tree = {Nil, {0}};
  long sum = 0, random = 1;
  for (long left = size_argument(argc, argv, 100000); left; left--) {
    random = next_random(random);
    Value made = apply(apply(round, tree), integer((random >> 8) % 20000));
    tree = made.pair->head;
    sum = add_to_checksum(sum, made.pair->tail.integer);
  }
  printf("%ld\n", sum);
}
