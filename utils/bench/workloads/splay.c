// A splay tree in the manner of Octane's: 8,000 keys, each with a payload tree
// of 32 leaves. Every step adds one key and drops another, so nearly all that
// is allocated outlives a nursery.
#include "workload.h"

enum { Keys = 8000, PayloadDepth = 5 };

typedef struct Payload SP_GC *Load;
struct Payload {
  Load left, right;
};
struct Leaf {
  int SP_GC *numbers;
  char SP_GC *text;
};
typedef struct Node SP_GC *Tree;
struct Node {
  Tree left, right;
  Load value;
  long key;
};

static Tree root, spare;

static Load payload(int depth, long key) {
  if (depth) {
    Load left = payload(depth - 1, key), right = payload(depth - 1, key + 1);
    Load p = SP_NEW(struct Payload);
    p->left = left, p->right = right;
    return p;
  }
  int SP_GC *numbers = NEW_NUMBERS(int, 10);
  for (int i = 0; i < 10; i++)
    numbers[i] = (int)(key & 0xffff) + i;
  char SP_GC *text = NEW_NUMBERS(char, 40);
  for (int i = 0; i < 8; i++)
    text[i] = (char)('a' + (key >> 4 * i & 15));
  struct Leaf SP_GC *leaf = SP_NEW(struct Leaf);
  leaf->numbers = numbers, leaf->text = text;
  return (Load)leaf;
}

static long sample(Load p, long path) {
  for (int i = 0; i < PayloadDepth; i++)
    p = path >> i & 1 ? p->left : p->right;
  struct Leaf SP_GC *leaf = (struct Leaf SP_GC *)p;
  return leaf->numbers[path % 10] + leaf->text[path % 8];
}

// Top-down: brings the key, or a neighbour of it, to the root.
static void splay(long key) {
  Tree left = spare, right = spare, t = root;
  spare->left = spare->right = 0;
  while (key != t->key) {
    if (key < t->key) {
      if (t->left && key < t->left->key) {
        Tree up = t->left;
        t->left = up->right, up->right = t, t = up;
      }
      if (!t->left)
        break;
      right->left = t, right = t, t = t->left;
    } else {
      if (t->right && key > t->right->key) {
        Tree up = t->right;
        t->right = up->left, up->left = t, t = up;
      }
      if (!t->right)
        break;
      left->right = t, left = t, t = t->right;
    }
  }
  left->right = t->left, right->left = t->right;
  t->left = spare->right, t->right = spare->left;
  root = t;
}

// The key must be new. It ends at the root.
static void insert(long key) {
  Load value = payload(PayloadDepth, key);
  Tree n = SP_NEW(struct Node);
  n->key = key, n->value = value;
  if (root) {
    splay(key);
    if (key > root->key)
      n->left = root, n->right = root->right, root->right = 0;
    else
      n->right = root, n->left = root->left, root->left = 0;
  }
  root = n;
}

static Tree take(long key) {
  splay(key);
  Tree gone = root;
  root = gone->left ? gone->left : gone->right;
  if (gone->left) {
    splay(key);
    root->right = gone->right;
  }
  return gone;
}

// The generator's period is 2^31, so no key repeats.
int main(int argc, char **argv) {
  long steps = size_argument(argc, argv, 300000), x = 1, sum = 0;
  spare = SP_NEW(struct Node);
  for (int i = 0; i < Keys; i++)
    insert(x = next_random(x));
  for (long i = 0; i < steps; i++) {
    insert(x = next_random(x));
    // Drop the key below the new one. If there is none, drop the greatest.
    Tree below = root->left ? root->left : root;
    while (below->right)
      below = below->right;
    sum = (sum * 31 + sample(take(below->key)->value, x >> 8)) & 0xffffffffff;
  }
  printf("%ld\n", sum);
}
