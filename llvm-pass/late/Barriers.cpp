// A minor collection must know every old slot that holds a young reference. So
// each write that can make one is followed, with no safepoint between, by the
// test that abi.h describes. Raw pointers get it too: they may be into the
// heap.
#include "late/Late.h"
#include "late/Runtime.h"
#include "support/Callees.h"
#include "support/LiveRanges.h"
#include "support/Managed.h"
#include "support/ModuleOptions.h"
#include "support/Opaque.h"
#include "support/Refusal.h"
#include "support/Slots.h"

namespace seedpoint {
namespace {

using namespace PatternMatch;

/// A write of `Stored` if its type is known, and otherwise of `Length` bytes.
struct Write {
  Value *Address;
  Value *Stored = nullptr, *Length = nullptr, *Mask = nullptr;
  /// An atomic library call may write this as well.
  Value *Output = nullptr;
};

void refuseIntrinsic(CallBase *Call) {
  refuse(Call, "this intrinsic stores references in a way that has no barrier",
         "use a plain, masked or scatter store");
}

std::optional<Write> describeWrite(Instruction &I) {
  auto Store = [&](Value *Address, Value *Stored) -> std::optional<Write> {
    if (containsManaged(Stored->getType()))
      return Write{Address, Stored};
    // An atomic whose ends were all untyped may still have moved a reference.
    auto *Part = dyn_cast<ExtractValueInst>(Stored);
    auto *Source =
        dyn_cast<Instruction>(Part ? Part->getAggregateOperand() : Stored);
    // A pair of words stays untyped even when its ends are not.
    bool MayHold =
        Stored->getType()->isIntegerTy(128) ||
        (Stored->getType()->isIntegerTy(64) && isManaged(Address->getType()));
    if (!MayHold || !(I.isAtomic() || (Source && Source->isAtomic())))
      return std::nullopt;
    return Write{Address, Stored,
                 ConstantInt::get(Type::getInt64Ty(I.getContext()),
                                  Stored->getType()->getIntegerBitWidth() / 8)};
  };
  if (auto *Plain = dyn_cast<StoreInst>(&I))
    return Store(Plain->getPointerOperand(), Plain->getValueOperand());
  if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
    return Store(Swap->getPointerOperand(), Swap->getNewValOperand());
  if (auto *Swap = dyn_cast<AtomicRMWInst>(&I);
      Swap && Swap->getOperation() == AtomicRMWInst::Xchg)
    return Store(Swap->getPointerOperand(), Swap->getValOperand());

  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return std::nullopt;
  if (is_contained({Opaque::Copy, Opaque::Move}, opaqueKind(Call)) ||
      (isa<AnyMemTransferInst>(Call) &&
       isManaged(Call->getArgOperand(0)->getType())))
    return isReferenceFree(Call->getArgOperand(1))
               ? std::nullopt
               : std::optional(Write{Call->getArgOperand(0), nullptr,
                                     Call->getArgOperand(2)});
  if (auto Copy = libraryCopy(*Call))
    return Write{Copy->Destination, nullptr, Copy->Length, nullptr,
                 Copy->Output};
  if (externalName(*Call).starts_with("llvm.experimental.memset.pattern") &&
      containsManaged(Call->getArgOperand(1)->getType()) &&
      !isa<Constant>(Call->getArgOperand(1)))
    refuseIntrinsic(Call);
  if (!isa<IntrinsicInst>(Call) || !Call->getType()->isVoidTy() ||
      Call->arg_empty() || !Call->getArgOperand(0)->getType()->isVectorTy() ||
      !isManaged(Call->getArgOperand(0)->getType()))
    return std::nullopt;
  if (is_contained({Intrinsic::masked_store, Intrinsic::masked_scatter},
                   Call->getIntrinsicID()))
    return Write{Call->getArgOperand(1), Call->getArgOperand(0), nullptr,
                 Call->getArgOperand(Call->arg_size() - 1)};
  if (Call->getCalledFunction()->getName().contains("store") ||
      Call->getCalledFunction()->getName().contains("scatter"))
    refuseIntrinsic(Call);
  return std::nullopt;
}

/// Constants, and tagged or ambiguous words made from a double.
bool isNeverYoung(Value *Stored) {
  Value *Source;
  return isa<Constant>(Stored) ||
         (!isInSpace(Stored->getType(), SP_REF_ADDRESS_SPACE) &&
          match(Stored, m_IntToPtr(m_BitCast(m_Value(Source)))) &&
          Source->getType()->isFloatingPointTy());
}

bool isNeverOld(Instruction &I, Value *Address, const LiveRanges &Points) {
  Value *Object = getUnderlyingObject(Address, 16);
  if (isa<AllocaInst, GlobalVariable>(Object))
    return true;
  if (auto *Parameter = dyn_cast<Argument>(Object))
    return Parameter->hasByValAttr();
  // An object is young until the first safepoint after its allocation.
  uint64_t Blocks = 32;
  return isCallTo(Object, EntryPoint::sp_alloc) &&
         Points.forEach(Object, &I.getOperandUse(0), Blocks,
                        [](Instruction *) { return false; });
}

struct StateTable {
  StateTable(IRBuilder<> &B, Runtime &RT)
      : Mask(B.CreateLoad(B.getInt64Ty(),
                          RT.field(B, offsetof(sp_mutator, block_mask)))),
        Start(B.CreateLoad(B.getPtrTy(),
                           RT.field(B, offsetof(sp_mutator, block_states)))) {}
  Value *Mask, *Start;
};

Value *stateOf(IRBuilder<> &B, const StateTable &Table, Value *Word) {
  if (Word->getType()->isPointerTy())
    Word = B.CreatePtrToInt(Word, B.getInt64Ty());
  Value *Index = B.CreateAnd(B.CreateLShr(Word, SP_BLOCK_SHIFT), Table.Mask);
  return B.CreateLoad(B.getInt8Ty(), B.CreatePtrAdd(Table.Start, Index),
                      "state");
}

Value *hasState(IRBuilder<> &B, const StateTable &Table, Value *Word,
                uint8_t State) {
  return B.CreateIsNotNull(B.CreateAnd(stateOf(B, Table, Word), State));
}

bool makesNoCall(const Loop &L) {
  return all_of(L.blocks(), [](BasicBlock *Block) {
    return none_of(*Block, [](Instruction &I) {
      return mayCollect(I) && !isCallTo(&I, EntryPoint::sp_poll_slow);
    });
  });
}

/// Makes what is built next run only if `Condition` holds.
void narrow(IRBuilder<> &B, Value *Condition, bool Rare) {
  Instruction *At = &*B.GetInsertPoint();
  DebugLoc Where = B.getCurrentDebugLocation();
  B.SetInsertPoint(
      Rare ? ifRarely(Condition, At)
           : SplitBlockAndInsertIfThen(
                 Condition, At->getIterator(), false,
                 MDBuilder(At->getContext()).createBranchWeights(1, 12)));
  B.SetCurrentDebugLocation(Where);
}

void remember(IRBuilder<> &B, Runtime &RT, Value *Slot, Type *Stored) {
  if (isAmbiguous(Stored))
    Slot = B.CreatePtrAdd(Slot, B.getInt64(SP_BARRIER_UNTYPED));
  CallInst *Call = B.CreateCall(
      RT.slowPath(EntryPoint::sp_barrier_slow, B.getVoidTy(), B.getPtrTy()),
      B.CreateAddrSpaceCast(Slot, B.getPtrTy()));
  Call->setCallingConv(CallingConv::PreserveMost);
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::get(B.getContext(), LeafAttribute));
}

/// Works a slot's address out again, from copies of its indices. Loop strength
/// reduction would otherwise keep a counter for each slot of the cold path.
Value *recomputeAddress(IRBuilder<> &B, Value *Slot, unsigned Depth = 2) {
  auto *Step = dyn_cast<GetElementPtrInst>(Slot);
  if (!Step || !Depth)
    return Slot;
  Instruction *Again = Step->clone();
  Again->setOperand(0, recomputeAddress(B, Step->getOperand(0), Depth - 1));
  for (Use &Index : drop_begin(Again->operands()))
    if (!isa<Constant>(Index) && Index->getType()->isIntegerTy(64))
      Index.set(createOpaqueCopy(B, Index));
  return B.Insert(Again);
}

/// Whether two plain stores are near each other, with no call between.
bool canShareBranch(Instruction *First, Instruction *Second) {
  auto IsPlain = [](Instruction *I) {
    auto *Store = dyn_cast<StoreInst>(I);
    return Store && Store->isSimple() &&
           Store->getValueOperand()->getType()->isPointerTy();
  };
  if (!IsPlain(First) || !IsPlain(Second))
    return false;
  Instruction *I = First;
  for (unsigned Budget = 16; Budget-- && I && I != Second && !isa<CallBase>(I);)
    I = I->getNextNode();
  return I == Second;
}

/// One branch after the last store serves them all, and leaves the code between
/// them in one block for the back end to combine and schedule.
void insertSharedBarrier(ArrayRef<Instruction *> Stores, Runtime &RT,
                         std::optional<StateTable> Loaded) {
  BuilderAfter First(Stores.front());
  StateTable Table = Loaded ? *Loaded : StateTable(First, RT);
  Value *States = nullptr;
  for (Instruction *I : Stores) {
    BuilderAfter B(I);
    if (I == Stores.front())
      B.SetInsertPoint(&*First.GetInsertPoint());
    Value *State = stateOf(B, Table, cast<StoreInst>(I)->getValueOperand());
    States = States ? B.CreateOr(States, State) : State;
  }
  BuilderAfter B(cast<Instruction>(States));
  narrow(B, B.CreateIsNotNull(B.CreateAnd(States, SP_BLOCK_YOUNG)), false);
  Instruction *Rest = &*B.GetInsertPoint();
  for (Instruction *I : Stores) {
    auto *Store = cast<StoreInst>(I);
    Value *Slot = Store->getPointerOperand();
    B.SetInsertPoint(Rest);
    B.SetCurrentDebugLocation(I->getDebugLoc());
    if (Loaded)
      Slot = recomputeAddress(B, Slot);
    narrow(B, hasState(B, Table, Slot, SP_BLOCK_OLD), true);
    // Reading the slot again frees a register. If it has been written since,
    // that write has a barrier of its own.
    LoadInst *Now =
        B.CreateAlignedLoad(Store->getValueOperand()->getType(), Slot,
                            Store->getAlign(), /*isVolatile=*/true);
    narrow(B, hasState(B, Table, Now, SP_BLOCK_YOUNG), false);
    remember(B, RT, Slot, Now->getType());
  }
}

void insertBarrier(Instruction *I, Runtime &RT,
                   std::optional<StateTable> Loaded) {
  Write W = *describeWrite(*I);
  if (auto *Invoke = dyn_cast<InvokeInst>(I))
    isolateNormalEdge(Invoke);
  if (auto *Call = dyn_cast<CallInst>(I))
    Call->setTailCall(false);
  BuilderAfter B(I);
  StateTable Table = Loaded ? *Loaded : StateTable(B, RT);
  if (W.Output)
    callLeaf(B, EntryPoint::sp_barrier_range,
             {B.CreateAddrSpaceCast(W.Output, B.getPtrTy()), W.Length});
  if (W.Length) {
    if (W.Stored && W.Stored->getType()->isIntegerTy(64))
      narrow(B, hasState(B, Table, W.Stored, SP_BLOCK_YOUNG), false);
    narrow(B, hasState(B, Table, W.Address, SP_BLOCK_OLD), true);
    callLeaf(B, EntryPoint::sp_barrier_range,
             {B.CreateAddrSpaceCast(W.Address, B.getPtrTy()),
              B.CreateZExt(W.Length, B.getInt64Ty())});
    return;
  }

  // One test of the object serves all of a vector's lanes.
  bool Scalar = W.Stored->getType()->isPointerTy();
  bool Scattered = W.Address->getType()->isVectorTy();
  bool TestedOnce = !Scalar && !W.Mask;
  if (TestedOnce)
    narrow(B, hasState(B, Table, W.Address, SP_BLOCK_OLD), false);
  SmallVector<uint64_t, 4> Offsets;
  forEachField(W.Stored->getType(), I->getDataLayout(),
               [&](Type *Field, ArrayRef<unsigned>, uint64_t Offset) {
                 if (isManaged(Field))
                   for (uint64_t At = 0;
                        At < I->getDataLayout().getTypeStoreSize(Field);
                        At += 8)
                     Offsets.push_back(Offset + At);
               });
  auto Lanes = extractManaged(B, W.Stored);
  Instruction *Rest = &*B.GetInsertPoint();
  for (auto [Lane, Stored] : enumerate(Lanes)) {
    if (isNeverYoung(Stored))
      continue;
    B.SetInsertPoint(Rest);
    B.SetCurrentDebugLocation(I->getDebugLoc());
    if (W.Mask)
      narrow(B, B.CreateExtractElement(W.Mask, Lane), false);
    narrow(B, hasState(B, Table, Stored, SP_BLOCK_YOUNG), TestedOnce);
    Value *Slot = Scattered ? B.CreateExtractElement(W.Address, Lane)
                  : Scalar
                      ? W.Address
                      : B.CreatePtrAdd(W.Address, B.getInt64(Offsets[Lane]));
    if (!TestedOnce)
      narrow(B, hasState(B, Table, Slot, SP_BLOCK_OLD), true);
    remember(B, RT, Slot, Stored->getType());
  }
}

} // namespace

