// Merges the leaves of search trees, each walked by a fiber of its own.
#include "subject.h"

#include <ucontext.h>

enum { Fibers = 3, Keys = 25, StackBytes = 1 << 17 };

typedef struct Node SP_GC *Tree;
struct Node {
  Tree left, right;
  long key;
};
typedef struct Item SP_GC *Result;
struct Item {
  Result next;
  Tree from;
};
struct Generator {
  Tree tree;
  Result yielded;
  ucontext_t *context;
};

static ucontext_t scheduler, contexts[Fibers];
static struct Generator SP_GC *current;

static Tree insert(Tree at, long key) {
  if (!at) {
    at = SP_NEW(struct Node);
    at->key = key;
  } else if (key < at->key) {
    at->left = insert(at->left, key);
  } else {
    at->right = insert(at->right, key);
  }
  return at;
}

static void walk(struct Generator SP_GC *self, Tree at) {
  if (!at)
    return;
  walk(self, at->left);
  Result item = SP_NEW(struct Item);
  item->from = at;
  self->yielded = item;
  swapcontext(self->context, &scheduler);
  walk(self, at->right);
}

static void start(void) {
  struct Generator SP_GC *self = current;
  walk(self, self->tree);
  self->yielded = 0;
  swapcontext(self->context, &scheduler);
}

static void resume(struct Generator SP_GC *generator) {
  current = generator;
  swapcontext(&scheduler, generator->context);
}

int main(void) {
  struct Generator SP_GC *all[Fibers];
  unsigned state = 5;
  for (int i = 0; i < Fibers; i++) {
    all[i] = SP_NEW(struct Generator);
    for (int k = 0; k < Keys; k++)
      all[i]->tree = insert(all[i]->tree, below(&state, 1000));
    ucontext_t *context = all[i]->context = &contexts[i];
    getcontext(context);
    context->uc_stack.ss_sp = malloc(context->uc_stack.ss_size = StackBytes);
    sp_stack_add(context->uc_stack.ss_sp, StackBytes, 0);
    makecontext(context, start, 0);
    resume(all[i]);
  }
  Result first = SP_NEW(struct Item), last = first;
  for (int n = 0; n < Fibers * Keys; n++) {
    struct Generator SP_GC *least = 0;
    for (int i = 0; i < Fibers; i++)
      if (all[i]->yielded &&
          (!least || all[i]->yielded->from->key < least->yielded->from->key))
        least = all[i];
    last = last->next = least->yielded;
    resume(least);
  }
  for (Result item = first->next; item; item = item->next)
    printf("%ld\n", item->from->key);
}
