// What happened at each address of a heap, for reports. Emptied memory is gone,
// so this is all that can say which object a stale pointer meant. It joins a
// log of allocations to the heap's journal. Both are bounded, and forget the
// oldest events first.
#ifndef SEEDPOINT_INSPECT_HEAPHISTORY_H
#define SEEDPOINT_INSPECT_HEAPHISTORY_H

#include "detect/History.h"
#include "heap/Journal.h"
#include "inspect/Recorder.h"
#include "schedule/Schedule.h"

namespace seedpoint::detect {

class HeapHistory {
public:
  constexpr explicit HeapHistory(Journal &Events) : Events(Events) {}

  /// Thorough keeps far more, and a whole stack for every allocation.
  void start(bool Thorough);
  bool isThorough() const { return KeepsStacks; }

  void noteAllocation(Ref Object, const Frame &Caller);
  /// Call with the world stopped, before anything moves.
  const PastCollection &noteCollection(schedule::Kind What,
                                       const Frame &Caller);
  /// How many there have been, the running one included.
  uint64_t collectionCount() const { return Events.Epoch; }

  /// Gives each type that is mentioned to `Replace`, and keeps what it returns.
  template <class Function> void replaceTypes(Function Replace) {
    logAllSites();
    auto ReplaceIn = [&](const auto &Log) {
      for (size_t Age = 0; ObjectRun *Event = Log.back(Age); ++Age)
        Event->Type = Replace(Event->Type);
    };
    ReplaceIn(Allocations);
    ReplaceIn(Events.Moves);
  }

  /// Async-signal-safe. Address is a byte of an object or of its headers.
  Past recall(uintptr_t Address) const;

private:
  struct Allocation : ObjectRun {
    uint32_t Stack; ///< From 1, in Stacks.
  };
  struct BatchingRecorder : Recorder {
    /// The sites from here up are in the log.
    size_t Logged;
  };

  void logSites(BatchingRecorder &R);
  void logAllSites();
  BatchingRecorder &thisRecorder();
  void logWithStack(Ref Object, size_t Bytes, const Frame &Caller);
  void recallSite(uintptr_t Begin, uint32_t Stack, CallStack &Out) const;
  void recallObject(uintptr_t Address, Past &Known) const;

  Journal &Events;
  RecentLog<Allocation> Allocations;
  RecentLog<PastCollection> Collections;
  bool KeepsStacks = false;

  // These are guarded by the schedule's lock.
  /// Keyed by schedule::Thread, so that both are reused when a thread exits.
  AddressMap<BatchingRecorder *> Recorders;
  StackTable Stacks;
};

} // namespace seedpoint::detect

#endif
