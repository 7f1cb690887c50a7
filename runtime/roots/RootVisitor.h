// How roots are handed to a collector or a verifier.
#ifndef SEEDPOINT_ROOTS_ROOTVISITOR_H
#define SEEDPOINT_ROOTS_ROOTVISITOR_H

#include "base/Vector.h"

#include <seedpoint/abi.h>

namespace seedpoint {

/// The thread or fiber that some roots belong to, for snapshots.
struct RootGroup {
  /// Such as "thread", or null for none.
  const char *Kind = nullptr;
  uint64_t Number = 0;
  /// The object whose life keeps these roots, or zero.
  uintptr_t Owner = 0;
};

/// Roots that count only while an object is reachable.
struct OwnedRoots {
  uintptr_t Owner = 0;
  /// For the collector: the next that waits for the same owner.
  OwnedRoots *NextWaiting = nullptr;
  /// If the owner dies for good, they lose it and count like any others.
  bool OutlivesOwner = false;
};

/// Derive from this to carry state.
struct RootVisitor {
  /// Called for each slot that is not zero, with SP_SLOT_REF or SP_SLOT_VALUE.
  /// It may rewrite the slot, and may be given one slot twice. It returns
  /// whether the next minor collection must see the slot again, which is so
  /// when its object is still young.
  bool (*Visit)(RootVisitor &Self, uintptr_t *Slot, unsigned Kind);

  /// What kind of root it is, such as "handle", for reports.
  const char *Source = nullptr;
  /// Who holds the slot, for reports: a frame's return address, or a global.
  uintptr_t ReturnAddress = 0;
  const sp_global *Global = nullptr;
  /// For a root that has neither: an address in the code that made it.
  uintptr_t Origin = 0;
  RootGroup Group = {};
  /// Whether it is also given a copy of each word that pins what it points at.
  bool SeesPins = false;
  /// If set, roots with an owner are listed here and not visited. Each must
  /// then go to RootSet's scanOwned or dropOwned before the collection ends.
  Vector<OwnedRoots *> *Deferred = nullptr;
  /// A measure of the scan's cost, which is the same on every machine.
  uint64_t SlotsVisited = 0;

  /// These return whether any slot must be seen again.
  bool visitSlot(uintptr_t Address, unsigned Kind) {
    auto *Slot = reinterpret_cast<uintptr_t *>(Address);
    if (!*Slot)
      return false;
    ++SlotsVisited;
    return Visit(*this, Slot, Kind);
  }

  bool visitRun(uintptr_t Address, const sp_run &Run) {
    bool Again = false;
    for (uint64_t I = 0; I < Run.count; ++I)
      Again |= visitSlot(Address + Run.offset + I * Run.stride, Run.kind);
    return Again;
  }

  bool visitLayout(uintptr_t Address, const sp_layout &Layout);
};

/// Derives a RootVisitor from a lambda `bool(uintptr_t *Slot, unsigned Kind)`.
template <class Function> struct RootLambda : RootVisitor {
  Function Body;

  explicit RootLambda(const Function &Body) : RootVisitor{call}, Body(Body) {}

  static bool call(RootVisitor &Self, uintptr_t *Slot, unsigned Kind) {
    return static_cast<RootLambda &>(Self).Body(Slot, Kind);
  }
};

} // namespace seedpoint

#endif
