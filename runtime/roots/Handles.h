// Handles: single roots that native code owns.
//
// A handle is an entry's address, with the entry's generation in the top 16
// bits. Freeing advances the generation, so a freed handle is caught even after
// its entry has a new owner. Entries never move or go away, so reading takes no
// lock.
#ifndef SEEDPOINT_ROOTS_HANDLES_H
#define SEEDPOINT_ROOTS_HANDLES_H

#include "heap/Heap.h"
#include "roots/RootVisitor.h"

namespace seedpoint {

class HandleTable {
public:
  constexpr explicit HandleTable(Heap &H) : H(H) {}

  /// Origin is an address in the call that asked for it.
  uintptr_t add(Ref Object, uintptr_t Origin);
  static Ref get(uintptr_t Handle);
  void set(uintptr_t Handle, Ref Object);
  void remove(uintptr_t Handle);

  /// The caller holds the heap's mutex.
  void scan(bool YoungOnly, RootVisitor &Visitor);

private:
  struct Entry {
    uintptr_t Object;
    uint16_t Generation;
    uint64_t ListedAsYoung : 1;
    /// Without its lowest bit, it is still in the same call.
    uint64_t HalfOrigin : 47;
  };
  static_assert(sizeof(Entry) == 16);
  static constexpr size_t PageEntries = 4096;

  static Entry &entryOf(uintptr_t Handle, const char *Function);
  Entry &entryAt(size_t Index) const {
    return Pages[Index / PageEntries][Index % PageEntries];
  }
  void assign(Entry &E, Ref Object);

  Heap &H;
  Vector<Entry *> Pages, FreeEntries, YoungEntries;
  size_t Count = 0;
};

} // namespace seedpoint

#endif
