// A slot that a callback reports only sometimes holds a stale word at other
// times. The program does not read it then, but the optimiser loads ahead of a
// test wherever it knows that the address is valid, and the stale word would
// become a root. So it is not told that such an address is valid.
#include "early/Early.h"
#include "support/Managed.h"

namespace seedpoint {

template <class FunctionOrCall>
static void forgetSizes(FunctionOrCall &Subject) {
  AttributeList List = Subject.getAttributes();
  LLVMContext &Context = Subject.getContext();
  for (unsigned Index : Subject.getAttributes().indexes()) {
    List =
        List.removeAttributeAtIndex(Context, Index, Attribute::Dereferenceable);
    List = List.removeAttributeAtIndex(Context, Index,
                                       Attribute::DereferenceableOrNull);
  }
  Subject.setAttributes(List);
}

void forgetValidAddresses(Function &F) {
  forgetSizes(F);
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I)) {
      forgetSizes(*Call);
      if (Function *Callee = Call->getCalledFunction())
        forgetSizes(*Callee);
    } else if (isa<LoadInst>(I)) {
      I.setMetadata(LLVMContext::MD_dereferenceable, nullptr);
      I.setMetadata(LLVMContext::MD_dereferenceable_or_null, nullptr);
    }
}

/// Memory whose size LLVM works out by itself, and whose slots are not known to
/// be roots at all times.
static bool isSizedButUnlisted(const Value *Base) {
  if (auto *Call = dyn_cast<CallBase>(Base))
    return Call->hasFnAttr(Attribute::AllocSize);
  auto *Global = dyn_cast<GlobalVariable>(Base);
  if (!Global || Global->isConstant())
    return false;
  Type *T = Global->getValueType();
  return !containsManaged(T) ||
         (Global->isDeclaration() && T->isAggregateType());
}

bool keepLoadsInPlace(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F))
    if (auto *Load = dyn_cast<LoadInst>(&I);
        Load && Load->isUnordered() && containsManaged(Load->getType()) &&
        isSizedButUnlisted(
            Load->getPointerOperand()->stripInBoundsConstantOffsets())) {
      Load->setVolatile(true);
      Changed = true;
    }
  return Changed;
}

} // namespace seedpoint
