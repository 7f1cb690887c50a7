// A crash is blamed on a stale pointer only on evidence: the address is one
// that a collection emptied, or the word used as an address is our poison.
#include "detect/StaleAccess.h"

#include "detect/History.h"
#include "heap/Heap.h"
#include "run/Report.h"

namespace seedpoint::detect {
namespace {

/// How far a field or an element may lie from the poisoned reference.
constexpr uintptr_t PoisonReach = 1 << 20;

bool reportRetired(const Trap &Crash) {
  uintptr_t Address = Crash.address();
  if (Protect != Protection::Fault || !inHeap(Address))
    return false;
  Past Known = recall(Address);
  // With no record left, it must at least be closed as the heap closes pages.
  bool Closed = !stateOf(Address) || Crash.Info->si_code == SEGV_MAPERR;
  if (!Known.Retired && (Known.Certain || !Closed))
    return false;

  wire::Finding Found = {};
  Found.What = wire::Fault::StalePointer;
  Found.Signal = Crash.Signal;
  describe(Known, Found);
  schedule::setStack(Found.Used, Crash);
  Text Message(Found.Message);
  Message.add("stale pointer: %s ", Crash.accessName());
  if (!Known.TypeName)
    Message.add("of an object that was moved or freed");
  else if (Address < Known.Object)
    Message.add("of the header");
  else
    Message.add("at offset %lu", Address - Known.Object);
  if (Known.TypeName)
    Message.add(" of a %s '%s'", Known.Moved ? "moved" : "freed",
                Known.TypeName);

  const char *Note = nullptr;
  if ((!Known.TypeName || !Known.RetiredBy) && *Found.Explain)
    Note = "its history is no longer known; SEEDPOINT_EXPLAIN=1 keeps more";
  else if (Known.TypeName && !Known.Moved)
    Note = "no root reached it at that collection, so it was not copied";
  schedule::report(Found, Note);
  return true;
}

bool reportPoison(const Trap &Crash) {
  if (Protect == Protection::Off ||
      !Crash.usedAsAddress(PoisonWord, PoisonReach))
    return false;
  wire::Finding Found = {};
  Found.What = wire::Fault::PoisonUsed;
  Found.Signal = Crash.Signal;
  schedule::setStack(Found.Used, Crash);
  Text(Found.Message)
      .add(
          "stale pointer: %s on poison, which was read from an object after it "
          "was moved or freed",
          fatalSignalName(Crash.Signal));
  schedule::report(
      Found,
      Protect == Protection::Poison
          ? "SEEDPOINT_PROTECT=1 stops at that read, and names the object"
          : "the object shared a page with a pinned one, so that read "
            "could not fault");
  return true;
}

} // namespace

bool reportStaleAccess(const Trap &Crash) {
  return Crash.isMemoryFault() && (reportRetired(Crash) || reportPoison(Crash));
}

} // namespace seedpoint::detect
