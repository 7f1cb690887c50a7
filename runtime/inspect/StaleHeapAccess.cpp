// A crash is blamed on a stale pointer only on evidence: the address is one
// that a collection emptied, or the word used as an address is our poison.
#include "inspect/StaleHeapAccess.h"

#include "detect/StaleAccess.h"
#include "run/Report.h"

namespace seedpoint::detect {
namespace {

/// How far a field or an element may lie from the poisoned reference.
constexpr uintptr_t PoisonReach = 1 << 20;

bool reportRetired(const Trap &Crash, const Heap &H,
                   const HeapHistory &History) {
  uintptr_t Address = Crash.address();
  if (H.Supply.Protect != Protection::Fault || !H.contains(Address))
    return false;
  Past Known = History.recall(Address);
  // With no record left, it must at least be closed as the heap closes pages.
  bool Closed = !H.stateOf(Address) || Crash.Info->si_code == SEGV_MAPERR;
  if (!Known.Retired && (Known.Certain || !Closed))
    return false;

  reportStaleAccess(Crash, Known);
  return true;
}

bool reportPoison(const Trap &Crash, Protection Protect) {
  if (Protect == Protection::Off ||
      !Crash.usedAsAddress(PoisonWord, PoisonReach))
    return false;
  protocol::Finding Found = {};
  Found.What = protocol::Fault::PoisonUsed;
  Found.Signal = Crash.Signal;
  run::setStack(Found.Used, Crash);
  Text(Found.Message)
      .add(
          "stale pointer: %s on poison, which was read from an object after it "
          "was moved or freed",
          fatalSignalName(Crash.Signal));
  run::report(
      Found,
      Protect == Protection::Poison
          ? "SEEDPOINT_PROTECT=1 stops at that read, and names the object"
          : "the object shared a page with a pinned one, so that read "
            "could not fault");
  return true;
}

} // namespace

bool reportStaleHeapAccess(const Trap &Crash, const Heap &H,
                           const HeapHistory &History) {
  return Crash.isMemoryFault() && (reportRetired(Crash, H, History) ||
                                   reportPoison(Crash, H.Supply.Protect));
}

} // namespace seedpoint::detect
