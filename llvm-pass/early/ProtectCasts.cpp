// To the optimiser a cast to an address is pure: it merges two of them across
// a call, or hoists one out of a loop that will get a poll. Casts that can
// yield or consume an address therefore become opaque. Those that cannot, such
// as tag tests and arithmetic on immediates, stay as they are.
#include "early/Early.h"
#include "support/AddressFlow.h"
#include "support/Managed.h"
#include "support/Opaque.h"
#include "support/Refusal.h"

namespace seedpoint {

using namespace PatternMatch;

static void hideDifferences(Function &F) {
  for (BinaryOperator *Sub : collect<BinaryOperator>(F)) {
    Value *Left, *Right;
    if (!match(Sub,
               m_Sub(m_PtrToInt(m_Value(Left)), m_PtrToInt(m_Value(Right)))) ||
        !isInSpace(Left->getType(), SP_REF_ADDRESS_SPACE) ||
        Left->getType() != Right->getType())
      continue;
    // Addresses that were taken at different times are not a difference.
    auto *First = dyn_cast<Instruction>(Sub->getOperand(0));
    auto *Second = dyn_cast<Instruction>(Sub->getOperand(1));
    if (!First || !Second || First->getNextNode() != Second ||
        Second->getNextNode() != Sub)
      continue;
    IRBuilder<> B(Sub);
    replace(Sub,
            createOpaque(B, Opaque::Difference, Sub->getType(), {Left, Right}));
    RecursivelyDeleteTriviallyDeadInstructions(Second);
    RecursivelyDeleteTriviallyDeadInstructions(First);
  }
}

/// The low three bits are the same wherever the object is.
static bool isOnlyTagTested(Instruction *Source) {
  return all_of(Source->users(), [](User *U) {
    const APInt *Mask;
    return match(U, m_c_And(m_Value(), m_APInt(Mask))) && Mask->ult(8);
  });
}

/// Whether whole bits leave the function's sight, or meet other whole bits.
/// After inlining they may then be used as an address.
static bool exposesBits(const Use &U, const AddressFlow &Flow) {
  auto *User = cast<Instruction>(U.getUser());
  if (auto *Compare = dyn_cast<ICmpInst>(User))
    return Flow.level(User->getOperand(1 - U.getOperandNo())) >=
           (Compare->isEquality() ? AddressFlow::Shifted
                                  : AddressFlow::Adjusted);
  if (Flow.level(U.get()) < AddressFlow::Adjusted)
    return false;
  return isa<ReturnInst, StoreInst, InsertValueInst>(User) ||
         (isa<CallBase>(User) && !isa<IntrinsicInst>(User));
}

/// Whether the bits come unshifted from somewhere that may hold an address.
static bool comesFromOutside(Value *Bits) {
  SmallSetVector<Value *, 8> Seen;
  Seen.insert(Bits);
  for (size_t I = 0; I < Seen.size(); ++I) {
    Value *V = Seen[I];
    if (isa<Argument, LoadInst, ExtractValueInst>(V) ||
        (isa<CallBase>(V) && !isa<IntrinsicInst>(V)))
      return true;
    auto *Step = dyn_cast<Instruction>(V);
    if (Step &&
        (isa<PHINode, SelectInst, FreezeInst>(Step) ||
         Step->isBitwiseLogicOp() || Step->getOpcode() == Instruction::Add ||
         Step->getOpcode() == Instruction::Sub))
      for (Value *Operand : Step->operands())
        if (Operand->getType() == Bits->getType())
          Seen.insert(Operand);
  }
  return false;
}

static void hideCasts(Function &F) {
  auto Sources = addressSources(F);
  SmallSetVector<Instruction *, 16> Hidden;
  SmallVector<Instruction *> References;
  for (Instruction *Source : Sources)
    if (!isTagged(addressTakenFrom(Source)->getType()) &&
        !isOnlyTagTested(Source))
      References.push_back(Source);
  Hidden.insert(References.begin(), References.end());

  // A tagged word's bits are an immediate, unless they may become an address.
  AddressFlow All(Sources), FromReferences(References);
  SmallSetVector<Instruction *, 16> Addresses;
  for (Instruction *Value : All.values())
    for (const Use &U : Value->uses()) {
      auto *User = cast<Instruction>(U.getUser());
      bool Made = referenceMadeFrom(User);
      if (All.usesAsAddress(U) || exposesBits(U, All) ||
          (Made && !isTagged(User->getType())))
        Addresses.insert(Value);
      if (Made && (All.usesAsAddress(U) || FromReferences.level(Value)))
        Hidden.insert(User);
    }
  for (size_t I = 0; I < Addresses.size(); ++I) {
    if (addressTakenFrom(Addresses[I]))
      Hidden.insert(Addresses[I]);
    for (const Use &U : Addresses[I]->operands())
      if (All.carries(U))
        Addresses.insert(cast<Instruction>(U.get()));
  }

  for (Instruction &I : instructions(F)) {
    Value *From = referenceMadeFrom(&I);
    if (From && (isTagged(I.getType())
                     ? From->getType()->isPointerTy() || comesFromOutside(From)
                     : !isa<Constant>(From)))
      Hidden.insert(&I);
  }
  for (Instruction *Cast : Hidden)
    if (opaqueKind(Cast) != Opaque::Cast) {
      IRBuilder<> B(Cast);
      replace(Cast, createOpaque(B, Opaque::Cast, Cast->getType(),
                                 Cast->getOperand(0)));
    }
}

void protectCasts(Function &F, FunctionAnalysisManager &FAM) {
  if (none_of(instructions(F), [](Instruction &I) {
        auto *Alloca = dyn_cast<AllocaInst>(&I);
        return addressTakenFrom(&I) || referenceMadeFrom(&I) ||
               (Alloca && !Alloca->isStaticAlloca());
      }))
    return;
  hideDifferences(F);
  checkCasts(F, FAM);
  if (isRefused(F))
    return;
  accessThroughReferences(F);
  hideCasts(F);
}

} // namespace seedpoint
