// The invariant: the first `Prefix` items, with `Needed` after them, fail.
//
// A binary search finds a shortest such prefix. Its last item is then needed,
// and moves to `Needed`; once that fails alone, the rest of the prefix goes.
// Trials only ever drop the end of a prefix, so each has the failing run's own
// history up to some point, which keeps objects' ages as they were.

#include "shrink/Minimize.h"

#include <numeric>

namespace seedpoint::tool {

Minimized minimize(size_t Size,
                   const std::function<bool(const Subset &)> &Fails,
                   uint64_t MaxTrials) {
  Subset Needed;
  const auto WithPrefix = [&](size_t Count) {
    Subset Items(Count);
    std::iota(Items.begin(), Items.end(), 0);
    Items.insert(Items.end(), Needed.begin(), Needed.end());
    return Items;
  };
  bool OutOfTrials = false;
  const auto Try = [&](const Subset &Items) {
    OutOfTrials = OutOfTrials || MaxTrials-- == 0;
    return !OutOfTrials && Fails(Items);
  };

  size_t Prefix = Size;
  while (Prefix > 0 && !Try(Needed)) {
    for (size_t Passes = 0; Prefix - Passes > 1;) {
      const size_t Middle = Passes + (Prefix - Passes) / 2;
      (Try(WithPrefix(Middle)) ? Prefix : Passes) = Middle;
    }
    if (OutOfTrials)
      return {WithPrefix(Prefix), false};
    Needed.insert(Needed.begin(), --Prefix);
  }

  // An item may have been needed only to undo one that has since gone.
  for (size_t I = 0; I < Needed.size();) {
    Subset Fewer = Needed;
    Fewer.erase(Fewer.begin() + I++);
    if (Try(Fewer)) {
      Needed = std::move(Fewer);
      I = 0;
    }
  }
  return {Needed, !OutOfTrials};
}

} // namespace seedpoint::tool
