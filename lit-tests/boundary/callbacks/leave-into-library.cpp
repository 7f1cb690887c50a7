// A callback leaves by a jump or an exception, and lands in the library, which
// then overwrites the callback's frames and waits. Others go on collecting.
//
// RUN: %try
#include "../Inputs/foreign.h"

#include <setjmp.h>

void protect(void (*body)(), const long *count);
void pass_through(void (*body)());
[[noreturn]] void fail();

#ifdef FOREIGN
static jmp_buf *recovery;

void fail() { longjmp(*recovery, 1); }

void pass_through(void (*body)()) {
  body();
  asm volatile("");
}

[[gnu::noinline]] static void scribble() {
  volatile char junk[16384];
  for (auto &byte : junk)
    byte = 0x55;
}

void protect(void (*body)(), const long *count) {
  jmp_buf here;
  recovery = &here;
  try {
    if (!setjmp(here))
      body();
  } catch (int) {
  }
  scribble();
  await_collections(count);
}
#else
#include "../Inputs/collector.h"

static long total;

template <void (*leave)()> static void deep() {
  Ref held = cell(1);
  total += held->v;
  pass_through(leave);
  total += held->v * 1000;
}

static void by_library() { fail(); }
static void by_exception() { throw 1; }

int main() {
  Ref kept = cell(7);
  start_collector();
  for (int i = 0; i < 10; i++) {
    protect(deep<by_library>, &collections);
    protect(deep<by_exception>, &collections);
    try {
      pass_through(deep<by_exception>);
    } catch (int) {
      kept->next = cell(i);
    }
  }
  stop_collector();
  return CHECK(total == 30 && kept->v + kept->next->v == 16);
}
#endif
