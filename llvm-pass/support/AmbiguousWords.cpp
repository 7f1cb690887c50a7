#include "support/AmbiguousWords.h"

#include "support/Managed.h"
#include "support/Opaque.h"

namespace seedpoint {

static Value *convertNumber(IRBuilder<> &B, Value *V, Type *To) {
  if (isAmbiguous(To))
    return B.CreateIntToPtr(B.CreateBitCast(V, B.getInt64Ty()), To);
  return B.CreateBitCast(B.CreatePtrToInt(V, B.getInt64Ty()), To);
}

/// A constant points at nothing that moves, so it needs no conversion.
static Value *convertConstant(IRBuilder<> &B, Value *V, Type *To) {
  auto *Fixed = dyn_cast<Constant>(V);
  if (!Fixed)
    return nullptr;
  if (Fixed->isNullValue() || isa<UndefValue>(Fixed))
    return Constant::getNullValue(To);
  return V->getType()->isPointerTy() && To->isPointerTy()
             ? nullptr
             : convertNumber(B, V, To);
}

Value *convertMember(IRBuilder<> &B, Value *V, Type *To) {
  if (!V->getType()->isPointerTy() || !To->isPointerTy())
    return convertNumber(B, V, To);
  Value *Folded = convertConstant(B, V, To);
  return Folded ? Folded : createOpaque(B, Opaque::Member, To, V);
}

Value *convertCarrier(IRBuilder<> &B, Value *V, Type *To) {
  Value *Folded = convertConstant(B, V, To);
  return Folded ? Folded : createOpaque(B, Opaque::Carry, To, V);
}

bool isWordConversion(const Value *V) {
  return is_contained({Opaque::Member, Opaque::Carry}, opaqueKind(V));
}

/// What `I` converts back, if that may stand in its place. A carrier may not
/// stand for a carrier, or the word between them would pin nothing.
static Value *foldPair(Instruction &I) {
  if (!isWordConversion(&I) &&
      !(isa<PtrToIntInst>(I) && isAmbiguous(I.getOperand(0)->getType())))
    return nullptr;
  Value *Middle = I.getOperand(0);
  if (isa<Constant>(Middle) && isWordConversion(&I)) {
    IRBuilder<> B(&I);
    return convertConstant(B, Middle, I.getType());
  }
  bool MakesWord = isAmbiguous(I.getType());
  if (!isWordConversion(Middle) && (MakesWord || !isa<IntToPtrInst>(Middle)))
    return nullptr;
  Value *First = cast<Instruction>(Middle)->getOperand(0);
  bool BothCarry =
      opaqueKind(&I) == Opaque::Carry && opaqueKind(Middle) == Opaque::Carry;
  return First->getType() == I.getType() && (MakesWord || !BothCarry) ? First
                                                                      : nullptr;
}

bool foldWordConversions(Function &F) {
  SmallVector<WeakTrackingVH> Unused;
  for (Instruction &I : instructions(F))
    if (Value *Same = foldPair(I); Same && Same != &I) {
      I.replaceAllUsesWith(Same);
      Unused.push_back(&I);
    }
  bool Changed = !Unused.empty();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
  // A coroutine's frame is made among the optimiser's passes, and would not
  // report a carrier.
  return (F.isPresplitCoroutine() && shortenCarriers(F)) || Changed;
}

/// Moves `I` to just after the value that it converts, or is a part of.
static void hoist(Instruction *I) {
  Value *From = I->getOperand(0);
  auto *Source = dyn_cast<Instruction>(From);
  if (Source && (isa<ExtractValueInst, TruncInst>(Source) ||
                 (Source->isShift() && isa<Constant>(Source->getOperand(1)))))
    hoist(Source);
  // The block after an invoke may have other predecessors.
  auto *Invoke = dyn_cast<InvokeInst>(From);
  if (isa<Constant, CallBrInst>(From) ||
      (Invoke && !Invoke->getNormalDest()->getSinglePredecessor()))
    return;
  Instruction *Place = Source ? &*BuilderAfter(Source).GetInsertPoint()
                              : afterAllocas(*I->getFunction());
  if (Place != I)
    I->moveBefore(*Place->getParent(), Place->getIterator());
}

bool shortenCarriers(Function &F) {
  bool Found = false;
  for (CallInst *Call : collect<CallInst>(F)) {
    if (opaqueKind(Call) != Opaque::Carry)
      continue;
    Found = true;
    if (isAmbiguous(Call->getType())) {
      hoist(Call);
      continue;
    }
    rewriteUses(Call, [&](IRBuilder<> &B) { return B.Insert(Call->clone()); });
    if (Call->use_empty())
      Call->eraseFromParent();
  }
  return Found;
}

void retypeResult(Instruction *I, Type *T, Instruction *Read,
                  Value *(*Convert)(IRBuilder<> &, Value *, Type *)) {
  Type *Wanted = Read->getType();
  auto Uses = to_vector(make_pointer_range(Read->uses()));
  I->mutateType(T);
  BuilderAfter B(I);
  Value *Converted = Convert(B, I, Wanted);
  for (Use *U : Uses)
    U->set(Converted);
  if (Read != I)
    Read->eraseFromParent();
}

} // namespace seedpoint
