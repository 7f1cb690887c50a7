// A persistent red-black tree: every insertion copies a path, and most of it
// dies young. The size counts trees. Up to 10,000 nodes are live.
#include "workload.h"

typedef struct Node SP_GC *Tree;
struct Node {
  long red;
  Tree left;
  long key;
  Tree right;
};

static inline Tree node(long red, Tree left, long key, Tree right) {
  Tree t = SP_NEW(struct Node);
  t->red = red, t->left = left, t->key = key, t->right = right;
  return t;
}

static inline int is_red(Tree t) { return t && t->red; }

static inline Tree rotate(Tree a, long x, Tree b, long y, Tree c, long z,
                          Tree d) {
  Tree left = node(0, a, x, b), right = node(0, c, z, d);
  return node(1, left, y, right);
}

static inline Tree replacing(Tree child, Tree grandchild, Tree rotated) {
  RELEASE(child);
  RELEASE(grandchild);
  return rotated;
}

static Tree insert(Tree t, long key) {
  if (!t)
    return node(1, 0, key, 0);
  long red = t->red, here = t->key;
  Tree left = t->left, right = t->right;
  if (key == here)
    return t;
  RELEASE(t);
  if (key < here) {
    left = insert(left, key);
    Tree a = left->left, b = left->right;
    if (!red && left->red && is_red(a))
      return replacing(
          left, a,
          rotate(a->left, a->key, a->right, left->key, b, here, right));
    if (!red && left->red && is_red(b))
      return replacing(
          left, b,
          rotate(a, left->key, b->left, b->key, b->right, here, right));
  } else {
    right = insert(right, key);
    Tree a = right->left, b = right->right;
    if (!red && right->red && is_red(a))
      return replacing(
          right, a,
          rotate(left, here, a->left, a->key, a->right, right->key, b));
    if (!red && right->red && is_red(b))
      return replacing(
          right, b,
          rotate(left, here, a, right->key, b->left, b->key, b->right));
  }
  return node(red, left, here, right);
}

// This is the tree's last use.
static long fold(Tree t, long depth) {
  if (!t)
    return 0;
  long sum =
      t->key * depth + fold(t->left, depth + 1) + fold(t->right, depth + 1);
  RELEASE(t);
  return sum;
}

int main(int argc, char **argv) {
  long x = 1, sum = 0;
  for (long round = size_argument(argc, argv, 250); round; round--) {
    Tree t = 0;
    for (int i = 0; i < 10000; i++) {
      x = next_random(x);
      t = insert(t, x >> 11);
      if (t->red) {
        Tree root = t;
        t = node(0, t->left, t->key, t->right);
        RELEASE(root);
      }
    }
    sum = add_to_checksum(sum, fold(t, 1));
  }
  printf("%ld\n", sum);
}
