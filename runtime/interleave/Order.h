// Which thread runs next. Order.cpp gives the rules.
#ifndef SEEDPOINT_INTERLEAVE_ORDER_H
#define SEEDPOINT_INTERLEAVE_ORDER_H

#include "interleave/Turns.h"

namespace seedpoint::interleave {

/// A place where the turn may change hands.
struct Point {
  /// Zero in the runtime's own waits, where only the fixed order applies.
  uint64_t Step = 0;
  /// What the thread synchronises on. Null at a safepoint.
  const void *Object = nullptr;
  bool Blocked = false;
  bool Yields = false;
};

/// Call when a thread gets the turn.
void beginSlice(Participant &Me);

/// How many safepoints from now the thread must next ask wantsSwitch.
uint64_t stepsUntilDue(const Participant &Me);

/// For a thread that could go on. False if chooseNext would surely give null.
bool wantsSwitch(const Participant &Me, const Point &Here);

/// Another thread that can run, or null to stay. The caller holds a TurnsLock.
Participant *chooseNext(Participant &Me, const Point &Here);

/// Adds a switch to the run's totals and its fingerprint.
void countSwitch(const Participant &From, const Participant &To);

} // namespace seedpoint::interleave

#endif
