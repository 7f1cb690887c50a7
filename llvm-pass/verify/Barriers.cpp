// Checks that each store of a reference is followed by its barrier, or is of a
// kind that can never put a young object in an old one.
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Refusal.h"
#include "verify/Checks.h"

#include <map>

namespace seedpoint {
namespace {

struct Write {
  Value *Address, *Stored;
};

std::optional<Write> referenceWrite(Instruction &I) {
  std::optional<Write> Found;
  if (auto *Store = dyn_cast<StoreInst>(&I))
    Found = {Store->getPointerOperand(), Store->getValueOperand()};
  else if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
    Found = {Swap->getPointerOperand(), Swap->getNewValOperand()};
  else if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    Found = {Update->getPointerOperand(), Update->getValOperand()};
  else if (auto *Call = dyn_cast<IntrinsicInst>(&I);
           Call &&
           is_contained({Intrinsic::masked_store, Intrinsic::masked_scatter},
                        Call->getIntrinsicID()))
    Found = {Call->getArgOperand(1), Call->getArgOperand(0)};
  return Found && containsManaged(Found->Stored->getType()) ? Found
                                                            : std::nullopt;
}

using Place = std::pair<Value *, int64_t>;

Place placeOf(Value *Address, const DataLayout &DL) {
  APInt Offset(DL.getIndexTypeSizeInBits(Address->getType()), 0);
  Value *Base = Address->stripAndAccumulateConstantOffsets(DL, Offset, true);
  return {Base, Offset.getSExtValue()};
}

/// Empty assembly that gives back its operand hides a value from loop passes.
Value *stripCopy(Value *V) {
  auto *Call = dyn_cast<CallInst>(V);
  auto *Text = Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
  return Text && Text->getAsmString().empty() &&
                 Text->getConstraintString() == "=r,0"
             ? stripCopy(Call->getArgOperand(0))
             : V;
}

/// Lowering reloads or recomputes a root at each use, so one address may be two
/// equal expressions.
bool isSameValue(Value *A, Value *B, unsigned Depth = 8) {
  A = stripCopy(A), B = stripCopy(B);
  auto *Left = dyn_cast<Instruction>(A), *Right = dyn_cast<Instruction>(B);
  return A == B ||
         (Depth && Left && Right && !isa<CallBase, PHINode, AllocaInst>(Left) &&
          Left->isSameOperationAs(Right) &&
          all_of(zip(Left->operands(), Right->operands()), [&](auto Pair) {
            return isSameValue(std::get<0>(Pair), std::get<1>(Pair), Depth - 1);
          }));
}

bool covers(CallBase &Barrier, const Write &W) {
  if (W.Address->getType()->isVectorTy())
    return true;
  const DataLayout &DL = Barrier.getDataLayout();
  Place Slot = placeOf(Barrier.getArgOperand(0), DL),
        Start = placeOf(W.Address, DL);
  return isSameValue(Slot.first, Start.first) &&
         uint64_t(Slot.second - Start.second) <
             DL.getTypeStoreSize(W.Stored->getType()).getKnownMinValue();
}

/// Whether a barrier for `W` comes before any call that may collect, and before
/// any heap store of another block.
bool hasBarrier(Instruction &Store, const Write &W) {
  constexpr size_t MaxBlocks = 256;
  SmallSetVector<Instruction *, 8> Starts;
  Starts.insert(Store.getNextNode());
  for (size_t Next = 0; Next < std::min(Starts.size(), MaxBlocks); ++Next)
    for (Instruction *I = Starts[Next]; I; I = I->getNextNode()) {
      bool IsBarrier = isCallTo(I, EntryPoint::sp_barrier_slow) ||
                       isCallTo(I, EntryPoint::sp_barrier_range);
      if (IsBarrier && covers(*cast<CallBase>(I), W))
        return true;
      auto Other = Next ? referenceWrite(*I) : std::nullopt;
      if (mayCollect(*I) ||
          (Other && !isa<AllocaInst>(getUnderlyingObject(Other->Address))))
        break;
      if (I->isTerminator())
        for (BasicBlock *Block : successors(I))
          Starts.insert(&Block->front());
    }
  return false;
}

bool isAllocation(Value *V) {
  auto IsResult = [](Value *Result) {
    if (auto *Projection = dyn_cast<GCResultInst>(Result))
      Result = Projection->getArgOperand(0);
    auto *Call = dyn_cast<CallBase>(Result);
    return Call &&
           is_contained({EntryPoint::sp_alloc, EntryPoint::sp_alloc_slow,
                         EntryPoint::sp_alloc_unfilled},
                        entryPointOf(actualCallee(*Call)));
  };
  // The inline path makes its object from the bump pointer.
  auto *Join = dyn_cast<PHINode>(V);
  return Join ? Join->getNumIncomingValues() == 2 &&
                    any_of(Join->incoming_values(), IsResult) &&
                    any_of(Join->incoming_values(), IsaPred<IntToPtrInst>)
              : IsResult(V);
}

/// Finds where values came from, through what lowering has put in between.
class Origins {
public:
  explicit Origins(Function &F) : DL(F.getDataLayout()) {
    for (StoreInst *Store : collect<StoreInst>(F))
      if (containsManaged(Store->getValueOperand()->getType()) &&
          !isa<Constant>(Store->getValueOperand()))
        if (Place At = placeOf(Store->getPointerOperand(), DL);
            isa<AllocaInst>(At.first))
          InFrame[At].push_back(Store->getValueOperand());
  }

