// Finds the store that had no barrier. Native code leaves no trace of a store,
// so a replay write-protects the page of the slot that the verifier named.
#ifndef SEEDPOINT_INSPECT_STOREWATCH_H
#define SEEDPOINT_INSPECT_STOREWATCH_H

#include "heap/Space.h"
#include "os/Signals.h"
#include "results/Protocol.h"

namespace seedpoint::detect {

class StoreWatch {
public:
  /// Does nothing unless an old object holds the word.
  void start(Space &Memory, uintptr_t Address);
  /// The collector must be free to write.
  void stop();
  /// Protects the page again, on a processor that cannot step over one store.
  void renew();

  /// Whether the signal was the watch's own, and the program can go on.
  bool handleTrap(const Trap &Signal);

  /// The last store that changed a word. Empty unless that word was watched.
  protocol::Stack lastStoreTo(uintptr_t Address) const {
    return Address == Watched ? LastStore : protocol::Stack{};
  }

private:
  uintptr_t page() const { return alignDown(Watched, pageSize()); }
  void setOpen(bool Writable);

  uintptr_t Watched = 0;
  bool Active = false, Open = false;
  protocol::Stack LastStore = {};
  /// The store that is being stepped over.
  protocol::Stack Candidate = {};
  uintptr_t ValueBefore = 0;
};

} // namespace seedpoint::detect

#endif
