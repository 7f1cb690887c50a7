// The other file of every batch. `BATCH N` prints the checksum of program N.
#include "support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

u64 checksum;
unsigned fuel;
Ref anchor;
struct Node static_node;
jmp_buf *handler;

static u64 number_of(Ref node) { return node ? node->n : 7; }

void see(Ref node) {
  mix(number_of(node));
  if (node)
    mix(node->small + number_of(node->next) + 3 * number_of(node->pair.a) +
        5 * number_of(node->pair.b) + 7 * number_of(node->kids[0]) +
        11 * number_of(node->kids[1]));
}

Ref fresh_apart(u64 n, Ref next) { return fresh(n, next); }
Ref same_apart(Ref node) { return fresh(0, node)->next; }
u64 opaque(u64 n) { return n; }

// Takes `count` pairs of a u64 and a double.
u64 total(int count, ...) {
  va_list arguments;
  va_start(arguments, count);
  Ref sum = fresh(0, 0);
  while (count--) {
    u64 whole = va_arg(arguments, u64);
    sum = fresh(sum->n + whole + (u64)va_arg(arguments, double), sum);
  }
  va_end(arguments);
  return sum->n;
}

static int compare(const void *a, const void *b) {
  Ref left = fresh_apart(*(const u64 *)a, 0);
  Ref right = fresh_apart(*(const u64 *)b, 0);
  return (left->n > right->n) - (left->n < right->n);
}

u64 sort_by_callback(u64 n) {
  u64 keys[] = {n % 7, n % 5, n % 3};
  qsort(keys, 3, sizeof *keys, compare);
  return keys[1];
}

SP_NATIVE Ref call_from_native(Ref (*callback)(u64, Ref), Ref held) {
  sp_handle handle = sp_handle_new(held);
  Ref made = callback(held->n, held);
  held = (Ref)sp_handle_get(handle);
  sp_handle_free(handle);
  made->pair.a = held;
  sp_remember(made);
  return made;
}

u64 allocate_from(u64 n) { return same_apart(fresh(n % 11, 0))->n; }
u64 steps_declared(u64 n) { return steps(n); }

// Fills a tiny nursery, so that allocation itself collects.
void churn(u64 n) {
  for (u64 i = 0; i < 3; i++)
    mix(sp_length(SP_NEW_ARRAY(u64, 200 + n % 50)));
}

struct Stack *stack;

#ifdef REFERENCE
Variant new_variant(void) { return SP_NEW(struct Choice); }
#else
SP_NATIVE static void scan(sp_tracer *tracer, void *context) {
  for (int i = 0; i < stack->top; i++)
    sp_trace_ref(tracer, &stack->slots[i]);
  if (stack->full)
    sp_trace_ref(tracer, &stack->entry);
}

SP_NATIVE static void trace(void *object, size_t length, sp_tracer *tracer) {
  struct Choice *choice = object;
  if (choice->tag == 1)
    sp_trace_ref(tracer, &choice->word);
}

Variant new_variant(void) {
  static const sp_type type = {.abi = SP_ABI_VERSION,
                               .name = "Choice",
                               .head = {sizeof(struct Choice)},
                               .trace = trace};
  return sp_alloc(&type, 0);
}
#endif

int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  stack = calloc(1, sizeof *stack);
  stack->slots = calloc(64, sizeof(Ref));
  sp_scanner_add(scan, 0);
  programs[atoi(argv[1])]();
  // However little the program does, a young object is live at a safepoint.
  see(same_apart(fresh(1, anchor)));
  printf("%lu\n", checksum);
}
