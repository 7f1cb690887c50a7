// Fibers on ucontext, each of which yields to whoever resumed it.
#pragma once
#include "case.h"
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK = 128 << 10 };

typedef struct Fiber {
  ucontext_t context, resumer;
  void (*body)(struct Fiber *);
  char *memory;
  size_t size;
  sp_stack *stack;
  int finished;
  long value;
} Fiber;

static void fiber_main(unsigned high, unsigned low) {
  Fiber *self = (Fiber *)((uintptr_t)high << 32 | low);
  self->body(self);
  self->finished = 1;
}

NOINLINE static void fiber_restart(Fiber *self, void (*body)(Fiber *)) {
  self->body = body;
  self->finished = 0;
  getcontext(&self->context);
  self->context.uc_stack.ss_sp = self->memory;
  self->context.uc_stack.ss_size = self->size;
  self->context.uc_link = &self->resumer;
  makecontext(&self->context, (void (*)(void))fiber_main, 2,
              (unsigned)((uintptr_t)self >> 32), (unsigned)(uintptr_t)self);
}

// Its stack is not added.
static Fiber *fiber_bare(void (*body)(Fiber *)) {
  Fiber *self = (Fiber *)calloc(1, sizeof(Fiber));
  self->memory = (char *)mmap(0, STACK, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  self->size = STACK;
  fiber_restart(self, body);
  return self;
}

static Fiber *fiber_new(void (*body)(Fiber *), sp_ref owner) {
  Fiber *self = fiber_bare(body);
  self->stack = sp_stack_add(self->memory, STACK, owner);
  return self;
}

// A collection that read the stack after this would crash.
static void fiber_free(Fiber *self) {
  sp_stack_remove(self->stack);
  munmap(self->memory, STACK);
  free(self);
}

static long resume(Fiber *self) {
  swapcontext(&self->resumer, &self->context);
  return self->value;
}

static void yield(Fiber *self, long value) {
  self->value = value;
  swapcontext(&self->context, &self->resumer);
}

static void collect_both(void) {
  sp_collect(SP_MINOR);
  sp_collect(SP_FULL);
}

#define EXPECT(condition)                                                      \
  ((condition)                                                                 \
       ? (void)0                                                               \
       : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()))
