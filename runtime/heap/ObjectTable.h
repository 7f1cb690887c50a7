#ifndef SEEDPOINT_HEAP_OBJECTTABLE_H
#define SEEDPOINT_HEAP_OBJECTTABLE_H

#include "base/AddressMap.h"
#include "heap/Block.h"

namespace seedpoint {

/// A word of data for each of some objects, kept beside the heap so that other
/// objects pay nothing. Young objects are apart, so a minor collection costs
/// only what they need. Callers hold HeapLock.
class ObjectTable {
public:
  struct Entry {
    uintptr_t Object;
    uint64_t Data;
  };

  uint64_t *find(uintptr_t Object);
  /// A new entry's data is zero.
  uint64_t &operator[](uintptr_t Object);
  void erase(uintptr_t Object);

  const Vector<Entry> &young() const { return Parts[1].Entries; }
  const Vector<Entry> &old() const { return Parts[0].Entries; }

  /// Gives each young entry, or each entry, to `bool Keep(Entry &)`, which may
  /// change its address. It stays in its generation.
  template <class Function> void filter(bool OldToo, Function Keep) {
    for (size_t I = OldToo ? 0 : 1; I < 2; ++I) {
      if (Parts[I].Entries.empty())
        continue;
      Parts[I].Entries.filter(Keep);
      Parts[I].forgetIndex();
    }
  }

  /// Call once young objects have grown old.
  void promote();

private:
  /// The index is built on demand, so a collection never hashes.
  struct Part {
    Vector<Entry> Entries;
    AddressMap<size_t> Index;
    size_t Indexed = 0;

    AddressMap<size_t> &index();
    void forgetIndex() {
      Index.release();
      Indexed = 0;
    }
  };

  Part &partOf(uintptr_t Object) { return Parts[isYoung(Object)]; }

  Part Parts[2];
};

/// The data is a count, a hash and a function.
inline ObjectTable Pins, Hashes, Finalizers;

inline void promoteTables() {
  Pins.promote();
  Hashes.promote();
  Finalizers.promote();
}

} // namespace seedpoint

#endif
