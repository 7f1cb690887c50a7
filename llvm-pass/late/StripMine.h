// Runs a small counted loop in batches, with the poll between them. The inner
// loop only gets a nearer bound, so it stays exactly as fast as it was.
#ifndef SEEDPOINT_LATE_STRIPMINE_H
#define SEEDPOINT_LATE_STRIPMINE_H

#include "support/LLVM.h"

namespace seedpoint {

/// A loop that goes on while `Counter + Step  Continues  Bound`, where the step
/// and the bound do not change in it.
struct CountedLoop {
  BasicBlock *Latch;
  PHINode *Counter;
  Value *Step;
  ICmpInst *Test;
  unsigned BoundOperand;
  ICmpInst::Predicate Continues;
};

std::optional<CountedLoop> planStripMining(Loop *L, uint64_t Work,
                                           ScalarEvolution &Evolution);

/// Returns the instruction before which the poll belongs.
Instruction *stripMine(const CountedLoop &Plan);

} // namespace seedpoint

#endif
