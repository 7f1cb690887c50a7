#include "support/RawArguments.h"

#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Opaque.h"

namespace seedpoint {

static bool hasRoomForAddress(Type *T) {
  if (T->isAggregateType())
    return any_of(T->subtypes(), hasRoomForAddress);
  T = T->getScalarType();
  return isInSpace(T, 0) || (T->isIntegerTy() && T->getIntegerBitWidth() >= 64);
}

static AllocaInst *localAt(Value *Pointer) {
  return Pointer->getType()->isPointerTy()
             ? dyn_cast<AllocaInst>(getUnderlyingObject(Pointer, 0))
             : nullptr;
}

static bool isCopy(const Instruction &I) {
  return isa<MemTransferInst>(I) ||
         is_contained({Opaque::Copy, Opaque::Move}, opaqueKind(&I));
}

bool givesAddress(Instruction &I) {
  if (opaqueKind(&I) == Opaque::Cast)
    return addressTakenFrom(&I);
  auto *Call = dyn_cast<CallBase>(&I);
  Function *Callee = Call ? calleeOf(*Call) : nullptr;
  return Callee && (Callee->hasFnAttribute(ReturnsAddressAttribute) ||
                    isCallTo(Call, EntryPoint::sp_borrow));
}

RawArguments::RawArguments(Function &F,
                           function_ref<bool(Instruction &)> IsSource,
                           function_ref<bool(CallBase &)> Lends) {
  SmallVector<CallBase *> Lenders;
  for (Instruction &I : instructions(F)) {
    if (IsSource(I))
      Addresses.insert(&I);
    if (auto *Call = dyn_cast<CallBase>(&I); Call && Lends && Lends(*Call))
      Lenders.push_back(Call);
  }
  if (Addresses.empty() && Lenders.empty())
    return;
  indexLocals(F);
  for (CallBase *Call : Lenders)
    addHoldersAmong(*Call);
  for (size_t I = 0; I < Addresses.size(); ++I)
    for (Use &U : Addresses[I]->uses())
      follow(U);
}

void RawArguments::indexLocals(Function &F) {
  for (Instruction &I : instructions(F)) {
    if (isa<LoadInst>(I) || isCopy(I)) {
      if (AllocaInst *From = localAt(I.getOperand(isa<LoadInst>(I) ? 0 : 1)))
        Readers[From].push_back(&I);
    } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
      AllocaInst *Target = localAt(Store->getValueOperand());
      if (AllocaInst *Into = localAt(Store->getPointerOperand());
          Into && Target)
        Links[Into].push_back(Target);
    }
  }
}

void RawArguments::addHolder(Value *Pointer) {
  AllocaInst *Local = localAt(Pointer);
  if (!Local || !Holders.insert(Local))
    return;
  for (Instruction *Reader : Readers.lookup(Local))
    if (!isa<LoadInst>(Reader))
      addHolder(Reader->getOperand(0));
    else if (hasRoomForAddress(Reader->getType()))
      Addresses.insert(Reader);
}

void RawArguments::addHoldersAmong(CallBase &Call) {
  for (Value *Argument : Call.args())
    if (AllocaInst *Local = localAt(Argument);
        Local && hasRoomForAddress(Local->getAllocatedType()))
      addHolder(Local);
}

void RawArguments::follow(Use &U) {
  auto *I = cast<Instruction>(U.getUser());
  if (auto *Store = dyn_cast<StoreInst>(I)) {
    if (U.getOperandNo() == 0)
      addHolder(Store->getPointerOperand());
    return;
  }
  if (auto *Call = dyn_cast<CallBase>(I)) {
    // The callee may put it in a local, as a constructor does, or return it.
    if (!isCopy(*Call))
      addHoldersAmong(*Call);
    if (!Call->getType()->isIntegerTy() && hasRoomForAddress(Call->getType()))
      Addresses.insert(Call);
    return;
  }
  bool Carries = isa<PHINode, SelectInst, FreezeInst, CastInst, InsertValueInst,
                     ExtractValueInst, InsertElementInst, ExtractElementInst,
                     ShuffleVectorInst, GetElementPtrInst>(I) ||
                 I->isBitwiseLogicOp() || I->getOpcode() == Instruction::Add ||
                 (I->getOpcode() == Instruction::Sub && U.getOperandNo() == 0);
  if (Carries && hasRoomForAddress(I->getType()))
    Addresses.insert(I);
}

SmallVector<AllocaInst *, 2>
RawArguments::localsReachedFrom(Value *Argument) const {
  if (Holders.empty() || !Argument->getType()->isPointerTy())
    return {};
  SmallSetVector<AllocaInst *, 4> Reached;
  auto AddLinks = [&](AllocaInst *From) {
    for (AllocaInst *Target : Links.lookup(From))
      Reached.insert(Target);
  };
  Value *Object = getUnderlyingObject(Argument, 0);
  if (auto *Load = dyn_cast<LoadInst>(Object))
    AddLinks(localAt(Load->getPointerOperand()));
  else if (auto *Local = dyn_cast<AllocaInst>(Object))
    Reached.insert(Local);
  for (size_t I = 0; I < Reached.size(); ++I)
    AddLinks(Reached[I]);
  return to_vector<2>(make_filter_range(
      Reached, [&](AllocaInst *Local) { return Holders.contains(Local); }));
}

} // namespace seedpoint
