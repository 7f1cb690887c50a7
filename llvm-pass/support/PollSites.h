// What the two phases share about where polls may go.
#ifndef SEEDPOINT_SUPPORT_POLLSITES_H
#define SEEDPOINT_SUPPORT_POLLSITES_H

#include "support/LLVM.h"

namespace seedpoint {

/// The most instructions that a short loop may run in all.
inline constexpr uint64_t MaxShortWork = 8192;
/// The most instructions that a tree of calls may run with no poll.
inline constexpr uint64_t MaxUnpolledWork = 1 << 18;

/// The most work on any path through `F` that repeats no block. Each call adds
/// `CalleeWork` of its callee, which is null for an indirect call.
uint64_t longestPath(Function &F,
                     function_ref<uint64_t(Function *)> CalleeWork);

/// Addresses that arrive as integers become references before a poll. This is
/// the first place from `First` on where they all have.
Instruction *afterArrivals(Instruction *First);

/// The poll sites in the loop, but not in its inner loops.
SmallVector<Instruction *, 2> pollSitesOf(const Loop &L, const LoopInfo &Loops);

/// Whether a poll at the top of the loop finds memory as one at `Site` would.
bool isBetweenIterations(Instruction *Site, const Loop &L);

} // namespace seedpoint

#endif
