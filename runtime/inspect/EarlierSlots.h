// What the slots of old objects held when the last collection ended. A slot
// that holds something else at the next one was written, and must have had a
// barrier. That finds a missing barrier whatever the age of what was stored,
// and one that came before its store with a collection between them.
#ifndef SEEDPOINT_INSPECT_EARLIERSLOTS_H
#define SEEDPOINT_INSPECT_EARLIERSLOTS_H

#include "base/AddressMap.h"
#include "heap/Block.h"
#include "heap/Reference.h"

namespace seedpoint::detect {

class EarlierSlots {
public:
  void forget();

  /// A slot that a layout names, and its object or null.
  void note(Slot Field, Ref Target);
  /// False unless the slot was noted.
  bool hasChanged(Slot Field, Ref Target);

  /// The slots of a union come and go with its tag, so an object that may have
  /// some is noted itself.
  void noteHolder(Ref Holder) { note(headerSlot(Holder), Ref()); }
  /// False unless the holder was noted.
  bool isNewInUnion(Ref Holder, Slot Field, Ref Target);

  /// A trace callback's slots may come, go and move, as when a table that its
  /// object owns is resized. So only which objects it reports is kept.
  void noteTracer(Ref Holder);
  void noteTraced(Ref Holder, Ref Target);
  /// False unless the holder was noted.
  bool isNewlyTraced(Ref Holder, Ref Target) const;

private:
  /// The slots in one block's worth of addresses.
  struct Shadow {
    uintptr_t Start;
    WordMap Noted;
    uintptr_t Targets[BlockWords];
  };
  Shadow *find(uintptr_t Start);
  /// Null unless the slot was noted.
  const uintptr_t *targetOf(Slot Field);
  static Slot headerSlot(Ref Holder) { return Slot(Holder.words() - 1); }

  Vector<Shadow> Shadows;
  AddressMap<size_t> Positions; ///< From a block's start into Shadows.
  size_t Latest = 0;
  AddressMap<bool> Traced;
};

} // namespace seedpoint::detect

#endif
