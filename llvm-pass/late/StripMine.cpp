#include "late/StripMine.h"

#include "late/Late.h"
#include "support/Opaque.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"

namespace seedpoint {

static constexpr int64_t BatchTrips = 1024;
/// In a longer body a poll's cost is lost anyway.
static constexpr uint64_t MaxBodyWork = 100;

std::optional<CountedLoop> planStripMining(Loop *L, uint64_t Work,
                                           ScalarEvolution &Evolution) {
  BasicBlock *Latch = L->getLoopLatch(), *Header = L->getHeader();
  auto *Branch = Latch ? dyn_cast<BranchInst>(Latch->getTerminator()) : nullptr;
  if (!Branch || !Branch->isConditional() || !L->isInnermost() ||
      Work > MaxBodyWork || Header->getParent()->hasOptSize() ||
      Header->hasAddressTaken() || Header->isEHPad())
    return std::nullopt;
  auto *Test = dyn_cast<ICmpInst>(Branch->getCondition());
  if (!Test || !Test->isEquality() || !Test->hasOneUse() ||
      !L->contains(Test) ||
      L->contains(
          Branch->getSuccessor(Test->getPredicate() == ICmpInst::ICMP_NE)) ||
      // Without a count, the counter might step over the bound.
      isa<SCEVCouldNotCompute>(Evolution.getExitCount(L, Latch)))
    return std::nullopt;
  for (BasicBlock *Block : L->blocks())
    if (any_of(*Block,
               [](Instruction &I) { return opaqueKind(&I) == Opaque::Cast; }))
      return std::nullopt;
  if (any_of(predecessors(Header), [](BasicBlock *Before) {
        return isa<CallBrInst>(Before->getTerminator());
      }))
    return std::nullopt;

  unsigned Bound = L->isLoopInvariant(Test->getOperand(1));
  if (!L->isLoopInvariant(Test->getOperand(Bound)))
    return std::nullopt;
  for (PHINode &Counter : Header->phis()) {
    if (Counter.getIncomingValueForBlock(Latch) !=
            Test->getOperand(1 - Bound) ||
        Evolution.getTypeSizeInBits(Counter.getType()) < 32 ||
        Evolution.getTypeSizeInBits(Counter.getType()) > 64)
      continue;
    auto *Series = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(&Counter));
    auto *Step =
        Series && Series->getLoop() == L
            ? dyn_cast<SCEVConstant>(Series->getStepRecurrence(Evolution))
            : nullptr;
    if (Step && Step->getAPInt().abs().ult(1 << 16))
      return CountedLoop{Latch, &Counter, Test, Bound,
                         Step->getAPInt().getSExtValue()};
  }
  return std::nullopt;
}

Instruction *stripMine(const CountedLoop &Plan) {
  BasicBlock *Header = Plan.Counter->getParent(), *Latch = Plan.Latch;
  SmallSetVector<BasicBlock *, 2> Entries(pred_begin(Header), pred_end(Header));
  Entries.remove(Latch);
  BasicBlock *Entry =
      SplitBlockPredecessors(Header, Entries.getArrayRef(), ".entry");
  BasicBlock *Batch = Entry->splitBasicBlock(Entry->getTerminator(), "batch");

  auto *Branch = cast<BranchInst>(Latch->getTerminator());
  unsigned Leaving = Branch->getSuccessor(0) == Header;
  BasicBlock *Exit = Branch->getSuccessor(Leaving);
  auto *More = BasicBlock::Create(Header->getContext(), "batch.end",
                                  Header->getParent(), Latch->getNextNode());
  Branch->setSuccessor(Leaving, More);
  Branch->setMetadata(ShortLoopMark, MDNode::get(Header->getContext(), {}));
  Exit->replacePhiUsesWith(Latch, More);
  Value *Bound = Plan.Test->getOperand(Plan.BoundOperand);
  IRBuilder<> B(More);
  B.SetCurrentDebugLocation(Branch->getDebugLoc());
  B.CreateCondBr(
      B.CreateICmpEQ(Plan.Test->getOperand(1 - Plan.BoundOperand), Bound), Exit,
      Batch);

  B.SetInsertPoint(Batch->getTerminator());
  for (PHINode &Inner : Header->phis()) {
    PHINode *Outer =
        B.CreatePHI(Inner.getType(), 2, Inner.getName() + ".batch");
    Outer->addIncoming(Inner.getIncomingValueForBlock(Batch), Entry);
    Outer->addIncoming(Inner.getIncomingValueForBlock(Latch), More);
    Inner.setIncomingValueForBlock(Batch, Outer);
  }

  // The distance is taken less one, since a distance of 0 is a full wrap.
  Value *Start = Plan.Counter->getIncomingValueForBlock(Batch);
  bool IsPointer = Start->getType()->isPointerTy();
  Type *Word = IsPointer ? B.getInt64Ty() : Start->getType();
  Value *From = IsPointer ? B.CreatePtrToInt(Start, Word) : Start;
  Value *To = IsPointer ? B.CreatePtrToInt(Bound, Word) : Bound;
  Value *Distance =
      Plan.Step > 0 ? B.CreateSub(To, From) : B.CreateSub(From, To);
  Value *Far =
      B.CreateICmpUGE(B.CreateSub(Distance, ConstantInt::get(Word, 1)),
                      ConstantInt::get(Word, BatchTrips * std::abs(Plan.Step)));
  Value *Span = ConstantInt::getSigned(Word, BatchTrips * Plan.Step);
  Value *Nearer =
      IsPointer ? B.CreatePtrAdd(Start, Span) : B.CreateAdd(Start, Span);
  Plan.Test->setOperand(Plan.BoundOperand,
                        B.CreateSelect(Far, Nearer, Bound, "batch.bound"));
  return &*Batch->getFirstInsertionPt();
}

} // namespace seedpoint
