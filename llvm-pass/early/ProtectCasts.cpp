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

static void hideCasts(Function &F) {
  auto Sources = addressSources(F);
  SmallSetVector<Instruction *, 16> Hidden;
  SmallVector<Instruction *> References;
  for (Instruction *Source : Sources)
    if (!isTagged(addressTakenFrom(Source)->getType()) &&
        !isOnlyTagTested(Source))
      References.push_back(Source);
  Hidden.insert(References.begin(), References.end());

  // A tagged word's bits are an immediate, unless they end up as an address.
  AddressFlow All(Sources), FromReferences(References);
  SmallSetVector<Instruction *, 16> Addresses;
  for (Instruction *Value : All.values())
    for (const Use &U : Value->uses()) {
      auto *User = cast<Instruction>(U.getUser());
      bool Made = referenceMadeFrom(User);
      if (All.usesAsAddress(U) || (Made && !isTagged(User->getType())))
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
    if (From && !isTagged(I.getType()) && !isa<Constant>(From))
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
