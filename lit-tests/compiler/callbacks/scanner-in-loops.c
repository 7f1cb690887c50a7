// A scanner reports a stack up to `top`. Each function changes what it reads
// in a way that the optimiser would delete, delay or reorder if it took loops
// and recursions for code that cannot collect.
// RUN: %run_case %t ok cc %s
#include "case.h"

static struct VM {
  Ref *stack;
  int top;
} *vm;

SP_NATIVE static void scan(sp_tracer *tracer, void *context) {
  for (int i = 0; i < vm->top; i++)
    sp_trace_ref(tracer, &vm->stack[i]);
}

static inline long steps(long n) {
  long count = 0;
  for (; n != 1; count++)
    n = n % 2 ? 3 * n + 1 : n / 2;
  return count;
}
NOINLINE static long steps_apart(long n) { return steps(n); }
NOINLINE __attribute__((const)) long steps_declared(long n) { return steps(n); }
NOINLINE static long fib(long n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

static long fib_by_table(long n);
static long (*const table[])(long) = {fib_by_table};
NOINLINE static long fib_by_table(long n) {
  long (*self)(long) = table[0];
  return n < 2 ? n : self(n - 1) + self(n - 2);
}

// It reads popped slots, so it must stay a leaf when calls are traced.
__attribute__((no_instrument_function)) NOINLINE static long peek(int at) {
  return vm->stack[at]->v;
}

#define PUSH_AROUND(name, work)                                                \
  NOINLINE long name(struct VM *restrict m, Ref value, long n) {               \
    m->stack[m->top++] = value;                                                \
    long result = work(n);                                                     \
    m->top--;                                                                  \
    return result + peek(m->top);                                              \
  }
PUSH_AROUND(around_loop, steps)
PUSH_AROUND(around_const, steps_declared)
PUSH_AROUND(around_recursion, fib)
PUSH_AROUND(around_indirect_recursion, fib_by_table)

// The slot is stale by the time that the same value is stored in it again.
NOINLINE long pop_and_push(struct VM *m, long n) {
  Ref *slot = &m->stack[--m->top], value = *slot;
  long result = steps_apart(n);
  *slot = value;
  m->top++;
  return result;
}

NOINLINE void push_many(struct VM *m, Ref value, long n) {
  for (; n != 1; n = n % 2 ? 3 * n + 1 : n / 2)
    m->stack[m->top++] = value;
}

// Rotated, this loop would poll between lowering `top` and reading the slot.
NOINLINE long pop_all(struct VM *m) {
  long sum = 0;
  while (m->top-- > 0 && sum < 1000)
    sum += m->stack[m->top]->v;
  m->top = 0;
  return sum;
}

NOINLINE long interpret(struct VM *m, const char *code, Ref value) {
  static const void *const ops[] = {&&push, &&pop, &&done};
  long sum = 0;
  goto *ops[*code++ - '0'];
push:
  m->stack[m->top++] = value;
  goto *ops[*code++ - '0'];
pop:
  sum += m->stack[--m->top]->v;
  goto *ops[*code++ - '0'];
done:
  return sum;
}

int main(int argc, char **argv) {
  vm = calloc(1, sizeof *vm);
  vm->stack = calloc(64, sizeof(Ref));
  sp_scanner_add(scan, 0);
  long n = 5 + argc;
  int right = around_loop(vm, cell(1), n) == 9;
  right &= around_const(vm, cell(2), n) == 10;
  right &= around_recursion(vm, cell(3), n) == 11;
  right &= around_indirect_recursion(vm, cell(4), n) == 12;
  push_many(vm, cell(5), n);
  right &= pop_and_push(vm, n) == 8 && pop_all(vm) == 40;
  return CHECK(right && interpret(vm, "000101112", cell(6)) == 24);
}
