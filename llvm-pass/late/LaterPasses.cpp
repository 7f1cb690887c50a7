// Steers the passes that follow the late phase away from what they get wrong.
#include "late/Late.h"
#include "support/Managed.h"

#include "llvm/Transforms/Utils/EscapeEnumerator.h"

namespace seedpoint {

// ThreadSanitizer gives the addresses of copies and atomics to its own
// functions without a cast.
static void castAddresses(Function &F) {
  for (Instruction *I : collect<Instruction>(F))
    if (I->isAtomic() && !isa<FenceInst>(I)) {
      Use &Address = I->getOperandUse(isa<StoreInst>(I) ? 1 : 0);
      IRBuilder<> B(I);
      if (isManaged(Address->getType()))
        Address.set(B.CreateAddrSpaceCast(Address, B.getPtrTy()));
    }
  for (MemIntrinsic *Call : collect<MemIntrinsic>(F)) {
    auto *Copy = dyn_cast<MemTransferInst>(Call);
    if (!Call->getDestAddressSpace() &&
        (!Copy || !Copy->getSourceAddressSpace()))
      continue;
    IRBuilder<> B(Call);
    SmallVector<Type *, 3> Types(Copy ? 2 : 1, B.getPtrTy());
    SmallVector<Value *, 4> Operands(Call->args());
    for (size_t I = 0; I < Types.size(); ++I)
      Operands[I] = B.CreateAddrSpaceCast(Operands[I], B.getPtrTy());
    Types.push_back(Call->getLength()->getType());
    B.CreateIntrinsic(Call->getIntrinsicID(), Types, Operands)
        ->setAttributes(Call->getAttributes());
    Call->eraseFromParent();
  }
}

// With SVE, part of a frame has a size that is known only at run time, and a
// stack map drops that part of an offset. In a realigned frame nothing is
// addressed across it: what lies above goes by the frame pointer.
static void realignScalableFrame(Function &F) {
  StringRef Features = F.getFnAttribute("target-features").getValueAsString();
  if (!Features.contains("+sve") && !Features.contains("+sme"))
    return;
  // Fixed-width vectors may be given SVE registers too.
  auto IsVector = [](const Value &V) {
    auto *Alloca = dyn_cast<AllocaInst>(&V);
    Type *T = Alloca ? Alloca->getAllocatedType() : V.getType();
    return T->isVectorTy() || T->isScalableTy();
  };
  if ((any_of(F.args(), IsVector) || any_of(instructions(F), IsVector)) &&
      any_of(instructions(F),
             [](Instruction &I) { return isa<GCStatepointInst>(I); }))
    F.addFnAttr(Attribute::getWithStackAlignment(
        F.getContext(), std::max(Align(32), F.getFnStackAlign().valueOrOne())));
}

void addSanitizerCleanups(Function &F) {
  if (!F.hasFnAttribute(Attribute::SanitizeThread))
    return;
  for (EscapeEnumerator Exits(F, "cleanup"); Exits.Next();)
    continue;
}

void prepareForLaterPasses(Function &F) {
  if (F.hasFnAttribute(Attribute::SanitizeThread)) {
    castAddresses(F);
    // Each call that could throw is an invoke already.
    for (CallInst *Call : collect<CallInst>(F))
      if (!Call->isMustTailCall())
        Call->setDoesNotThrow();
  }
  realignScalableFrame(F);
}

} // namespace seedpoint
