#ifndef SEEDPOINT_ROOTS_FINALIZERQUEUE_H
#define SEEDPOINT_ROOTS_FINALIZERQUEUE_H

#include "heap/ObjectTable.h"
#include "roots/RootVisitor.h"

namespace seedpoint {

/// Objects that were found dead, and are kept alive until their finalizers have
/// run, first found first. Callers hold HeapLock.
class FinalizerQueue {
public:
  using Entry = ObjectTable::Entry;

  void push(Entry Dead) { Entries.push(Dead); }

  bool pop(Entry &Next) {
    if (Taken == Entries.size())
      return false;
    Next = Entries[Taken++];
    if (2 * Taken >= Entries.size())
      filter([](const Entry &) { return true; });
    return true;
  }

  template <class Function> void filter(Function Keep) {
    Entries.filter(
        [&](const Entry &E) { return &E >= &Entries[Taken] && Keep(E); });
    Taken = KnownOld = 0;
  }

  void scan(bool YoungOnly, RootVisitor &Visitor) {
    for (size_t I = greatest(Taken, YoungOnly ? KnownOld : 0);
         I < Entries.size(); ++I)
      if (!Visitor.Visit(Visitor, &Entries[I].Object, SP_SLOT_REF) &&
          YoungOnly && I == greatest(Taken, KnownOld))
        KnownOld = I + 1;
  }

private:
  Vector<Entry> Entries;
  size_t Taken = 0;
  /// So that a queue that nobody empties does not slow minor collections.
  size_t KnownOld = 0;
};

inline FinalizerQueue ReadyFinalizers;

} // namespace seedpoint

#endif
