#include "collect/Weakness.h"

namespace seedpoint {

void Weakness::wait(uintptr_t Ephemeron) {
  size_t &First = Waiting.insert(wordAt(Ephemeron)[KeyWord]);
  Links.push({Ephemeron, First});
  First = Links.size();
}

void Weakness::wake(uintptr_t Key) {
  size_t *First = Waiting.find(Key);
  for (size_t I = First ? *First : 0; I; I = Links[I - 1].Next) {
    Ephemerons.push(Links[I - 1].Ephemeron);
    Links[I - 1].Ephemeron = 0;
  }
}

/// These weak references were reached only through revived objects, by which
/// time their targets looked alive.
void Weakness::clearWeaksToDoomed() {
  if (!Weaks.empty()) {
    AddressMap<bool> IsDoomed;
    for (ObjectTable::Entry E : Doomed)
      IsDoomed.insert(E.Object) = true;
    for (uintptr_t Weak : Weaks)
      if (IsDoomed.find(wordAt(Weak)[KeyWord]))
        wordAt(Weak)[KeyWord] = 0;
    IsDoomed.release();
  }
  Doomed.shrink();
}

void Weakness::clearWaiting() {
  for (Link L : Links)
    if (L.Ephemeron)
      wordAt(L.Ephemeron)[KeyWord] = wordAt(L.Ephemeron)[ValueWord] = 0;
  Links.shrink();
  Ephemerons.shrink();
  Waiting.release();
}

} // namespace seedpoint
