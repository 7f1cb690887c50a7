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

/// The locals that a pointer may lead into, also if it was read from another.
RawArguments::Locals RawArguments::localsAt(Value *Pointer,
                                            unsigned Depth) const {
  Locals Found;
  if (!Pointer->getType()->isPointerTy() || isManaged(Pointer->getType()))
    return Found;
  SmallVector<const Value *, 4> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, 0);
  for (const Value *Each : Objects) {
    auto *Object = const_cast<Value *>(Each);
    if (auto *Local = dyn_cast<AllocaInst>(Object))
      Found.insert(Local);
    else if (auto *Load = dyn_cast<LoadInst>(Object); Load && Depth)
      for (AllocaInst *From : localsAt(Load->getPointerOperand(), Depth - 1))
        Found.set_union(Links.lookup(From));
  }
  return Found;
}

/// Returns whether a store or a copy made a new link.
bool RawArguments::link(Instruction &Write) {
  auto *Store = dyn_cast<StoreInst>(&Write);
  Locals Targets;
  if (Store)
    Targets = localsAt(Store->getValueOperand());
  else
    for (AllocaInst *From : localsAt(Write.getOperand(1)))
      Targets.set_union(Links.lookup(From));
  bool Changed = false;
  if (!Targets.empty())
    for (AllocaInst *Into : localsAt(Write.getOperand(Store ? 1 : 0)))
      Changed |= Links[Into].set_union(Targets);
  return Changed;
}

void RawArguments::indexLocals(Function &F) {
  SmallVector<Instruction *> Writes;
  for (Instruction &I : instructions(F)) {
    if (isa<LoadInst>(I) || isCopy(I))
      if (AllocaInst *From = localAt(I.getOperand(isa<LoadInst>(I) ? 0 : 1)))
        Readers[From].push_back(&I);
    if (isa<StoreInst>(I) || isCopy(I))
      Writes.push_back(&I);
  }
  while (count_if(Writes, [&](Instruction *Write) { return link(*Write); })) {
  }
}

void RawArguments::addHolder(Value *Pointer, Instruction *Fill) {
  FillsOtherMemory |= isInSpace(Pointer->getType(), 0) && !localAt(Pointer);
  for (AllocaInst *Local : localsAt(Pointer)) {
    Fills[Local].push_back(Fill);
    if (!Holders.insert(Local))
      continue;
    for (Instruction *Reader : Readers.lookup(Local))
      if (!isa<LoadInst>(Reader))
        addHolder(Reader->getOperand(0), Reader);
      else if (hasRoomForAddress(Reader->getType()))
        Addresses.insert(Reader);
  }
}

void RawArguments::addHoldersAmong(CallBase &Call) {
  for (Value *Argument : Call.args())
    for (AllocaInst *Local : localsAt(Argument))
      if (hasRoomForAddress(Local->getAllocatedType()))
        addHolder(Local, &Call);
}

void RawArguments::follow(Use &U) {
  auto *I = cast<Instruction>(U.getUser());
  if (auto *Store = dyn_cast<StoreInst>(I)) {
    if (U.getOperandNo() == 0)
      addHolder(Store->getPointerOperand(), Store);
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
  Locals Reached = localsAt(Argument);
  for (size_t I = 0; I < Reached.size(); ++I)
    Reached.set_union(Links.lookup(Reached[I]));
  return to_vector<2>(make_filter_range(
      Reached, [&](AllocaInst *Local) { return Holders.contains(Local); }));
}

} // namespace seedpoint
