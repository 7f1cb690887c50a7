#include "collect/Collector.h"

#include "collect/Full.h"
#include "collect/Policy.h"
#include "inspect/Detectors.h"
#include "threads/AllRoots.h"

#include <time.h>

namespace seedpoint {
namespace {

/// For statistics only. No choice depends on it.
uint64_t nanoseconds() {
  timespec Now{};
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return Now.tv_sec * 1'000'000'000ULL + Now.tv_nsec;
}

Promotion promotionFor(Kind What) {
  if (What == Kind::Minor)
    return Promotion::Aged;
  return What == Kind::Keep ? Promotion::None : Promotion::All;
}

Outcome runMinor(Promotion Rule, Cause Why) {
  CallPins Held(StackScan::Minor);
  expectYoungToDie();
  Outcome Done = collectMinor(Rule);
  ThePacer.afterMinor(Done, Why == Cause::Pressure);
  return Done;
}

Outcome runFull(Compaction Rule, Cause Why) {
  CallPins Held(StackScan::Full);
  Outcome Done = collectFull(Rule);
  ThePacer.afterFull(Done, Why == Cause::Explicit);
  Statistics.bytes_live = Done.LiveBytes;
  return Done;
}

} // namespace

CollectionTurn::CollectionTurn(Thread &Self, const Frame &Caller)
    : Turn(&Self, Caller), Caller(Caller) {}

template <class Function> void CollectionTurn::run(Function Collect) {
  StartedAt = nanoseconds();
  Turn.stopWorldFor(Collect);
}

void CollectionTurn::announce(Kind What, Cause Why) {
  DelayReuse = Why != Cause::Pressure;
  if (schedule::counting())
    detect::beforeCollection(What, Why, Caller);
}

void CollectionTurn::end(Kind What, Cause Why, const Outcome &Done) {
  finishReleases();
  const Settings &Chosen = schedule::settings();
  ThePacer.afterCollection(Chosen.Schedule != Policy::None || Chosen.ForkPoint);
  // A program that asks for a full collection is often about to idle.
  if (What == Kind::Full && Why == Cause::Explicit)
    trimFreeBlocks(2 * ChunkBlocks);
  else
    trimFreeBlocks(ThePacer.blocksWanted());
  if (schedule::counting())
    detect::afterCollection();
  schedule::record({What, Why, Done.ObjectsMoved, Done.Freed}, Caller);

  uint64_t Pause = nanoseconds() - StartedAt;
  ++(What == Kind::Full ? Statistics.full_collections
                        : Statistics.minor_collections);
  Statistics.objects_moved += Done.ObjectsMoved;
  Statistics.pause_total_ns += Pause;
  Statistics.pause_longest_ns = greatest(Statistics.pause_longest_ns, Pause);
}

void CollectionTurn::runMoving(Kind What, Cause Why) {
  if (Why != Cause::Explicit)
    ThePacer.noteScheduled();
  bool CanCopy = prepareMinor();
  if (!CanCopy || ThePacer.needsFull())
    What = Kind::Full;
  announce(What, Why);
  // The newest objects must move and may die, even if they were born old.
  if (What != Kind::Full && !ThePacer.bornOld())
    return end(What, Why, runMinor(promotionFor(What), Why));

  // A full collection needs no barriers, so alone it would hide a missing one.
  Outcome First;
  if (Why != Cause::Explicit && CanCopy)
    First = runMinor(Promotion::All, Cause::Schedule);
  Outcome Done = runFull(Compaction::All, Why);
  Done.Freed |= First.Freed;
  end(What, Why, Done);
}

void CollectionTurn::collect(Kind What, Cause Why) {
  run([&] { runMoving(What, Why); });
}

void CollectionTurn::collectForPressure(Kind Scheduled, size_t Blocks) {
  run([&] { runForPressure(Scheduled, Blocks); });
}

void CollectionTurn::runForPressure(Kind Scheduled, size_t Blocks) {
  constexpr Cause Why = Cause::Pressure;
  Pacer::Choice Choice = ThePacer.choose(Blocks);
  if (Scheduled != Kind::None) {
    runMoving(Choice == Pacer::Choice::Full ? Kind::Full : Scheduled, Why);
  } else if (Choice == Pacer::Choice::InPlace) {
    announce(Kind::Minor, Why);
    promoteInPlace();
    end(Kind::Minor, Why, {});
  } else if (Choice == Pacer::Choice::Minor && prepareMinor()) {
    announce(Kind::Minor, Why);
    end(Kind::Minor, Why, runMinor(ThePacer.promotion(), Why));
  } else {
    announce(Kind::Full, Why);
    end(Kind::Full, Why, runFull(Compaction::Sparse, Why));
  }
  ThePacer.restartBudget();
}

void CollectionTurn::collectTightly() {
  run([&] {
    constexpr Cause Why = Cause::Pressure;
    announce(Kind::Full, Why);
    end(Kind::Full, Why, runFull(Compaction::Tight, Why));
  });
}

void answerSafepoint(Thread &Self, Kind Scheduled, const Frame &Caller) {
  // The code that a signal interrupted is not at a safepoint.
  if (RuntimeScope Scope("a safepoint"); Self.Stack.isInSignalHandler(Caller))
    return;
  if (Scheduled != Kind::None)
    CollectionTurn(Self, Caller).collect(Scheduled, Cause::Schedule);
  else
    park(Self, Caller);
}

} // namespace seedpoint
