// A store to the page faults. The handler opens the page, lets that one
// instruction run, and closes the page again; if the slot has changed, that
// instruction was the store. AArch64 cannot step from user mode, so there the
// page stays open until the next allocation, and a store in between is missed.
#include "inspect/StoreWatch.h"

#include "run/Report.h"

#include <sys/mman.h>

namespace seedpoint::detect {

/// Stepping is set on one thread, so its trap is told from the program's own.
static constinit thread_local bool Stepping = false;

void StoreWatch::setOpen(bool Writable) {
  KeepErrno Errno;
  mprotect(wordAt(page()), pageSize(),
           Writable ? PROT_READ | PROT_WRITE : PROT_READ);
  Open = Writable;
}

void StoreWatch::start(Space &Memory, uintptr_t Address) {
  if (!Memory.isOld(Address) || !Memory.findObject(Address + 1))
    return;
  Watched = Address;
  Active = true;
  setOpen(false);
}

void StoreWatch::stop() {
  if (Active)
    setOpen(true);
  Active = false;
}

void StoreWatch::renew() {
  if (Active && Open && !Trap::canStep())
    setOpen(false);
}

bool StoreWatch::handleTrap(const Trap &Signal) {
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

} // namespace seedpoint::detect
