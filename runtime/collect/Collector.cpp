#include "collect/Collector.h"

#include "inspect/Detectors.h"

namespace seedpoint {

using inspect::nanoseconds;

static_assert(int(Cause::Schedule) == SP_CAUSE_SCHEDULE &&
              int(Cause::Pressure) == SP_CAUSE_PRESSURE &&
              int(Cause::Explicit) == SP_CAUSE_EXPLICIT);

CollectionTurn::CollectionTurn(Thread &Self, const Frame &Caller)
    : Turn(&Self, Caller), Caller(Caller) {}

void CollectionTurn::runStopped(CollectionPlan Plan, uint64_t StartedAt) {
  bool Publishes = inspect::TheTimeline.isWanted();
  TheCollector.Phases.reset(Publishes, StartedAt);
  sp_event Event = {};
  Event.bytes_before = TheHeap.bytesInUse();
  if (schedule::counting()) {
    TheCollector.Phases.begin("detectors");
    detect::beforeCollection(Plan.What, Plan.Why, Caller);
  }
  CollectionResult Done = TheCollector.run(Plan);
  if (schedule::counting()) {
    TheCollector.Phases.begin("detectors");
    detect::afterCollection();
  }
  schedule::record({Plan.What, Plan.Why, Done.ObjectsMoved, Done.Freed},
                   Caller);

  uint64_t Pause = nanoseconds() - StartedAt;
  sp_stats &Totals = TheCollector.Statistics;
  Totals.pause_total_ns += Pause;
  Totals.pause_longest_ns = greatest(Totals.pause_longest_ns, Pause);
  if (!Publishes)
    return;
  Event.kind = Done.WholeHeap ? SP_FULL : SP_MINOR;
  Event.cause = int(Plan.Why);
  Event.start_ns = StartedAt;
  Event.end_ns = StartedAt + Pause;
  Event.bytes_after = TheHeap.bytesInUse();
  Event.bytes_live = Totals.bytes_live;
  Event.bytes_committed = TheHeap.committedBytes();
  Event.objects_moved = Done.ObjectsMoved;
  TheCollector.Phases.finish(Event);
  inspect::TheTimeline.publish(Event);
}

template <class Function>
bool CollectionTurn::run(Patience Wait, Function MakePlan) {
  uint64_t StartedAt = nanoseconds();
  return Turn.stopWorldFor([&] { runStopped(MakePlan(), StartedAt); }, Wait);
}

void CollectionTurn::collectAndInspect(void (*Inspect)(void *),
                                       void *Argument) {
  uint64_t StartedAt = nanoseconds();
  Turn.stopWorldFor([&] {
    runStopped(TheCollector.planRequested(Kind::Full, Cause::Explicit),
               StartedAt);
    Inspect(Argument);
  });
}

void CollectionTurn::collect(Kind What, Cause Why) {
  run(Why == Cause::Explicit ? Patience::Long : Patience::None,
      [&] { return TheCollector.planRequested(What, Why); });
}

bool CollectionTurn::collectForPressure(Kind Scheduled, size_t Bytes,
                                        Patience Wait) {
  return run(Wait,
             [&] { return TheCollector.planForPressure(Scheduled, Bytes); });
}

void CollectionTurn::collectTightly() {
  run(Patience::Endless, HeapCollector::planLastResort);
}

void answerSafepoint(Thread &Self, Kind Scheduled, const Frame &Caller) {
  // The code that a signal interrupted is not at a safepoint.
  if (RuntimeScope Scope("a safepoint"); Self.stack().isInSignalHandler(Caller))
    return;
  if (Scheduled != Kind::None)
    CollectionTurn(Self, Caller).collect(Scheduled, Cause::Schedule);
  else
    park(Self, Caller);
}

void offerTurn(Thread &Self, const Frame &Caller) {
  if (RuntimeScope Scope("a safepoint"); Self.stack().isInSignalHandler(Caller))
    return;
  parkForTurn(Self, Caller);
}

void collectAsAsked(Thread &Self, const Frame &Caller) {
  __atomic_fetch_and(&sp_mutator_v1.poll, ~PollToCollect, __ATOMIC_RELAXED);
  if (RuntimeScope Scope("a safepoint"); Self.stack().isInSignalHandler(Caller))
    return;
  if (uint32_t Owed =
          __atomic_exchange_n(&Self.CollectionOwed, 0, __ATOMIC_RELAXED))
    return CollectionTurn(Self, Caller)
        .collect(Owed & 1U << SP_FULL ? Kind::Full : Kind::Minor,
                 Cause::Explicit);
  // Another thread may have collected first.
  if (HeapAccess Held("a safepoint"); !TheCollector.Pace.chargeStores(0))
    return;
  CollectionTurn(Self, Caller)
      .collectForPressure(Kind::None, 0, Patience::None);
}

} // namespace seedpoint
