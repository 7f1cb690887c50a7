// AArch64 passes a small struct as integers. Once the recursion is a loop, they
// become references in its header, and the function must not poll before that.
// RUN: %run_case %t ok cc %s
#include "case.h"

struct Pair {
  Ref a, b;
};
long total;
static void add(Ref r) { total += r->v; }
void (*volatile visit)(Ref) = add;

NOINLINE long swap(struct Pair pair, long left) {
  visit(pair.b);
  if (!left)
    return pair.a->v;
  struct Pair next = {pair.b, cell(left)};
  return swap(next, left - 1);
}

int main(void) {
  struct Pair pair;
  pair.a = cell(10);
  pair.b = cell(20);
  return CHECK(swap(pair, 3) == 2 && total == 26);
}
