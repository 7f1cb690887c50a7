#include "collect/WeakProcessor.h"

#include <algorithm>

namespace seedpoint {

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
  Ephemerons.forEachUnsettled([](Ref Ephemeron) {
    Ephemeron.words()[KeyWord] = Ephemeron.words()[ValueWord] = 0;
  });
  reset();
}

void WeakProcessor::reset() {
  Weaks.shrink();
  Ephemerons.clear();
}

} // namespace seedpoint
