// Binary trees: many short-lived trees beside one that lives throughout.
// The size is the kept tree's depth. Up to 4 << size nodes are live.
#include "tree.h"

__attribute__((noinline)) static long once(int depth) {
  return consume(make(depth));
}

int main(int argc, char **argv) {
  int max = (int)size_argument(argc, argv, 18);
  long sum = once(max + 1);
  Tree kept = make(max);
  for (int depth = 4; depth <= max; depth += 2)
    for (long i = 1L << (max - depth + 4); i; i--)
      sum += once(depth);
  printf("%ld\n", sum + consume(kept));
}
