#ifndef SEEDPOINT_HEAP_OBJECTTABLE_H
#define SEEDPOINT_HEAP_OBJECTTABLE_H

#include "heap/Space.h"

namespace seedpoint {

/// A word of data for each of some objects, kept beside the heap so that other
/// objects pay nothing. Young objects are apart, so a minor collection costs
/// only what they need. Callers hold the heap's mutex.
class ObjectTable {
public:
  struct Entry {
    Ref Object;
    uint64_t Data;
  };
  /// The most that an entry takes, with its share of the index.
  static constexpr size_t EntryBytes = sizeof(Entry) + 4 * sizeof(uint32_t);

  constexpr explicit ObjectTable(const Space &Memory) : Memory(Memory) {}

  uint64_t *find(Ref Object);
  /// A new entry's data is zero.
  uint64_t &operator[](Ref Object);
  /// For an object that is known to have no entry. It does no hashing.
  void addNew(Ref Object) { partOf(Object).Entries.push({Object, 0}); }
  void erase(Ref Object);

  size_t size() const { return old().size() + young().size(); }
  const Vector<Entry> &young() const { return Parts[1].Entries; }
  const Vector<Entry> &old() const { return Parts[0].Entries; }

  /// Calls Visit(Ref) for each entry.
  template <class Function> void forEachObject(Function Visit) const {
    for (const Part &P : Parts)
      for (Entry E : P.Entries)
        Visit(E.Object);
  }

  /// Gives each young entry, or each entry, to `bool Keep(Entry &)`, which may
  /// change its address. It stays in its generation.
  template <class Function> void filter(bool OldToo, Function Keep) {
    for (size_t I = OldToo ? 0 : 1; I < 2; ++I) {
      size_t Before = Parts[I].Entries.size();
      bool Changed = false;
      Parts[I].Entries.filter([&](Entry &E) {
        if (!I && &E + Ahead < Parts[I].Entries.end())
          fetchMark((&E)[Ahead].Object);
        Ref Was = E.Object;
        bool Kept = Keep(E);
        Changed |= !Kept || E.Object != Was;
        return Kept;
      });
      if (Changed)
        Parts[I].afterChange(Before, /*KeepPages=*/I == 0);
    }
  }

  /// Call once young objects have grown old.
  void promote();

  void checkInvariants() const;

private:
  /// How many entries ahead a pass over the table fetches what it will read.
  static constexpr size_t Ahead = 16;

  /// The index is built on demand, so a collection never hashes.
  struct Part {
    Vector<Entry> Entries;
    /// Positions in Entries, from 1, by linear probing. It is under half full,
    /// and covers the first Indexed entries.
    Vector<uint32_t> Index;
    size_t Indexed = 0;
    /// Whether Index must be cleared before it is used.
    bool Stale = false;

    size_t wrap(size_t Place) const { return Place & (Index.size() - 1); }
    size_t home(Ref Object) const;
    size_t probe(Ref Object) const;
    /// The object's place in the index, which holds zero if it has no entry.
    size_t locate(Ref Object);
    void afterChange(size_t EntriesBefore, bool KeepPages);
  };

  void fetchMark(Ref Object) const {
    if (Memory.contains(Object.address()))
      __builtin_prefetch(wordAt(addressOf(Memory.blockOf(Object).Marks) +
                                wordIndex(Object.address()) / 8));
  }
  Part &partOf(Ref Object) { return Parts[Memory.isYoung(Object)]; }

  const Space &Memory;
  Part Parts[2];
};

} // namespace seedpoint

#endif
