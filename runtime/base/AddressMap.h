// A hash table from addresses other than zero, with linear probing.
#ifndef SEEDPOINT_BASE_ADDRESSMAP_H
#define SEEDPOINT_BASE_ADDRESSMAP_H

#include "base/Vector.h"

namespace seedpoint {

/// Inserting or erasing may move every value. Like Vector, it needs release.
template <class T> class AddressMap {
public:
  size_t size() const { return Count; }

  T *find(uintptr_t Key) const {
    if (Count == 0)
      return nullptr;
    Entry &E = Entries[probe(Key)];
    return E.Key ? &E.Value : nullptr;
  }

  /// The key's value, which is zero if the key is new.
  T &insert(uintptr_t Key) {
    SP_ASSERT(Key); // Zero marks an empty entry.
    if (2 * Count >= Entries.size())
      grow();
    Entry &E = Entries[probe(Key)];
    Count += E.Key == 0;
    E.Key = Key;
    return E.Value;
  }

  bool erase(uintptr_t Key) {
    if (!find(Key))
      return false;
    // Later entries move up, so that no probe stops early at the hole.
    size_t Hole = probe(Key);
    for (size_t I = wrap(Hole + 1); Entries[I].Key; I = wrap(I + 1))
      if (wrap(I - home(Entries[I].Key)) >= wrap(I - Hole)) {
        Entries[Hole] = Entries[I];
        Hole = I;
      }
    Entries[Hole] = {};
    --Count;
    return true;
  }

  /// Visit takes a key and its value.
  template <class Function> void forEach(Function Visit) const {
    for (Entry &E : Entries)
      if (E.Key)
        Visit(E.Key, E.Value);
  }

  /// Every key can be found, and there is an empty entry to end each probe.
  bool isValid() const {
    size_t Found = 0;
    for (const Entry &E : Entries)
      Found += E.Key && &Entries[probe(E.Key)] == &E;
    return Found == Count && (Count == 0 || Count < Entries.size());
  }

  /// Keeps the memory, unless little of it was in use.
  void clear() {
    if (Entries.size() > 256 + 16 * Count)
      return release();
    for (Entry &E : Entries)
      E = {};
    Count = 0;
  }

  void release() {
    Entries.release();
    Count = 0;
  }

private:
  struct Entry {
    uintptr_t Key;
    T Value;
  };

  size_t wrap(size_t Index) const { return Index & (Entries.size() - 1); }
  size_t home(uintptr_t Key) const {
    return wrap(Key * 0x9e3779b97f4a7c15 >> 32);
  }
  size_t probe(uintptr_t Key) const {
    size_t I = home(Key);
    while (Entries[I].Key != Key && Entries[I].Key)
      I = wrap(I + 1);
    return I;
  }

  [[gnu::noinline]] void grow() {
    Vector<Entry> Old = Entries;
    Entries = {};
    Entries.resize(Old.empty() ? 64 : 2 * Old.size());
    for (const Entry &E : Old)
      if (E.Key)
        Entries[probe(E.Key)] = E;
    Old.release();
    SP_ASSERT(isValid());
  }

  Vector<Entry> Entries;
  size_t Count = 0;
};

} // namespace seedpoint

#endif
