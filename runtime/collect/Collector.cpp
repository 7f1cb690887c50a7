#include "collect/Collector.h"

#include "inspect/Detectors.h"

#include <time.h>

namespace seedpoint {
namespace {

/// For statistics only. No choice depends on it.
uint64_t nanoseconds() {
  timespec Now{};
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return Now.tv_sec * 1'000'000'000ULL + Now.tv_nsec;
}

} // namespace

CollectionTurn::CollectionTurn(Thread &Self, const Frame &Caller)
    : Turn(&Self, Caller), Caller(Caller) {}

template <class Function> void CollectionTurn::run(Function MakePlan) {
  uint64_t StartedAt = nanoseconds();
  Turn.stopWorldFor([&] {
    CollectionPlan Plan = MakePlan();
    if (schedule::counting())
      detect::beforeCollection(Plan.What, Plan.Why, Caller);
    CollectionResult Done = TheCollector.run(Plan);
    if (schedule::counting())
      detect::afterCollection();
    schedule::record({Plan.What, Plan.Why, Done.ObjectsMoved, Done.Freed},
                     Caller);

    uint64_t Pause = nanoseconds() - StartedAt;
    sp_stats &Totals = TheCollector.Statistics;
    Totals.pause_total_ns += Pause;
    Totals.pause_longest_ns = greatest(Totals.pause_longest_ns, Pause);
  });
}

void CollectionTurn::collect(Kind What, Cause Why) {
  run([&] { return TheCollector.planRequested(What, Why); });
}

void CollectionTurn::collectForPressure(Kind Scheduled, size_t Bytes) {
  run([&] { return TheCollector.planForPressure(Scheduled, Bytes); });
}

void CollectionTurn::collectTightly() { run(HeapCollector::planLastResort); }

void answerSafepoint(Thread &Self, Kind Scheduled, const Frame &Caller) {
  // The code that a signal interrupted is not at a safepoint.
  if (RuntimeScope Scope("a safepoint"); Self.Stack.isInSignalHandler(Caller))
    return;
  if (Scheduled != Kind::None)
    CollectionTurn(Self, Caller).collect(Scheduled, Cause::Schedule);
  else
    park(Self, Caller);
}

void collectForStores(Thread &Self, const Frame &Caller) {
  __atomic_fetch_and(&sp_mutator_v1.poll, ~PollToCollect, __ATOMIC_RELAXED);
  if (RuntimeScope Scope("a safepoint"); Self.Stack.isInSignalHandler(Caller))
    return;
  // Another thread may have collected first.
  if (HeapAccess Held("a safepoint"); !TheCollector.Pace.chargeStores(0))
    return;
  CollectionTurn(Self, Caller).collectForPressure(Kind::None, 0);
}

} // namespace seedpoint