void rememberAssemblyOutputs(Function &F) {
  for (CallBase *Call : collect<CallBase>(F)) {
    auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand());
    if (!Assembly)
      continue;
    unsigned Next = 0;
    for (const auto &Constraint : Assembly->ParseConstraints()) {
      if (!Constraint.hasArg())
        continue;
      Value *Address = Call->getArgOperand(Next);
      Type *Written = Call->getParamElementType(Next++);
      if (Constraint.Type != InlineAsm::isOutput || !containsManaged(Written) ||
          isa<AllocaInst, GlobalVariable>(getUnderlyingObject(Address)))
        continue;
      auto *Plain = dyn_cast<CallInst>(Call);
      if (!Plain)
        return refuse(Call,
                      "assembly that may jump stores a reference, so no "
                      "barrier can follow it",
                      "store it in a local, or use a plain asm statement");
      BuilderAfter B(Plain);
      callLeaf(B, EntryPoint::sp_barrier_range,
               {B.CreateAddrSpaceCast(Address, B.getPtrTy()),
                B.getInt64(F.getDataLayout().getTypeStoreSize(Written))});
    }
  }
}

SmallVector<Instruction *> findBarriers(Function &F, InjectedFault &Drop) {
  LiveRanges Points(collectingCalls(F));
  SmallVector<Instruction *> Writes;
  for (Instruction &I : instructions(F)) {
    auto W = describeWrite(I);
    if (!W || (W->Stored && isNeverYoung(W->Stored)) ||
        (!W->Output && isNeverOld(I, W->Address, Points)))
      continue;
    if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isMustTailCall())
      refuse(Call,
             "a copy that may move references is a 'musttail' call, so "
             "no barrier can follow it",
             "make it an ordinary call");
    else if (!Drop.dropsNext())
      Writes.push_back(&I);
  }
  return Writes;
}

