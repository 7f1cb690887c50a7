#include "inspect/Detectors.h"

#include "base/AddressMap.h"
#include "heap/Block.h"
#include "inspect/StaleHeapAccess.h"
#include "inspect/StoreWatch.h"
#include "inspect/Verifier.h"

namespace seedpoint::detect {
namespace {

using schedule::settings;

/// A check costs the whole live heap, and a schedule may collect a million
/// times. So repeats from one place are paid for in objects and slots: so many
/// at the start, and more with each collection. A small heap is always checked.
constexpr uint64_t FirstAllowance = 1 << 23;
constexpr uint64_t AllowancePerCollection = 1 << 13;

const PastCollection *Running = nullptr;
uint64_t Spent = 0;
uint64_t LastSound = 0;
AddressMap<bool> ContextsChecked;

bool canAffordCheck() {
  return settings().Verify == Verification::Always ||
         Spent < FirstAllowance + collectionCount() * AllowancePerCollection;
}

/// It goes by the collections alone, whichever policy chose them, so the same
/// collections from SEEDPOINT_AT get the same checks.
bool isNewContext() {
  bool &Seen =
      ContextsChecked.insert(Running->Where.hash(schedule::ContextFrames));
  bool New = !Seen;
  Seen = true;
  return New;
}

void check() {
  Spent += verifyHeap(*Running, LastSound);
  LastSound = collectionCount();
}

void watchIfAsked() {
  const Explanation &Wanted = settings().Explain;
  if (Wanted.Slot && collectionCount() >= Wanted.Collection)
    startStoreWatch(Space.Base + Wanted.Slot);
}

} // namespace

run::Diagnosis diagnose(const Trap &Signal) {
  if (handleWatchTrap(Signal))
    return run::Diagnosis::Handled;
  return reportStaleHeapAccess(Signal) ? run::Diagnosis::Reported
                                       : run::Diagnosis::Unrelated;
}

void start() {
  if (settings().Protect == Protection::Fault ||
      settings().Verify != Verification::Off) {
    startHistory(settings().Explain.Wanted);
    watchIfAsked();
  }
}

void beforeCollection(schedule::Kind What, schedule::Cause Why,
                      const Frame &Caller) {
  if (!recording())
    return;
  KeepErrno Errno;
  stopStoreWatch();
  Running = &noteCollection(What, Caller);
  if (settings().Verify != Verification::Off &&
      (isNewContext() || Why != schedule::Cause::Schedule || canAffordCheck()))
    check();
}

void afterCollection() {
  if (!recording())
    return;
  KeepErrno Errno;
  if (settings().Verify != Verification::Off &&
      LastSound == collectionCount() && canAffordCheck())
    check();
  watchIfAsked();
}

} // namespace seedpoint::detect
