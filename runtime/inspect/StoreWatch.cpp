// A store to the page faults. The handler opens the page, lets that one
// instruction run, and closes the page again; if the slot has changed, that
// instruction was the store. AArch64 cannot step from user mode, so there the
// page stays open until the next allocation, and a store in between is missed.
#include "inspect/StoreWatch.h"

#include "heap/Block.h"
#include "run/Report.h"

#include <sys/mman.h>

namespace seedpoint::detect {
namespace {

uintptr_t Watched = 0;
bool Active = false, Open = false;
protocol::Stack LastStore;

/// The store that is being stepped over.
protocol::Stack Candidate;
uintptr_t ValueBefore = 0;

uintptr_t page() { return alignDown(Watched, pageSize()); }

void setOpen(bool Writable) {
  KeepErrno Errno;
  mprotect(wordAt(page()), pageSize(),
           Writable ? PROT_READ | PROT_WRITE : PROT_READ);
  Open = Writable;
}

/// Stepping is set on one thread, so its trap is told from the program's own.
constinit thread_local bool Stepping = false;

} // namespace

void startStoreWatch(uintptr_t Slot) {
  if (!isOld(Slot) || !findObject(Slot + 1))
    return;
  Watched = Slot;
  Active = true;
  setOpen(false);
}

void stopStoreWatch() {
  if (Active)
    setOpen(true);
  Active = false;
}

void renewStoreWatch() {
  if (Active && Open && !Trap::canStep())
    setOpen(false);
}

bool handleWatchTrap(const Trap &Signal) {
  if (Stepping && Signal.Signal == SIGTRAP) {
    Signal.setStepping(Stepping = false);
    if (*wordAt(Watched) != ValueBefore)
      LastStore = Candidate;
    setOpen(false);
    return true;
  }
  if (!Active || !Signal.isMemoryFault() ||
      Signal.address() - page() >= pageSize())
    return false;
  setOpen(true);
  if (Trap::canStep()) {
    run::setStack(Candidate, Signal);
    ValueBefore = *wordAt(Watched);
    Signal.setStepping(Stepping = true);
  } else if (Signal.address() == Watched) {
    run::setStack(LastStore, Signal);
  }
  return true;
}

protocol::Stack lastStoreTo(uintptr_t Slot) {
  return Slot == Watched ? LastStore : protocol::Stack{};
}

} // namespace seedpoint::detect