void insertBarriers(ArrayRef<Instruction *> Writes, Runtime &RT) {
  if (Writes.empty())
    return;
  // The table changes only when a thread attaches, which takes a call. A small
  // loop that makes none keeps it in registers.
  DominatorTree Tree(*Writes[0]->getFunction());
  LoopInfo Loops(Tree);
  DenseMap<Loop *, std::optional<StateTable>> InLoop;
  SmallVector<std::optional<StateTable>> Tables;
  for (Instruction *I : Writes) {
    Loop *L = Loops.getLoopFor(I->getParent());
    auto [Entry, New] = InLoop.try_emplace(L);
    if (New && L && L->isInnermost() && L->getNumBlocks() <= 8 &&
        makesNoCall(*L)) {
      IRBuilder<> B(
          Tree[L->getHeader()]->getIDom()->getBlock()->getTerminator());
      if (!isa<CallBase>(*B.GetInsertPoint()))
        Entry->second.emplace(B, RT);
    }
    Tables.push_back(Entry->second);
  }
  // Last first: splitting a block moves its tail, and this keeps tails short.
  constexpr size_t MostShared = 4;
  for (size_t End = Writes.size(), I; End; End = I) {
    for (I = End - 1;
         I && End - I < MostShared && canShareBranch(Writes[I - 1], Writes[I]);)
      --I;
    if (End - I > 1)
      insertSharedBarrier(Writes.slice(I, End - I), RT, Tables[I]);
    else
      insertBarrier(Writes[I], RT, Tables[I]);
  }
}

} // namespace seedpoint
