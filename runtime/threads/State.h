// The states of a thread, and the changes between them.
//
//   Detached ---> Foreign <--> Running <--> InRuntime
//                              ^  ^  ^
//               Blocking <-----+  |  +----> Parked <--> Collecting
//                                 +-------> Detached
//
// Only the thread itself changes its state, unless it has ended. A collection
// runs while every other thread is Detached, Foreign, Blocking or Parked.
#ifndef SEEDPOINT_THREADS_STATE_H
#define SEEDPOINT_THREADS_STATE_H

#include <stdint.h>

namespace seedpoint {

enum class State : uint8_t {
  /// In instrumented or hand-managed code, which may touch the heap. It stops
  /// at its next safepoint.
  Running,
  /// In code that knows nothing of the heap.
  Foreign,
  /// The same, by the program's own word: under sp_blocking. Hand-managed code
  /// stays outside too.
  Blocking,
  /// At a safepoint, waiting for a collection to end or for its turn.
  Parked,
  /// In the runtime, where it may hold a lock. Signal handlers wait.
  InRuntime,
  /// It has the turn, and may be stopping the world or collecting.
  Collecting,
  /// The record belongs to no thread.
  Detached
};

constexpr bool isLegalChange(State From, State To) {
  switch (From) {
  case State::Running:
    return To != State::Running && To != State::Collecting;
  case State::Parked:
    return To == State::Running || To == State::Collecting;
  case State::Collecting:
    return To == State::Parked;
  case State::Detached:
    return To == State::Foreign;
  case State::Foreign:
  case State::Blocking:
  case State::InRuntime:
    return To == State::Running;
  }
  return false;
}

constexpr bool isOutside(State S) {
  return S == State::Foreign || S == State::Blocking;
}

constexpr const char *nameOf(State S) {
  constexpr const char *Names[] = {"running", "in foreign code", "blocking",
                                   "parked",  "in the runtime",  "collecting",
                                   "detached"};
  return Names[unsigned(S)];
}

/// A state, and in the same word where the thread's frames begin: a Transition
/// if it is outside, or a Frame if it is Parked or Collecting. The address is
/// null if the thread has no frames that matter.
class StateWord {
public:
  constexpr StateWord(State S) : Bits(uintptr_t(S)) {}
  StateWord(State S, const void *Place)
      : Bits(reinterpret_cast<uintptr_t>(Place) | uintptr_t(S)) {}

  State state() const { return State(Bits & 7); }
  template <class T> const T *place() const {
    return reinterpret_cast<const T *>(Bits & ~uintptr_t(7));
  }
  bool operator==(const StateWord &) const = default;

  uintptr_t Bits;
};

} // namespace seedpoint

#endif
