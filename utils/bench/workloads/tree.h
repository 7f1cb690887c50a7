// Complete binary trees.
#ifndef SEEDPOINT_BENCH_TREE_H
#define SEEDPOINT_BENCH_TREE_H

#include "workload.h"

typedef struct Node SP_GC *Tree;
struct Node {
  Tree left, right;
};

static Tree make(int depth) {
  Tree left = 0, right = 0;
  if (depth) {
    left = make(depth - 1);
    right = make(depth - 1);
  }
  Tree t = SP_NEW(struct Node);
  t->left = left, t->right = right;
  return t;
}

// Counts the nodes. This is the tree's last use.
static long consume(Tree t) {
  long nodes = t->left ? 1 + consume(t->left) + consume(t->right) : 1;
  RELEASE(t);
  return nodes;
}

#endif
