// All that the frame walker needs at one return address, found with one lookup.
// The caller holds the code registry's mutex.
#ifndef SEEDPOINT_ROOTS_CALLSITES_H
#define SEEDPOINT_ROOTS_CALLSITES_H

#include "base/AddressMap.h"
#include "roots/MapReader.h"
#include "unwind/UnwindRule.h"

#include <span>

namespace seedpoint {

struct CallSite {
  enum KindType : uint8_t {
    Foreign,   ///< Its function has no map.
    Callback,  ///< It is in a stub that brought a callback in.
    Recorded,  ///< The map has a record for it.
    Rootless,  ///< It has none, and its function has calls that need none.
    Unrecorded ///< It has none, so the compiler held that it cannot collect.
  };

  UnwindRule Rule;
  KindType Kind;
  bool HasRule;
  bool HasMark;
  bool HasSharedRoots; ///< Roots that younger frames may write.
  bool HasPins;
  Place Mark;
  uint32_t FirstSlot, SlotCount;
  /// Regions, chains and pins, after DerivedCount derived pointers.
  uint32_t FirstRoot, RootCount, DerivedCount;
};

class CallSiteTable {
public:
  /// Good until the next lookup.
  const CallSite &at(uintptr_t ReturnAddress) {
    const CallSite *Site = Sites.find(ReturnAddress);
    return Site && Site->HasRule ? *Site : resolve(ReturnAddress);
  }

  std::span<const Place> slots(const CallSite &Site) const {
    return {Slots.begin() + Site.FirstSlot, Site.SlotCount};
  }
  std::span<const MapRoot> roots(const CallSite &Site) const {
    return {Roots.begin() + Site.FirstRoot, Site.RootCount};
  }

  /// Stops the program if code that has just been registered was on a stack,
  /// and was passed over as foreign, in an earlier collection.
  void checkNothingWasMissed() const;

  /// Call whenever code is added or removed.
  void forget();
  /// Never zero, and different after each forget.
  uint64_t generation() const { return Forgotten + 1; }

private:
  class Builder;
  const CallSite &resolve(uintptr_t ReturnAddress);

  AddressMap<CallSite> Sites;
  AddressMap<bool> DecodedFunctions;
  Vector<Place> Slots;
  Vector<MapRoot> Roots;
  Vector<MapRoot> FunctionRoots;
  CallSite Uncached = {};
  uint64_t Forgotten = 0;
};

[[gnu::visibility("hidden")]] extern constinit CallSiteTable TheCallSites;

} // namespace seedpoint

#endif
