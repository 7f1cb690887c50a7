// The fast paths of polls and allocations. Neither can collect: only the cold
// call beside each becomes a statepoint, so only there are roots spilled.
#include "late/Clearing.h"
#include "late/Late.h"
#include "late/Runtime.h"
#include "support/Callees.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/Analysis/ConstantFolding.h"

namespace seedpoint {
namespace {

void expandPoll(CallInst *Poll, Runtime &RT) {
  IRBuilder<> B(Poll);
  // Volatile, since another thread sets it.
  Value *Flag = B.CreateAlignedLoad(B.getInt32Ty(),
                                    RT.field(B, offsetof(sp_mutator, poll)),
                                    Align(8), true, "poll");
  B.SetInsertPoint(ifRarely(B.CreateIsNotNull(Flag), Poll));
  B.SetCurrentDebugLocation(Poll->getDebugLoc());
  CallInst *Slow =
      B.CreateCall(RT.slowPath(EntryPoint::sp_poll_slow, B.getVoidTy(), {}));
  Slow->setCallingConv(CallingConv::PreserveMost);
  Slow->setDoesNotThrow();
  Poll->eraseFromParent();
}

/// An allocation whose descriptor is a constant that inline code can serve.
struct Allocation {
  CallBase *Call;
  uint64_t HeadSize, ElementSize;
  /// The payload's size, if it is a constant.
  std::optional<uint64_t> Payload;
  /// The payload's bytes that are written before anything could read them.
  BitVector Initialised;
  EntryPoint SlowPath = EntryPoint::sp_alloc_slow;

  uint64_t headerSize() const { return ElementSize ? 16 : 8; }
  uint64_t maxLength() const {
    return (SP_INLINE_MAX_BYTES - headerSize() - HeadSize) / ElementSize;
  }
};

bool isWeaklyOrdered(const Module &M) {
  return Triple(M.getTargetTriple()).isAArch64();
}

BitVector initialisedBytes(CallBase *Object, uint64_t Size) {
  const DataLayout &DL = Object->getDataLayout();
  BitVector Bytes(Size);
  // Stores after the fence may reach another thread later than the reference.
  if (isWeaklyOrdered(*Object->getModule()))
    return Bytes;
  SmallDenseMap<Value *, int64_t, 8> Offsets{{Object, 0}};
  Instruction *I = Object->getNextNode();
  if (auto *Invoke = dyn_cast<InvokeInst>(Object))
    I = &Invoke->getNormalDest()->front();
  for (unsigned Budget = 128; Budget-- && !I->isTerminator() && !mayCollect(*I);
       I = I->getNextNode()) {
    auto IsOurs = [&](Value *V) { return Offsets.contains(V); };
    if (none_of(I->operands(), IsOurs))
      continue;
    APInt By(64, 0);
    auto *Step = dyn_cast<GetElementPtrInst>(I);
    if (Step && Step->accumulateConstantOffset(DL, By)) {
      int64_t Offset = Offsets[Step->getPointerOperand()] + By.getSExtValue();
      Offsets[Step] = Offset;
      continue;
    }
    auto *Store = dyn_cast<StoreInst>(I);
    if (!Store || IsOurs(Store->getValueOperand()))
      break;
    Type *T = Store->getValueOperand()->getType();
    uint64_t Start = Offsets[Store->getPointerOperand()];
    uint64_t Length = DL.getTypeStoreSize(T).getKnownMinValue();
    if (!T->isAggregateType() && Start < Size && Length <= Size - Start)
      Bytes.set(Start, Start + Length);
  }
  return Bytes;
}

std::optional<Allocation> planAllocation(CallBase *Call) {
  auto *Descriptor = Call->arg_size() == 2
                         ? dyn_cast<GlobalVariable>(Call->getArgOperand(0))
                         : nullptr;
  if (!Descriptor || !Descriptor->isConstant() ||
      !Descriptor->hasDefinitiveInitializer() || Call->isMustTailCall() ||
      !Call->getType()->isPointerTy() ||
      !Call->getArgOperand(1)->getType()->isIntegerTy(64))
    return std::nullopt;
  // Anything unusual is left to the runtime, which checks descriptors.
  auto Field = [&](size_t Offset, unsigned Bits) {
    auto *Value = dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConst(
        Descriptor->getInitializer(), Type::getIntNTy(Call->getContext(), Bits),
        APInt(64, Offset), Call->getDataLayout()));
    return Value ? Value->getZExtValue() : UINT64_MAX;
  };
  Allocation A{Call,
               Field(offsetof(sp_type, head.size), 64),
               Field(offsetof(sp_type, element.size), 64),
               {},
               {}};
  if (Field(offsetof(sp_type, abi), 32) != SP_ABI_VERSION ||
      Field(offsetof(sp_type, align), 32) > 8 ||
      A.HeadSize > SP_INLINE_MAX_BYTES - A.headerSize() ||
      A.ElementSize > SP_INLINE_MAX_BYTES)
    return std::nullopt;
  Descriptor->setAlignment(
      std::max(Align(8), Descriptor->getAlign().valueOrOne()));

