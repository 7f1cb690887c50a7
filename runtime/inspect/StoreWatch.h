// Finds the store that had no barrier. Native code leaves no trace of a store,
// so a replay write-protects the page of the slot that the verifier named.
#ifndef SEEDPOINT_INSPECT_STOREWATCH_H
#define SEEDPOINT_INSPECT_STOREWATCH_H

#include "os/Signals.h"
#include "results/Protocol.h"

namespace seedpoint::detect {

/// Does nothing unless an old object holds the slot.
void startStoreWatch(uintptr_t Slot);
/// The collector must be free to write.
void stopStoreWatch();
/// Protects the page again, on a processor that cannot step over one store.
void renewStoreWatch();

/// Whether the signal was the watch's own, and the program can go on.
bool handleWatchTrap(const Trap &Signal);

/// The last store that changed the slot. Empty unless that slot was watched.
protocol::Stack lastStoreTo(uintptr_t Slot);

} // namespace seedpoint::detect

#endif
