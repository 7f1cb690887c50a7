// Finds a small part of a list that still fails.
#ifndef SEEDPOINT_SHRINK_MINIMIZE_H
#define SEEDPOINT_SHRINK_MINIMIZE_H

#include <cstdint>
#include <functional>
#include <vector>

namespace seedpoint::tool {

/// Positions in the list, ascending.
using Subset = std::vector<size_t>;

struct Minimized {
  Subset Kept;
  /// Leaving out any one of them was tried, and did not fail.
  bool Minimal;
};

/// The whole list of `Size` items is known to fail. Where k of them are needed,
/// this takes about k * log2(Size) trials; it stops after `MaxTrials`. The
/// result has always been seen to fail, however oddly `Fails` behaves.
Minimized minimize(size_t Size,
                   const std::function<bool(const Subset &)> &Fails,
                   uint64_t MaxTrials);

} // namespace seedpoint::tool

#endif
