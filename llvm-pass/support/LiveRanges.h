// Answers "can a collection happen between this definition and this use?".
#ifndef SEEDPOINT_SUPPORT_LIVERANGES_H
#define SEEDPOINT_SUPPORT_LIVERANGES_H

#include "support/LLVM.h"

namespace seedpoint {

class LiveRanges {
public:
  /// `Points` are the instructions that may collect, in the function's order.
  explicit LiveRanges(ArrayRef<Instruction *> Points);

  /// Calls `Visit` once for each point that lies after `Def` and before one of
  /// `Uses` (places, as placeOfUse gives them). Stops, and returns false, when
  /// `Visit` does or when `Budget` blocks have been walked.
  bool forEach(Value *Def, ArrayRef<const Use *> Uses, uint64_t &Budget,
               function_ref<bool(Instruction *)> Visit) const;

  /// Some point between `Def` and `U`, or null if there is none.
  Instruction *find(Value *Def, const Use &U) const;

private:
  DenseMap<BasicBlock *, SmallVector<Instruction *, 2>> InBlock;
};

/// The function's calls that may collect, in order.
SmallVector<Instruction *, 16> collectingCalls(Function &F);

} // namespace seedpoint

#endif
