#include "support/ShortLoops.h"

namespace seedpoint {

static constexpr StringLiteral ShortLoopMark = "seedpoint.short";

static MDNode *edgeNumber(BasicBlock *From, BasicBlock *To) {
  IRBuilder<> B(From->getContext());
  return MDNode::get(From->getContext(), ConstantAsMetadata::get(B.getInt32(
                                             GetSuccessorNumber(From, To))));
}

void markShort(BasicBlock *Latch, BasicBlock *Header) {
  Instruction *Branch = Latch->getTerminator();
  Branch->setMetadata(ShortLoopMark,
                      MDNode::concatenate(Branch->getMetadata(ShortLoopMark),
                                          edgeNumber(Latch, Header)));
}

bool isMarkedShort(BasicBlock *Latch, BasicBlock *Header) {
  MDNode *Edges = Latch->getTerminator()->getMetadata(ShortLoopMark);
  return Edges && is_contained(Edges->operands(),
                               edgeNumber(Latch, Header)->getOperand(0).get());
}

} // namespace seedpoint
