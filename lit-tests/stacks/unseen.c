// A switch that the runtime is not told of either works or stops the program.
//
// REQUIRES: x86_64
// RUN: seedpoint cc -O2 -g -I %inputs %s -o %t
// RUN: gcc -O2 -DMANUAL $(seedpoint config --cflags) -c %s -o %t.o
// RUN: seedpoint cc -O0 -g -DBY_HAND -I %inputs %s %t.o -o %t.manual
// RUN: not seedpoint cc -I %inputs -DREFUSE -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REFUSED
//
// Its arguments say how the fiber is entered and left, and where its stack is.
// RUN: %t inline inline added | grep ok
// RUN: %stress %t inline inline added | grep ok
// DEFINE: %{fails} = sh -c '! "$0" "$@" 2>"$0.log" && FileCheck %s <"$0.log"'
// RUN: %{fails} %t inline inline bare
// RUN: %{fails} %t native native added
// RUN: %{fails} %t native native bare
// RUN: %{fails} %t native native local
// RUN: %{fails} %t native foreign bare
// RUN: %{fails} %t native inline added
// RUN: %{fails} %t told native added
// RUN: %{fails} %t foreign native bare
// RUN: %{fails} %t told hidden added
// RUN: %{fails} %t foreign hidden bare
// RUN: %t told jump added | grep ok
// RUN: %{fails} %t.manual native native added
// RUN: %{fails} %t.manual native native bare
// RUN: %{fails} %t.manual told native added
// RUN: %{fails} %t.manual foreign native bare
// RUN: %{fails} %t.manual passing passing bare
// CHECK: error: {{.*(sp_stack_switch|sp_stack_add)}}
#ifdef MANUAL
#include <seedpoint/gc.h>
void switch_stacks(void **from, void *to);
void by_native(void **from, void *to) { switch_stacks(from, to); }

void by_passing(void **from, void *to, sp_ref value) {
  sp_handle parked = sp_handle_new(value);
  switch_stacks(from, to);
  sp_handle_free(parked);
}
#else
#include "Inputs/fiber.h"
#include "Inputs/switch.h"
#include <setjmp.h>

// It keeps clear of the red zone, and leaves a stack as switch_stacks does.
#define SWITCH(from, to)                                                       \
  __asm__ volatile(                                                            \
      "lea -128(%%rsp), %%rsp; lea 1f(%%rip), %%rax; push %%rax\n"             \
      "push %%rbp; push %%rbx; push %%r12; push %%r13\n"                       \
      "push %%r14; push %%r15\n"                                               \
      "mov %%rsp, (%0)\n\tmovq\t%1, %%rsp # the switch\n"                      \
      "pop %%r15; pop %%r14; pop %%r13; pop %%r12; pop %%rbx\n"                \
      "pop %%rbp; ret\n1: lea 128(%%rsp), %%rsp"                               \
      : "+D"(from), "+S"(to)                                                   \
      :                                                                        \
      : "rax", "rcx", "rdx", "r8", "r9", "r10", "r11", "memory")

static inline void by_inline(void **from, void *to) { SWITCH(from, to); }

#ifdef BY_HAND
void by_native(void **from, void *to);
void by_passing(void **from, void *to, sp_ref value);
#else
#define by_passing(from, to, value) abort()
SP_NATIVE static void by_native(void **from, void *to) {
  switch_stacks(from, to);
}
#endif

#ifdef REFUSE
// REFUSED-NOT: error: {{.*}}'aligns'
long aligns(Ref held) {
  __asm__ volatile("lea -128(%rsp), %rsp; mov %rsp, %rax; add $128, %rsp");
  return held->v;
}

// REFUSED: error: inline assembly changes stacks {{.*}}'keeps'
// REFUSED: sp_stack_switch
long keeps(Ref held, void **from, void *to) {
  SWITCH(from, to);
  return held->v;
}

// REFUSED: error: 'hands_over' changes stacks and takes or returns a reference
__asm__("hands_over:\n" SWITCH_CODE);
Ref hands_over(void **from, void *to, Ref value);
long hands(void **from, void *to) { return hands_over(from, to, cell(1))->v; }
#endif

static void *scheduler, *own;
static const char *leaving;
static long last;

static jmp_buf finished;

SP_NATIVE static void to_fiber(void *unused) {
  if (!_setjmp(finished))
    switch_stacks(&scheduler, own);
}

// The compiler cannot tell that this is assembly.
static void (*volatile hidden)(void **, void *, Ref) = (void *)switch_stacks;

static void transfer(const char *way, void **from, void *to) {
  if (!strcmp(way, "inline"))
    by_inline(from, to);
  else if (!strcmp(way, "native"))
    by_native(from, to);
  else if (!strcmp(way, "passing"))
    by_passing(from, to, 0);
  else if (!strcmp(way, "hidden"))
    hidden(from, to, 0);
  else if (!strcmp(way, "jump"))
    _longjmp(finished, 1);
  else if (!strcmp(way, "foreign"))
    switch_stacks(from, to);
  else
    sp_stack_switch(to_fiber, 0);
}

static void counts(void) {
  for (Ref count = cell(0);; transfer(leaving, &own, scheduler))
    last = ++count->v;
}

int main(int count, char **words) {
  _Alignas(16) char local[STACK];
  char *memory = strcmp(words[3], "local") ? malloc(STACK) : local;
  if (!strcmp(words[3], "added"))
    sp_stack_add(memory, STACK, 0);
  own = prepare_stack(memory + STACK, counts);
  leaving = words[2];
  Ref sum = cell(0);
  for (int i = 0; i < 3; i++, collect_both(), busy(100)) {
    transfer(words[1], &scheduler, own);
    sum->v += last;
    // A fiber may end by a jump.
    if (!strcmp(leaving, "jump"))
      return CHECK(sum->v == 1);
  }
  return CHECK(sum->v == 6);
}
#endif
