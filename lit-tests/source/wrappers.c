// Memory from a wrapper of malloc is followed, and a scanner excuses only the
// memory that it can reach.
// RUN: seedpoint cc %verify %s
// RUN: seedpoint cc -DSCANS %verify %s
#include "case.h"

static void *reallocate(void *old, size_t size) {
  void *grown = realloc(old, size);
  if (!grown)
    abort();
  return grown;
}
#define GROW_ARRAY(T, array, count) ((T *)reallocate(array, sizeof(T) * count))

static struct {
  Ref *stack, *top, *constants;
} vm;
static Ref *forgotten;

void start(Ref object) {
  vm.stack = GROW_ARRAY(Ref, vm.stack, 64);
  vm.top = vm.stack;
  vm.constants = GROW_ARRAY(Ref, vm.constants, 8);
  vm.constants[0] = object; // expected-error {{memory from malloc}}
  forgotten = malloc(sizeof(Ref));
  *forgotten = object; // expected-error {{memory from malloc}}
}

void reverse(Ref SP_GC *items) {
  sp_inhibit_begin();
  Ref *saved = GROW_ARRAY(Ref, 0, 1);
  *saved = items[0], items[0] = items[1], items[1] = *saved;
  free(saved);
  sp_inhibit_end();
}

#ifdef SCANS
void push(Ref object) { *vm.top++ = object; }

static void report(sp_tracer *tracer, Ref *slot) { sp_trace_ref(tracer, slot); }
static void scan(sp_tracer *tracer, void *context) {
  for (Ref *slot = vm.stack; slot < vm.top; slot++)
    report(tracer, slot);
}

static void *allocate_roots(size_t count) {
  void *slots = calloc(count, sizeof(Ref));
  sp_root_add(slots, count);
  return slots;
}
static void protect(void *slots) { sp_root_add(slots, 1); }

void registered(Ref object) {
  sp_scanner_add(scan, 0);
  Ref *grown = GROW_ARRAY(Ref, 0, 128);
  grown[0] = object;
  vm.stack = grown;
  Ref *added = allocate_roots(1), *handed = GROW_ARRAY(Ref, 0, 1);
  protect(handed);
  *added = object;
  *handed = object;
  Ref *context = malloc(sizeof(Ref));
  *context = object;
  sp_scanner_add(scan, context);
}
#else
void push(Ref object) {
  *vm.top++ = object; // expected-error {{memory from malloc}}
}
#endif
