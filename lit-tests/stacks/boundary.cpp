// Whatever may cross the boundary on a thread's stack may do so on a fiber's,
// with switches in the middle.
//
// RUN: %try
#ifdef FOREIGN
#include <pthread.h>
#include <ucontext.h>
#include <unistd.h>

extern "C" long callTwice(long (*callback)(void *), void *argument) {
  return callback(argument) + callback(argument);
}

// It switches with no word to anyone.
extern "C" void swapUnseen(ucontext_t *from, ucontext_t *to) {
  swapcontext(from, to);
}

// A thread that the runtime has never seen resumes a fiber.
extern "C" void resumeOnNewThread(ucontext_t *from, ucontext_t *to) {
  ucontext_t *both[] = {from, to};
  pthread_t thread;
  pthread_create(
      &thread, nullptr,
      [](void *pair) -> void * {
        swapcontext(((ucontext_t **)pair)[0], ((ucontext_t **)pair)[1]);
        return nullptr;
      },
      both);
  pthread_join(thread, nullptr);
}
#else
#include "Inputs/fiber.h"
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" long callTwice(long (*callback)(void *), void *argument);
extern "C" void swapUnseen(ucontext_t *from, ucontext_t *to);
extern "C" void resumeOnNewThread(ucontext_t *from, ucontext_t *to);

static long finish(void (*body)(Fiber *)) {
  Fiber *fiber = fiber_new(body, nullptr);
  Ref held = cell(1);
  while (resume(fiber), !fiber->finished)
    collect_both();
  long result = fiber->value;
  fiber_free(fiber);
  return result * held->v;
}

static long yieldInCallback(void *self) {
  Ref mine = cell(4);
  yield((Fiber *)self, 0);
  return mine->v;
}

static void callbacks(Fiber *self) {
  Ref held = cell(10);
  long result = callTwice(yieldInCallback, self);
  self->value = result + held->v;
}

static void exceptions(Fiber *self) {
  Ref held = cell(20);
  try {
    callTwice([](void *self) -> long { throw yieldInCallback(self); }, self);
  } catch (long thrown) {
    collect_both();
    held->v += thrown;
  }
  yield(self, 0);
  self->value = held->v;
}

static jmp_buf landing;

static long yieldAndJump(void *self) {
  _longjmp(landing, (int)yieldInCallback(self));
}

static void jumps(Fiber *self) {
  Ref held = cell(30);
  if (!_setjmp(landing))
    callTwice(yieldAndJump, self);
  yield(self, 0);
  self->value = held->v;
}

// An error abandons the fiber, for a handler on the thread's own stack.
static void jumpToAnotherStack() {
  Fiber *fiber = fiber_new([](Fiber *self) { yieldAndJump(self); }, nullptr);
  Ref held = cell(40);
  if (!_setjmp(landing))
    for (;; collect_both())
      resume(fiber);
  collect_both();
  fiber_free(fiber);
  EXPECT(held->v == 40);
}

NOINLINE static void fillLater(Fiber *self, long *raw) {
  for (int i = 0; i < 3; i++)
    yield(self, 0);
  *raw = 50;
}

static void rawAddress(Fiber *self) {
  Ref buffer = cell(0);
  fillLater(self, (long *)sp_raw(&buffer->v));
  self->value = buffer->v;
}

static Fiber *interrupted;
static long handled;

static void onSignal(int) {
  Ref mine = cell(30);
  collect_both();
  if (interrupted)
    yield(interrupted, 0);
  handled += mine->v;
}

// The first handler runs on a signal stack, and the second yields.
static void signals(Fiber *self) {
  static char memory[1 << 17];
  stack_t alternate = {memory, 0, sizeof memory};
  sigaltstack(&alternate, nullptr);
  struct sigaction action = {};
  action.sa_handler = onSignal;
  Ref held = cell(0);
  for (int flags : (int[]){SA_ONSTACK, 0}) {
    action.sa_flags = flags;
    interrupted = flags ? nullptr : self;
    sigaction(SIGUSR1, &action, nullptr);
    raise(SIGUSR1);
  }
  self->value = held->v + handled;
}

static void countUnseen(Fiber *self) {
  for (Ref count = cell(0);; collect_both()) {
    self->value = ++count->v;
    swapUnseen(&self->context, &self->resumer);
  }
}

static void count(Fiber *self) {
  for (Ref count = cell(0);; collect_both())
    yield(self, ++count->v);
}

static void switchedByForeignCode() {
  Fiber *unseen = fiber_new(countUnseen, nullptr);
  Fiber *moved = fiber_new(count, nullptr);
  Ref sum = cell(0);
  for (int i = 0; i < 3; i++, collect_both()) {
    swapUnseen(&unseen->resumer, &unseen->context);
    resumeOnNewThread(&moved->resumer, &moved->context);
    sum->v += unseen->value + moved->value;
  }
  EXPECT(sum->v == 12);
  // The child of a fork has the fibers too.
  if (!fork())
    _exit(resume(moved) != 4);
  int status = 1;
  wait(&status);
  EXPECT(status == 0);
  fiber_free(unseen);
  fiber_free(moved);
}

static void *exitOnFiber(void *fiber) {
  Ref held = cell(0);
  resume((Fiber *)fiber);
  return (void *)held->v;
}

static void threadEndsOnFiber() {
  Fiber *fiber = fiber_new([](Fiber *) { pthread_exit(nullptr); }, nullptr);
  pthread_t thread;
  pthread_create(&thread, nullptr, exitOnFiber, fiber);
  pthread_join(thread, nullptr);
  fiber_free(fiber);
  collect_both();
}

int main() {
  EXPECT(finish(callbacks) == 18);
  EXPECT(finish(exceptions) == 24);
  EXPECT(finish(jumps) == 30);
  jumpToAnotherStack();
  EXPECT(finish(rawAddress) == 50);
  EXPECT(finish(signals) == 60);
  switchedByForeignCode();
  threadEndsOnFiber();
  return CHECK(1);
}
#endif
