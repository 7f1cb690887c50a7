// An interpreter pushes an operand, calls a helper that only computes, and pops. The helper's loop
// may collect, so the scanner sees the raised `top` and updates the operand.
// RUN: %run_case %t ok cc %s
#include "case.h"

struct VM {
  Ref *stack;
  int top;
};

SP_NATIVE static void scan(sp_tracer *tracer, void *context) {
  struct VM *vm = context;
  for (int i = 0; i < vm->top; i++)
    sp_trace_ref(tracer, &vm->stack[i]);
}

NOINLINE static long collatz_steps(long n) {
  long steps = 0;
  for (; n != 1; steps++)
    n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}

// It reads popped slots, so it must stay a leaf when calls are traced.
__attribute__((no_instrument_function)) NOINLINE static long
add(const Ref *operands) {
  return operands[0]->v + operands[1]->v;
}

NOINLINE long evaluate(struct VM *vm, long n) {
  Ref left = cell(30);
  vm->stack[vm->top++] = left;
  Ref right = cell(12);
  vm->stack[vm->top++] = right;
  long steps = collatz_steps(n);
  vm->top -= 2;
  return steps + add(vm->stack + vm->top);
}

int main(int argc, char **argv) {
  struct VM vm = {calloc(16, sizeof(Ref)), 0};
  sp_scanner_add(scan, &vm);
  long result = evaluate(&vm, 26 + argc);
  sp_scanner_remove(scan, &vm);
  return CHECK(result == 111 + 42);
}
