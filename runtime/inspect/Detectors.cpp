#include "inspect/Detectors.h"

#include "inspect/HiddenWords.h"
#include "inspect/StaleHeapAccess.h"
#include "inspect/Violation.h"
#include "threads/AllRoots.h"

namespace seedpoint::detect {
namespace {

using schedule::Cause;
using schedule::settings;

/// A check costs the whole live heap, and a run may collect a million times. So
/// checks are paid for in objects and slots: so many at the start, and more
/// with each collection. A small heap is always checked.
constexpr uint64_t FirstAllowance = 1 << 23;
constexpr uint64_t AllowancePerCollection = 1 << 13;

/// The detectors of one heap, and when its verifier runs.
struct Detectors {
  constexpr Detectors(Heap &H, ProcessRoots &Roots)
      : H(H), History(H.Events), Verify(H, Roots), Hidden(Roots) {}

  /// Collections that no schedule chose have their own account, to which
  /// allocation adds as well.
  bool canAffordCheck() const {
    uint64_t Allowance = FirstAllowance +
                         History.collectionCount() * AllowancePerCollection +
                         (IsScheduled ? 0 : H.BytesCharged / WordBytes);
    return settings().Verify == Verification::Always ||
           Spent[IsScheduled] < Allowance;
  }

  /// It goes by the collections alone, whichever policy chose them, so the same
  /// collections from SEEDPOINT_AT get the same checks.
  bool isNewContext() {
    bool &Seen =
        ContextsChecked.insert(Running->Where.hash(schedule::NearFrames));
    bool New = !Seen;
    Seen = true;
    return New;
  }

  void check(bool JustCollected) {
    if (const Violation *Bad = Verify.run(JustCollected))
      reportViolation(*Bad, H, History, Watch, *Running, LastSound);
    Spent[IsScheduled] += Verify.work();
    LastSound = History.collectionCount();
    // Only a schedule makes sure that a stale pointer fails.
    if (settings().Schedule != Policy::None)
      for (auto [Holder, Address] : Verify.suspects())
        Hidden.hide(Holder, Address);
  }

  void watchIfAsked() {
    const Explanation &Wanted = settings().Explain;
    if (Wanted.Slot && History.collectionCount() >= Wanted.Collection)
      Watch.start(H, H.base() + Wanted.Slot);
  }

  Heap &H;
  HeapHistory History;
  StoreWatch Watch;
  Verifier Verify;
  HiddenWords Hidden;
  const PastCollection *Running = nullptr;
  bool IsScheduled = false;
  uint64_t Spent[2] = {};
  uint64_t LastSound = 0;
  AddressMap<bool> ContextsChecked;
};

constinit Detectors TheDetectors(TheHeap, TheRoots);

} // namespace

run::Diagnosis diagnose(const Trap &Signal) {
  Detectors &D = TheDetectors;
  if (D.Watch.handleTrap(Signal))
    return run::Diagnosis::Handled;
  return reportStaleHeapAccess(Signal, D.H, D.History)
             ? run::Diagnosis::Reported
             : run::Diagnosis::Unrelated;
}

void start() {
  if (settings().Protect != Protection::Fault &&
      settings().Verify == Verification::Off)
    return;
  TheDetectors.History.start(settings().Explain.Wanted);
  Recording = true;
  TheDetectors.watchIfAsked();
}

void allocated(uintptr_t Object, const Frame &Caller) {
  Detectors &D = TheDetectors;
  D.History.noteAllocation(Ref(Object), Caller);
  if (D.History.isThorough())
    D.Watch.renew();
}

void beforeCollection(schedule::Kind What, Cause Why, const Frame &Caller) {
  if (!recording())
    return;
  KeepErrno Errno;
  Detectors &D = TheDetectors;
  D.Watch.stop();
  D.Running = &D.History.noteCollection(What, Caller);
  D.IsScheduled = Why == Cause::Schedule;
  // An explicit full collection costs about as much as a check.
  bool PaysItsWay = Why == Cause::Explicit && What == schedule::Kind::Full;
  if (settings().Verify != Verification::Off &&
      (D.isNewContext() || PaysItsWay || D.canAffordCheck()))
    D.check(/*JustCollected=*/false);
  else
    D.Verify.skip();
}

void afterCollection() {
  if (!recording())
    return;
  KeepErrno Errno;
  Detectors &D = TheDetectors;
  D.Hidden.restore();
  if (settings().Verify != Verification::Off &&
      D.LastSound == D.History.collectionCount() && D.canAffordCheck())
    D.check(/*JustCollected=*/true);
  D.watchIfAsked();
}

void replaceTypes(const sp_type *(*Replace)(const sp_type *, void *Context),
                  void *Context) {
  TheDetectors.History.replaceTypes(
      [&](const sp_type *Type) { return Replace(Type, Context); });
}

} // namespace seedpoint::detect
