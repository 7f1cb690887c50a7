#include "late/Clearing.h"

#include "late/Runtime.h"
#include "support/Callees.h"
#include "support/Opaque.h"

namespace seedpoint {

void clearArray(IRBuilder<> &B, Value *Object, Value *PayloadBytes) {
  constexpr uint64_t Step = 16, MostBytes = 4 * Step;
  Function *F = B.GetInsertBlock()->getParent();
  if (F->hasOptSize() || F->hasOptNone()) {
    B.CreateMemSet(Object, B.getInt8(0), PayloadBytes, Align(8));
    return;
  }
  BasicBlock *After = B.GetInsertBlock()->getNextNode();
  auto *Short = BasicBlock::Create(F->getContext(), "clear.short", F, After);
  auto *Long = BasicBlock::Create(F->getContext(), "clear.long", F, After);
  auto *Done = BasicBlock::Create(F->getContext(), "cleared", F, After);
  B.CreateCondBr(B.CreateICmpULE(PayloadBytes, B.getInt64(MostBytes)), Short,
                 Long);

  // The stores overlap, so that no branch has to guess the length. Each ends at
  // the payload's end or before, and at its start at the earliest.
  B.SetInsertPoint(Short);
  for (uint64_t End = Step; End <= MostBytes; End += Step) {
    Value *Clamped = End == MostBytes
                         ? PayloadBytes
                         : B.CreateBinaryIntrinsic(
                               Intrinsic::umin, PayloadBytes, B.getInt64(End));
    B.CreateMemSet(
        B.CreatePtrAdd(Object, B.CreateSub(Clamped, B.getInt64(Step))),
        B.getInt8(0), Step, Align(8));
  }
  B.CreateBr(Done);

  B.SetInsertPoint(Long);
  B.CreateMemSet(Object, B.getInt8(0), PayloadBytes, Align(8));
  B.CreateBr(Done);
  B.SetInsertPoint(Done);
}

namespace {

/// Follows each path from an allocation for as long as nothing can see the
/// elements. Until then the array has not escaped, so only the instructions
/// that name it can touch it.
class FillFinder {
public:
  /// Where a path ends: before an instruction, or on an edge from it.
  struct End {
    Instruction *At;
    std::optional<unsigned> Successor;
    /// How many bytes of elements this path has written, if any.
    Value *Filled;
  };
  SmallVector<End, 4> Ends;

  FillFinder(CallInst *Allocation, uint64_t HeadSize)
      : DL(Allocation->getDataLayout()), HeadSize(HeadSize) {
    Offsets[Allocation] = 0;
    follow(Allocation->getNextNode());
  }

private:
  uint64_t offsetOf(Value *Address) const { return Offsets.lookup(Address); }
  bool isOurs(Value *V) const { return Offsets.contains(V); }

  /// Each of these takes a destination, a source or a byte, and a length.
  bool isFill(Instruction &I) const {
    auto *Write = dyn_cast<MemIntrinsic>(&I);
    if (Write ? Write->isVolatile()
              : !is_contained({Opaque::Copy, Opaque::Move, Opaque::Fill},
                              opaqueKind(&I)))
      return false;
    return isOurs(I.getOperand(0)) && offsetOf(I.getOperand(0)) == HeadSize &&
           !isOurs(I.getOperand(1));
  }

  /// Whether the elements stay unseen. The head is cleared in any case.
  bool passes(Instruction &I) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (mayCollect(I) || returnsTwice(I) || I.isTerminator() ||
        (Call && Call->isMustTailCall()))
      return false;
    if (none_of(I.operands(), [&](Value *V) { return isOurs(V); }))
      return true;
    if (opaqueKind(&I) == Opaque::Cast && I.getType()->isPointerTy()) {
      Offsets.try_emplace(&I, offsetOf(I.getOperand(0)));
      return true;
    }
    APInt By(64, 0);
    if (auto *Step = dyn_cast<GetElementPtrInst>(&I);
        Step && Step->accumulateConstantOffset(DL, By)) {
      uint64_t Offset = offsetOf(Step->getPointerOperand()) + By.getZExtValue();
      Offsets[Step] = Offset;
      return true;
    }
    auto *Store = dyn_cast<StoreInst>(&I);
    if (Store ? isOurs(Store->getValueOperand()) : !isa<LoadInst>(I))
      return false;
    uint64_t Start = offsetOf(getLoadStorePointerOperand(&I));
    TypeSize Size = DL.getTypeStoreSize(getLoadStoreType(&I));
    return !Size.isScalable() && Start <= HeadSize &&
           Size.getFixedValue() <= HeadSize - Start;
  }

  void follow(Instruction *I) {
    for (; Steps && passes(*I); I = I->getNextNode())
      Steps -= !I->isDebugOrPseudoInst();
    if (isFill(*I))
      return Ends.push_back({I->getNextNode(), std::nullopt, I->getOperand(2)});
    if (!isa<BranchInst>(I) || !Branches)
      return Ends.push_back({I, std::nullopt, nullptr});
    --Branches;
    for (unsigned Index = 0; Index < I->getNumSuccessors(); ++Index) {
      BasicBlock *Next = I->getSuccessor(Index);
      if (Next->getSinglePredecessor() && Next->phis().empty())
        follow(&Next->front());
      else
        Ends.push_back({I, Index, nullptr});
    }
  }

  const DataLayout &DL;
  uint64_t HeadSize;
  SmallDenseMap<Value *, uint64_t, 8> Offsets;
  /// Each end costs a test and a call, so there are few.
  unsigned Steps = 64, Branches = 2;
};

} // namespace

bool clearAfterFilling(CallInst *Allocation, uint64_t HeadSize,
                       uint64_t MostInline) {
  FillFinder Paths(Allocation, HeadSize);
  if (none_of(Paths.Ends, [](FillFinder::End &E) { return E.Filled; }))
    return false;
  for (auto [At, Successor, Filled] : Paths.Ends) {
    if (Successor) {
      BasicBlock *Edge = SplitCriticalEdge(At, *Successor);
      if (Edge)
        At = Edge->getTerminator();
      else if (At->getNumSuccessors() > 1)
        At = &*At->getSuccessor(*Successor)->getFirstInsertionPt();
    }
    IRBuilder<> B(At);
    B.SetCurrentDebugLocation(Allocation->getDebugLoc());
    Value *IsLong =
        B.CreateICmpUGT(Allocation->getArgOperand(1), B.getInt64(MostInline));
    B.SetInsertPoint(ifRarely(IsLong, At));
    B.SetCurrentDebugLocation(Allocation->getDebugLoc());
    Filled = Filled ? B.CreateZExt(Filled, B.getInt64Ty()) : B.getInt64(0);
    callLeaf(B, EntryPoint::sp_clear_rest, {Allocation, Filled});
  }
  return true;
}

} // namespace seedpoint
