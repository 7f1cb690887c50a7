// The ephemerons that one collection has found. Each is ready to be looked at,
// waiting for its key to be reached, or settled.
//
// The tracer looks up each object that it reaches while any is waiting. So an
// ephemeron is handled at most twice, and a chain of them takes linear time.
#ifndef SEEDPOINT_COLLECT_EPHEMERONTABLE_H
#define SEEDPOINT_COLLECT_EPHEMERONTABLE_H

#include "base/Vector.h"
#include "heap/Reference.h"

namespace seedpoint {

class EphemeronTable {
public:
  /// The most that one takes: its entry, its link and its share of the buckets.
  static constexpr size_t EntryBytes = 2 * sizeof(Ref) + 2 * sizeof(uint32_t);

  /// A new one is ready.
  void add(Ref Ephemeron);

  /// Null if none is ready.
  Ref nextReady() const { return Ready ? Found[Ready - 1].Ephemeron : Ref(); }
  void settleNext() { Found[pop(Ready) - 1] = {}; }
  void postponeNext(Ref Key);

  bool hasWaiting() const { return Waiting; }
  /// Makes ready those that wait for this key.
  void wake(Ref Key);

  template <class Function> void forEachUnsettled(Function Visit) const {
    for (const Entry &E : Found)
      if (E.Ephemeron)
        Visit(E.Ephemeron);
  }
  void clear();

private:
  struct Entry {
    Ref Ephemeron; ///< Null once settled.
    Ref Key;
  };
  /// A position in Found, counted from 1. Zero ends a list.
  using Link = uint32_t;

  void push(Link &List, Link Item) const {
    Next[Item - 1] = List;
    List = Item;
  }
  Link pop(Link &List) const {
    Link Item = List;
    List = Next[Item - 1];
    return Item;
  }
  Link &bucketOf(Ref Key) const;
  void grow();

  Vector<Entry> Found;
  Vector<Link> Next;
  Link Ready = 0;
  /// The lists of those that wait, by a hash of the key.
  Vector<Link> Buckets;
  size_t Waiting = 0;
};

} // namespace seedpoint

#endif
