// Where Contexts.S finds the parts of a ucontext_t.
#ifndef SEEDPOINT_ARCH_X86_64_CONTEXTS_H
#define SEEDPOINT_ARCH_X86_64_CONTEXTS_H

#define CONTEXT_REGISTERS 0x28
#define CONTEXT_FLOATS_POINTER 0xe0
#define CONTEXT_MASK 0x128
#define CONTEXT_FLOATS 0x1a8

#ifndef __ASSEMBLER__
#include <stddef.h>
#include <ucontext.h>

static_assert(CONTEXT_REGISTERS == offsetof(ucontext_t, uc_mcontext.gregs));
static_assert(CONTEXT_FLOATS_POINTER ==
              offsetof(ucontext_t, uc_mcontext.fpregs));
static_assert(CONTEXT_MASK == offsetof(ucontext_t, uc_sigmask));
static_assert(CONTEXT_FLOATS == offsetof(ucontext_t, __fpregs_mem));

extern "C" {
#pragma GCC visibility push(hidden)
int seedpointSwapContext(ucontext_t *From, const ucontext_t *To);
/// What sp_swapcontext calls. Atomic.
extern int (*SeedpointContextSwapper)(ucontext_t *, const ucontext_t *);
#pragma GCC visibility pop
}
#endif

#endif
