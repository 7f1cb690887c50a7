#include "late/StripMine.h"

#include "support/Opaque.h"
#include "support/ShortLoops.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"

namespace seedpoint {

using namespace PatternMatch;

static constexpr int64_t BatchTrips = 1024;
/// In a longer body a poll's cost is lost anyway.
static constexpr uint64_t MaxBodyWork = 100;
/// A batch of such steps fits in 32 bits.
static constexpr int64_t MaxStep = 1 << 20;

static bool canRunInBatches(Loop *L, uint64_t Work) {
  BasicBlock *Header = L->getHeader();
  auto HoldsAddress = [](BasicBlock *Block) {
    return any_of(
        *Block, [](Instruction &I) { return opaqueKind(&I) == Opaque::Cast; });
  };
  return L->isInnermost() && Work <= MaxBodyWork &&
         !Header->getParent()->hasOptSize() && !Header->hasAddressTaken() &&
         !Header->isEHPad() && none_of(L->blocks(), HoldsAddress) &&
         none_of(predecessors(Header), [](BasicBlock *Before) {
           return isa<CallBrInst>(Before->getTerminator());
         });
}

/// A loop that waits for its counter to equal the bound needs a constant step
/// and a known count, or the counter might step over the bound.
static Value *exactStep(Loop *L, PHINode &Counter, ScalarEvolution &Evolution) {
  auto *Series = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(&Counter));
  auto *Step =
      Series && Series->getLoop() == L
          ? dyn_cast<SCEVConstant>(Series->getStepRecurrence(Evolution))
          : nullptr;
  if (!Step || Step->getAPInt().abs().uge(MaxStep) ||
      isa<SCEVCouldNotCompute>(Evolution.getExitCount(L, L->getLoopLatch())))
    return nullptr;
  return Step->getValue();
}

std::optional<CountedLoop> planStripMining(Loop *L, uint64_t Work,
                                           ScalarEvolution &Evolution) {
  BasicBlock *Latch = L->getLoopLatch();
  auto *Branch = Latch ? dyn_cast<BranchInst>(Latch->getTerminator()) : nullptr;
  if (!Branch || !Branch->isConditional() || !L->isLoopExiting(Latch) ||
      !canRunInBatches(L, Work))
    return std::nullopt;
  auto *Test = dyn_cast<ICmpInst>(Branch->getCondition());
  if (!Test || !Test->hasOneUse() || !L->contains(Test))
    return std::nullopt;
  unsigned Bound = L->isLoopInvariant(Test->getOperand(1));
  Value *Next = Test->getOperand(1 - Bound);
  uint64_t Bits = Evolution.getTypeSizeInBits(Next->getType());
  if (!L->isLoopInvariant(Test->getOperand(Bound)) || Bits < 32 || Bits > 64)
    return std::nullopt;
  ICmpInst::Predicate Continues =
      Bound ? Test->getPredicate() : Test->getSwappedPredicate();
  if (Branch->getSuccessor(0) != L->getHeader())
    Continues = ICmpInst::getInversePredicate(Continues);

  for (PHINode &Counter : L->getHeader()->phis()) {
    Value *Step = nullptr;
    if (Counter.getIncomingValueForBlock(Latch) != Next)
      continue;
    if (Continues == ICmpInst::ICMP_NE)
      Step = exactStep(L, Counter, Evolution);
    else if (!ICmpInst::isStrictPredicate(Continues) ||
             !match(Next, m_c_Add(m_Specific(&Counter), m_Value(Step))))
      continue;
    if (Step && L->isLoopInvariant(Step))
      return CountedLoop{Latch, &Counter, Step, Test, Bound, Continues};
  }
  return std::nullopt;
}

static Value *nearerExactBound(IRBuilder<> &B, Value *Start, Value *Bound,
                               ConstantInt *Step) {
  auto Number = [&](Value *V) {
    return B.CreateBitOrPointerCast(V, Step->getType());
  };
  Value *Distance = Step->isNegative()
                        ? B.CreateSub(Number(Start), Number(Bound))
                        : B.CreateSub(Number(Bound), Number(Start));
  // The distance is taken less one, since a distance of 0 is a full wrap.
  Value *Far = B.CreateICmpUGE(
      B.CreateSub(Distance, ConstantInt::get(Step->getType(), 1)),
      B.getInt(Step->getValue().abs() * BatchTrips));
  Value *Span = B.getInt(Step->getValue() * BatchTrips);
  return B.CreateSelect(Far,
                        Start->getType()->isPointerTy()
                            ? B.CreatePtrAdd(Start, Span)
                            : B.CreateAdd(Start, Span),
                        Bound, "batch.bound");
}

/// Any bound short of the real one is safe, since the real test follows it. The
/// counter cannot pass its own value a batch ahead, even if that wraps; and
/// with a step that is too large or goes the wrong way, each batch is one trip.
static Value *nearerOrderedBound(IRBuilder<> &B, Value *Start, Value *Bound,
                                 const CountedLoop &Plan) {
  Type *T = Start->getType();
  bool Rises = ICmpInst::isLT(Plan.Continues),
       Signed = ICmpInst::isSigned(Plan.Continues);
  unsigned Bits = T->getIntegerBitWidth();
  APInt Stop = Rises ? (Signed ? APInt::getSignedMinValue(Bits)
                               : APInt::getMinValue(Bits))
                     : (Signed ? APInt::getSignedMaxValue(Bits)
                               : APInt::getMaxValue(Bits));
  Value *Modest = B.CreateICmpULT(Rises ? Plan.Step : B.CreateNeg(Plan.Step),
                                  ConstantInt::get(T, MaxStep));
  Value *Ahead = B.CreateAdd(
      Start, B.CreateMul(Plan.Step, ConstantInt::get(T, BatchTrips)));
  Ahead =
      B.CreateSelect(B.CreateICmp(Plan.Continues, Ahead, Bound), Ahead, Bound);
  return B.CreateSelect(Modest, Ahead, B.getInt(Stop), "batch.bound");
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
  markShort(Latch, Header);
  Exit->replacePhiUsesWith(Latch, More);
  Value *Bound = Plan.Test->getOperand(Plan.BoundOperand);
  IRBuilder<> B(More);
  B.SetCurrentDebugLocation(Branch->getDebugLoc());
  B.CreateCondBr(
      B.CreateICmp(Plan.Continues, Plan.Test->getOperand(1 - Plan.BoundOperand),
                   Bound),
      Batch, Exit, MDBuilder(Header->getContext()).createBranchWeights(1, 8));

  B.SetInsertPoint(Batch, Batch->begin());
  for (PHINode &Inner : Header->phis()) {
    PHINode *Outer =
        B.CreatePHI(Inner.getType(), 2, Inner.getName() + ".batch");
    Outer->addIncoming(Inner.getIncomingValueForBlock(Batch), Entry);
    Outer->addIncoming(Inner.getIncomingValueForBlock(Latch), More);
    Inner.setIncomingValueForBlock(Batch, Outer);
  }
  Value *Start = Plan.Counter->getIncomingValueForBlock(Batch);
  // Its flags spoke of the old bound.
  Plan.Test->dropPoisonGeneratingFlags();
  Plan.Test->setOperand(
      Plan.BoundOperand,
      Plan.Continues == ICmpInst::ICMP_NE
          ? nearerExactBound(B, Start, Bound, cast<ConstantInt>(Plan.Step))
          : nearerOrderedBound(B, Start, Bound, Plan));
  return &*Batch->getFirstInsertionPt();
}

} // namespace seedpoint
