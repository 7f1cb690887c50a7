#include "collect/WeakProcessor.h"

#include <algorithm>

namespace seedpoint {

void WeakProcessor::wait(Ref Ephemeron, Ref Key) {
  size_t &First = Waiting.insert(Key.address());
  Links.push({Ephemeron, First});
  First = Links.size();
}

void WeakProcessor::wake(Ref Key) {
  size_t *First = Waiting.find(Key.address());
  for (size_t I = First ? *First : 0; I; I = Links[I - 1].Next) {
    Ephemerons.push(Links[I - 1].Ephemeron);
    Links[I - 1].Ephemeron = Ref();
  }
}

/// These weak references were reached only through revived objects, by which
/// time their targets looked alive.
void WeakProcessor::clearWeaksToDoomed(Heap &H) {
  auto IsBefore = [](ObjectTable::Entry A, ObjectTable::Entry B) {
    return A.Object.address() < B.Object.address();
  };
  if (!Weaks.empty())
    std::sort(Doomed.begin(), Doomed.end(), IsBefore);
  for (Ref Weak : Weaks)
    if (std::binary_search(Doomed.begin(), Doomed.end(),
                           ObjectTable::Entry{keyOf(Weak, H), 0}, IsBefore))
      Weak.words()[KeyWord] = 0;
  Doomed.shrink();
}

void WeakProcessor::clearWaiting() {
  for (Link L : Links)
    if (L.Ephemeron)
      L.Ephemeron.words()[KeyWord] = L.Ephemeron.words()[ValueWord] = 0;
  reset();
}

void WeakProcessor::reset() {
  Weaks.shrink();
  Ephemerons.shrink();
  Links.shrink();
  Waiting.release();
}

} // namespace seedpoint
