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

/// A young target is left to minor collections, which mark what they promote.
bool WeakProcessor::forgetLiveWeaks(Heap &H, uint64_t Most) {
  constexpr size_t Ahead = 16;
  for (; Most && Undecided < Weaks.size(); --Most) {
    if (Weaks.size() > Ahead)
      __builtin_prefetch(Weaks[Weaks.size() - Ahead].words());
    Ref Key = keyOf(Weaks.back(), H);
    if (H.isOld(Key) && !H.blockOf(Key).isMarked(Key))
      std::swap(Weaks[Undecided++], Weaks.back());
    else
      Weaks.pop();
  }
  return Undecided == Weaks.size();
}

void WeakProcessor::clearWaiting() {
  Ephemerons.forEachUnsettled([](Ref Ephemeron) {
    Ephemeron.words()[KeyWord] = Ephemeron.words()[ValueWord] = 0;
  });
  reset();
}

void WeakProcessor::reset() {
  Weaks.shrink();
  Undecided = 0;
  Ephemerons.clear();
}

} // namespace seedpoint
