#include "threads/Latecomers.h"

namespace seedpoint {
namespace {

constexpr long Second = 1'000'000, BriefWait = 40'000, LongWait = 3 * Second;

/// The handler that a stop last gave up on. ThreadLock guards them.
Interruption GivenUpOn;
long TimesGivenUp = 0;

Interruption findInterruption() {
  Interruption Found;
  forEachThread([&](Thread &T) {
    if (!T.Stopped && !Found.lasts())
      Found = Interruption(T);
  });
  return Found;
}

long waitOf(Patience Limit) {
  return Limit == Patience::Long ? LongWait : BriefWait;
}

void tellOfGivingUp(const Thread &InHandler, Patience Limit) {
  if (Limit == Patience::Long)
    print("warning: sp_collect did not collect, since thread t%u has been in a "
          "signal handler for %ld seconds",
          InHandler.Number, LongWait / Second);
}

void giveUpOn(const Interruption &Handler, Patience Limit) {
  tellOfGivingUp(Handler.thread(), Limit);
  if (!GivenUpOn.lasts())
    TimesGivenUp = 0;
  if (++TimesGivenUp == Second / BriefWait)
    print("warning: thread t%u is waiting in a signal handler, so nothing is "
          "collected and the heap grows; a handler that only sets a flag "
          "avoids this",
          Handler.thread().Number);
  GivenUpOn = Handler;
}

void nameLatecomers() {
  forEachThread([](Thread &T) {
    if (!T.Stopped)
      print("warning: a collection has waited %ld seconds for thread t%u (tid "
            "%d), which is in hand-managed code, an inhibit region or a signal "
            "handler; hand-managed code must wait inside sp_blocking",
            LongWait / Second, T.Number, T.SystemId);
  });
}

} // namespace

bool LatecomerWatch::givesUpAtOnce() const {
  return Limit == Patience::None && GivenUpOn.lasts();
}

bool LatecomerWatch::givesUpForHandlerInTurn(long Microseconds) {
  if (Limit == Patience::Endless || Microseconds - LookedAt < waitOf(Limit))
    return false;
  LookedAt = Microseconds;
  const Thread *Found = nullptr;
  forEachThread([&](Thread &T) {
    if (!Found && wantsTurnInHandler(T))
      Found = &T;
  });
  if (Found)
    tellOfGivingUp(*Found, Limit);
  return Found;
}

bool LatecomerWatch::givesUp(long Microseconds) {
  if (givesUpForHandlerInTurn(Microseconds))
    return true;
  if (!Handler.lasts()) {
    Handler = findInterruption();
    HandlerSeenAt = Microseconds;
  } else if (Limit != Patience::Endless &&
             Microseconds - HandlerSeenAt >= waitOf(Limit)) {
    giveUpOn(Handler, Limit);
    return true;
  }
  if (!Warned && Microseconds >= LongWait) {
    nameLatecomers();
    Warned = true;
  }
  return false;
}

} // namespace seedpoint