  auto *Length = dyn_cast<ConstantInt>(Call->getArgOperand(1));
  if (!A.ElementSize)
    A.Payload = alignTo(A.HeadSize, 8);
  else if (Length && Length->getZExtValue() > A.maxLength())
    return std::nullopt;
  else if (Length)
    A.Payload = alignTo(A.HeadSize + Length->getZExtValue() * A.ElementSize, 8);
  if (auto *Invoke = dyn_cast<InvokeInst>(Call))
    isolateNormalEdge(Invoke);
  if (A.Payload)
    A.Initialised = initialisedBytes(Call, *A.Payload);
  else if (isa<CallInst>(Call) && !Field(offsetof(sp_type, element.refs), 64) &&
           !Field(offsetof(sp_type, element.values), 64) &&
           !Field(offsetof(sp_type, element.run_count), 64) &&
           clearAfterFilling(cast<CallInst>(Call), A.HeadSize, A.maxLength()))
    A.SlowPath = EntryPoint::sp_alloc_unfilled;
  return A;
}

void clearFixedPayload(IRBuilder<> &B, const Allocation &A, Value *Object) {
  auto IsFilled = [&](uint64_t Word) {
    return A.Initialised.find_first_unset_in(Word, Word + 8) < 0;
  };
  for (uint64_t Start = 0, End = 0; Start < *A.Payload; Start = End + 8) {
    for (End = Start; End < *A.Payload && !IsFilled(End);)
      End += 8;
    if (End > Start)
      B.CreateMemSet(B.CreatePtrAdd(Object, B.getInt64(Start)), B.getInt8(0),
                     End - Start, Align(8));
  }
}

/// The nursery is larger than the nearest caches, so each new line would miss.
/// A prefetch never faults, and so may pass the end of the buffer.
void prefetchAfter(IRBuilder<> &B, Value *Top) {
  constexpr uint64_t Distance = 2048;
  constexpr unsigned ForWriting = 1, NearestCache = 3, Data = 1;
  B.CreateIntrinsic(
      Intrinsic::prefetch, B.getPtrTy(),
      {B.CreateIntToPtr(B.CreateAdd(Top, B.getInt64(Distance)), B.getPtrTy()),
       B.getInt32(ForWriting), B.getInt32(NearestCache), B.getInt32(Data)});
}

/// The heap is walked up to `top`, so a cell must be whole before that moves: a
/// signal handler may jump away, or another thread fork, at any instruction.
/// AArch64 may also show another thread a reference before the object's header.
void finishInitialising(IRBuilder<> &B) {
  if (isWeaklyOrdered(*B.GetInsertBlock()->getModule()))
    B.CreateCall(InlineAsm::get(FunctionType::get(B.getVoidTy(), false),
                                "dmb ishst", "~{memory}", true));
  else
    B.CreateFence(AtomicOrdering::Release, SyncScope::SingleThread);
}

void expandAllocation(const Allocation &A, Runtime &RT) {
  CallBase *Call = A.Call;
  Function *F = Call->getFunction();
  Value *Descriptor = Call->getArgOperand(0), *Length = Call->getArgOperand(1);
  auto *Invoke = dyn_cast<InvokeInst>(Call);
  BasicBlock *Head = Call->getParent();
  BasicBlock *Join =
      Invoke ? Invoke->getNormalDest()
             : Head->splitBasicBlock(Call->getNextNode(), "allocated");
  BasicBlock *Slow = Head->splitBasicBlock(Call, "allocate.slow");
  BasicBlock *Fast = BasicBlock::Create(F->getContext(), "allocate", F, Slow);
  Head->getTerminator()->eraseFromParent();

  IRBuilder<> B(Head);
  B.SetCurrentDebugLocation(Call->getDebugLoc());
  Value *Payload = B.getInt64(A.Payload.value_or(0));
  if (!A.Payload)
    Payload =
        B.CreateAnd(B.CreateAdd(B.CreateMul(Length, B.getInt64(A.ElementSize)),
                                B.getInt64(A.HeadSize + 7)),
                    ~uint64_t(7));
  // The bump pointer stays an integer, or each object would be derived from
  // the one before.
  Value *TopField = RT.field(B, offsetof(sp_mutator, top));
  Value *Top = B.CreateAlignedLoad(B.getInt64Ty(), TopField, Align(8), "top");
  Value *End =
      B.CreateAdd(Top, B.CreateAdd(Payload, B.getInt64(A.headerSize())));
  Value *Full = B.CreateICmpUGT(
      End, B.CreateAlignedLoad(B.getInt64Ty(),
                               RT.field(B, offsetof(sp_mutator, limit)),
                               Align(8), "limit"));
  if (!A.Payload)
    Full = B.CreateOr(B.CreateICmpUGT(Length, B.getInt64(A.maxLength())), Full);
  B.CreateCondBr(Full, Slow, Fast,
                 MDBuilder(F->getContext()).createBranchWeights(1, 1 << 20));

  B.SetInsertPoint(Fast);
  prefetchAfter(B, End);
  Value *Object = B.CreateIntToPtr(B.CreateAdd(Top, B.getInt64(A.headerSize())),
                                   Call->getType());
  if (!A.Payload)
    clearArray(B, Object, Payload);
  B.CreateAlignedStore(
      B.CreatePtrAdd(Descriptor,
                     B.getInt64(A.ElementSize ? SP_HEADER_ARRAY : 0)),
      B.CreatePtrAdd(Object, B.getInt64(-8)), Align(8));
  if (A.ElementSize)
    B.CreateAlignedStore(
        B.CreateOr(B.CreateShl(Length, SP_LENGTH_SHIFT), SP_LENGTH_TAG),
        B.CreatePtrAdd(Object, B.getInt64(-16)), Align(8));
  if (A.Payload)
    clearFixedPayload(B, A, Object);
  finishInitialising(B);
  B.CreateAlignedStore(End, TopField, Align(8));
  B.CreateBr(Join);
  Fast = B.GetInsertBlock();

  B.SetInsertPoint(Join, Join->begin());
  PHINode *Result = B.CreatePHI(Call->getType(), 2);
  Result->takeName(Call);
  Call->replaceAllUsesWith(Result);
  Result->addIncoming(Object, Fast);
  Result->addIncoming(Call, Slow);
  // The unwinder restores only the registers that a C call preserves.
  if (Invoke)
    return;
  Call->setCalledFunction(RT.slowPath(A.SlowPath, Call->getType(),
                                      Call->getFunctionType()->params()));
  Call->setCallingConv(CallingConv::PreserveMost);
}

} // namespace

void expandFastPaths(Function &F, Runtime &RT) {
  // All are planned first, while each allocation still shares a block with the
  // stores that fill it. Last first keeps the tails of split blocks short.
  SmallVector<std::pair<CallBase *, std::optional<Allocation>>, 8> Plans;
  for (CallBase *Call : collect<CallBase>(F)) {
    if (isCallTo(Call, EntryPoint::sp_safepoint) && !Call->isMustTailCall())
      Plans.emplace_back(
          isa<InvokeInst>(Call) ? changeToCall(cast<InvokeInst>(Call)) : Call,
          std::nullopt);
    else if (auto Plan = isCallTo(Call, EntryPoint::sp_alloc)
                             ? planAllocation(Call)
                             : std::nullopt)
      Plans.emplace_back(Call, std::move(Plan));
  }
  for (auto &[Call, Plan] : reverse(Plans))
    if (Plan)
      expandAllocation(*Plan, RT);
    else
      expandPoll(cast<CallInst>(Call), RT);
  removeUnreachableBlocks(F);
}

} // namespace seedpoint