  bool all(Value *V, function_ref<bool(Value *)> Accept) const {
    SmallSetVector<Value *, 8> Seen;
    Seen.insert(V);
    for (size_t I = 0; I < Seen.size(); ++I) {
      if (Accept(Seen[I]))
        continue;
      auto Sources = sourcesOf(Seen[I]);
      if (Sources.empty())
        return false;
      Seen.insert(Sources.begin(), Sources.end());
    }
    return true;
  }

private:
  SmallVector<Value *, 2> sourcesOf(Value *V) const {
    auto *I = dyn_cast<Instruction>(V);
    if (!I)
      return {};
    if (auto *Moved = dyn_cast<GCRelocateInst>(I))
      return {Moved->getDerivedPtr()};
    if (isa<PHINode>(I))
      return to_vector_of<Value *, 2>(I->operands());
    if (isa<SelectInst>(I))
      return {I->getOperand(1), I->getOperand(2)};
    // An empty assembly statement hides a frame's address from loop passes.
    auto *Call = dyn_cast<CallInst>(I);
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(I) ||
        (Call && Call->isInlineAsm() && Call->arg_size() == 1 &&
         isa<AllocaInst>(I->getOperand(0))))
      return {I->getOperand(0)};
    if (Call)
      if (const Value *Same = getArgumentAliasingToReturnedPointer(Call, false))
        return {const_cast<Value *>(Same)};
    if (auto *Load = dyn_cast<LoadInst>(I))
      if (auto Found = InFrame.find(placeOf(Load->getPointerOperand(), DL));
          Found != InFrame.end())
        return Found->second;
    return {};
  }

  const DataLayout &DL;
  std::map<Place, SmallVector<Value *, 2>> InFrame;
};

bool isOutsideHeap(Value *Address) {
  auto *Parameter = dyn_cast<Argument>(Address);
  return isa<AllocaInst, Constant>(Address) ||
         (Parameter && Parameter->hasByValAttr());
}

bool isImmediate(Value *Stored) {
  using namespace PatternMatch;
  Value *Number;
  return isa<Constant>(Stored) ||
         (match(Stored, m_IntToPtr(m_BitCast(m_Value(Number)))) &&
          Number->getType()->isFloatingPointTy());
}

} // namespace

void verifyBarriers(Function &F, const Epochs &Collections) {
  std::optional<Origins> From;
  for (Instruction &I : instructions(F)) {
    auto W = referenceWrite(I);
    if (!W || isa<Constant>(W->Stored) ||
        isOutsideHeap(getUnderlyingObject(W->Address)) || hasBarrier(I, *W))
      continue;
    if (!From)
      From.emplace(F);
    auto IsNeverOld = [&](Value *Object) {
      SmallPtrSet<BasicBlock *, 16> Clean;
      return isOutsideHeap(Object) ||
             (isAllocation(Object) &&
              !Collections.between(cast<Instruction>(Object), &I, false,
                                   Clean));
    };
    if (!From->all(W->Address, IsNeverOld) &&
        !From->all(W->Stored, isImmediate))
      return refuse(&I, "a store of a reference has no write barrier",
                    VerifyCure);
  }
}

} // namespace seedpoint
