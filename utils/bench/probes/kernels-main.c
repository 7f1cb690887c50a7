// `kernels NAME` prints a checksum, and the CPU time of that kernel alone.
// With no argument it lists the names.
#include "clock.h"
#include "kernels.h"

#include <string.h>

enum { Length = 4096, Side = 64 };

long SP_GC *numbers;
double SP_GC *matrices;
Ref SP_GC *nodes;
Ref root;
long length = Length, side = Side;

static void prepare(void) {
  numbers = SP_NEW_ARRAY(long, Length);
  matrices = SP_NEW_ARRAY(double, 3 * Side * Side);
  nodes = SP_NEW_ARRAY(Ref, Length);
  for (long i = 0, x = 1; i < Length; i++) {
    numbers[i] = x = next_random(x);
    matrices[i] = matrices[Length + i] = (double)(x % 7);
    Ref node = SP_NEW(struct Node);
    node->key = x;
    nodes[i] = node;
    if (!i) {
      root = node;
      continue;
    }
    nodes[i - 1]->next = node;
    Ref SP_GC *link = x < root->key ? &root->left : &root->right;
    while (*link)
      link = x < (*link)->key ? &(*link)->left : &(*link)->right;
    *link = node;
  }
}

int main(int argc, char **argv) {
  prepare();
  sp_collect(SP_FULL);
  for (size_t k = 0; kernels[k].name; k++) {
    if (argc < 2) {
      puts(kernels[k].name);
    } else if (!strcmp(argv[1], kernels[k].name)) {
      long start = nanoseconds(CLOCK_THREAD_CPUTIME_ID), sum = 0;
      for (long round = 1; round <= kernels[k].rounds; round++)
        sum = add_to_checksum(sum, kernels[k].run(round));
      fprintf(stderr, "kernel_ns=%ld\n",
              nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start);
      printf("%ld\n", sum);
    }
  }
}
