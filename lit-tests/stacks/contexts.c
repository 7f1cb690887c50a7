// Each context keeps its own floating-point state and signal mask, whether the
// runtime's swapcontext takes it up or the C library's setcontext does.
//
// RUN: env LEVELS=-O1 %try -lm
#include "Inputs/fiber.h"
#include <fenv.h>
#include <signal.h>

static volatile long double one = 1, three = 3;
static long double nearest;

static int is_blocked(void) {
  sigset_t now;
  pthread_sigmask(SIG_BLOCK, 0, &now);
  return sigismember(&now, SIGUSR1);
}

static void rounds_down(Fiber *self) {
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &blocked, 0);
  fesetround(FE_DOWNWARD);
  volatile long double lower = -one / three * three;
  for (Ref count = cell(0);; yield(self, ++count->v))
    EXPECT(fegetround() == FE_DOWNWARD && is_blocked() &&
           -one / three * three == lower && lower != nearest);
}

int main(void) {
  nearest = -one / three * three;
  Fiber *fiber = fiber_new(rounds_down, 0);
  for (long i = 1; i <= 3; i++, collect_both()) {
    EXPECT(resume(fiber) == i);
    EXPECT(fegetround() == FE_TONEAREST && !is_blocked() &&
           -one / three * three == nearest);
  }
  getcontext(&fiber->resumer);
  if (fiber->value == 3)
    setcontext(&fiber->context);
  return CHECK(fiber->value == 4 && fegetround() == FE_TONEAREST);
}
