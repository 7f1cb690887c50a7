#ifndef SEEDPOINT_HEAP_FINALIZERQUEUE_H
#define SEEDPOINT_HEAP_FINALIZERQUEUE_H

#include "heap/ObjectTable.h"

namespace seedpoint {

/// Objects that were found dead, and are kept alive until their finalizers have
/// run, first found first. Callers hold the heap's mutex.
class FinalizerQueue {
public:
  /// The object is a plain word here, since it is visited as a root.
  struct Entry {
    uintptr_t Object;
    uint64_t Finalizer;
  };

  size_t size() const { return Entries.size(); }
  void push(Ref Object, uint64_t Finalizer) {
    Entries.push({Object.address(), Finalizer});
  }

  bool pop(Entry &Next) {
    if (Taken == Entries.size())
      return false;
    Next = Entries[Taken++];
    if (2 * Taken >= Entries.size())
      filter([](const Entry &) { return true; });
    if (Entries.empty())
      Entries.shrink();
    return true;
  }

  template <class Function> void filter(Function Keep) {
    Entries.filter([&](const Entry &E) {
      return &E >= Entries.begin() + Taken && Keep(E);
    });
    Taken = KnownOld = 0;
  }

  /// `bool Visit(uintptr_t *)` says whether the object is still young.
  template <class Function> void scan(bool YoungOnly, Function Visit) {
    for (size_t I = greatest(Taken, YoungOnly ? KnownOld : 0);
         I < Entries.size(); ++I)
      if (!Visit(&Entries[I].Object) && YoungOnly &&
          I == greatest(Taken, KnownOld))
        KnownOld = I + 1;
  }

private:
  Vector<Entry> Entries;
  size_t Taken = 0;
  /// So that a queue that nobody empties does not slow minor collections.
  size_t KnownOld = 0;
};

} // namespace seedpoint

#endif
