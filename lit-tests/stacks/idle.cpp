// Minor collections skip idle fibers and coroutines, even those whose variables
// other code can reach, yet they miss nothing that such code stores.
//
// RUN: gcc -O2 -DCOPIER -x c -c %s -o %t.foreign.o
// RUN: seedpoint c++ -std=c++20 -O2 -I %inputs %s %t.foreign.o -o %t
// RUN: %t
// RUN: env SEEDPOINT_VERIFY=1 %t
// RUN: gcc -O2 -DCOPIER -DMANUAL $(seedpoint config --cflags) -x c -c %s -o %t.manual.o
// RUN: seedpoint c++ -std=c++20 -O0 -I %inputs %s %t.manual.o -o %t
// RUN: %t manual
#ifdef COPIER
#ifdef MANUAL
#include <seedpoint/gc.h>
#endif
void copy_word(void *to, const void *from) {
  *(long *)to = *(const long *)from;
}
#else
#include "Inputs/fiber.h"
#include "Inputs/task.h"
#include <seedpoint/gc.hpp>

extern "C" void copy_word(void *to, const void *from);

enum { Crowd = 100 };
static Ref *lent[2 * Crowd];
static long **borrowed[Crowd];
static long parked;

static void lends(Fiber *self) {
  Ref local = cell(0);
  lent[parked++] = &local;
  for (;;)
    yield(self, local->v);
}

static Task counts() {
  Ref local = cell(0);
  long *number = nullptr;
  borrowed[parked - Crowd] = &number;
  lent[parked++] = &local;
  for (;; local = cell(local->v + 1))
    co_await std::suspend_always();
}

static void settle() {
  for (int i = 0; i < 5; i++, busy(100))
    sp_collect(SP_MINOR);
}

NOINLINE static void assigns(Ref *to, Ref *from) { *to = *from; }
NOINLINE static void copies(Ref *to, Ref *from) {
  static volatile size_t bytes = sizeof(Ref);
  memcpy((void *)to, (void *)from, bytes);
}
NOINLINE static void exchanges(Ref *to, Ref *from) {
  __atomic_store_n(to, *from, __ATOMIC_RELEASE);
}
SP_NATIVE static void natively(Ref *to, Ref *from) {
  *(long *)to = *(long *)from;
}
NOINLINE static void byLibrary(Ref *to, Ref *from) { copy_word(to, from); }

// Neighbours wake each other, so each store has the whole crowd asleep.
static void storeBy(void (*store)(Ref *, Ref *)) {
  static long next = 1000;
  for (Ref *to : {lent[Crowd / 2], lent[Crowd + Crowd / 2]}) {
    settle();
    Ref young = cell(++next);
    store(to, &young);
    settle();
    EXPECT(*to == young && young->v == next);
  }
}

NOINLINE static void lendNumber(long **to) {
  seedpoint::Ptr<Cell> young = cell(7);
  *to = &young->v;
}

// A collection that read a variable would crash.
static void expectSkipped(Ref *variable, void (*body)()) {
  void *page = (void *)((uintptr_t)variable & -(uintptr_t)4096);
  mprotect(page, 4096, PROT_NONE);
  body();
  mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

int main(int count, char **) {
  Fiber *fibers[Crowd];
  Task tasks[Crowd];
  for (Fiber *&fiber : fibers)
    resume(fiber = fiber_new(lends, nullptr));
  for (Task &task : tasks)
    task = counts();

  for (auto store : {assigns, copies, exchanges, natively})
    storeBy(store);
  EXPECT(resume(fibers[Crowd / 2]) == 1007);
  tasks[0].handle.resume();
  settle();
  EXPECT((*lent[Crowd])->v == 1);

  if (count == 1 && !getenv("SEEDPOINT_VERIFY"))
    for (Ref *variable : {lent[Crowd / 2], lent[Crowd + Crowd / 2]})
      expectSkipped(variable, [] { sp_collect(SP_MINOR); });

  lendNumber(borrowed[3]);
  settle();
  EXPECT(**borrowed[3] == 7);

  storeBy(byLibrary);
  sp_stats stats;
  sp_stats_get(&stats);
  return CHECK(stats.objects_moved);
}
#endif
