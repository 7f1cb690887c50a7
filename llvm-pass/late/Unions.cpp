#include "late/Unions.h"

#include "support/Callees.h"
#include "support/Locals.h"
#include "support/Managed.h"
#include "support/Opaque.h"

#include "llvm/Analysis/ConstantFolding.h"

namespace seedpoint {

static constexpr StringLiteral LayoutMetadata = "seedpoint.layout";

/// A local whose call the optimiser merged with another's stays ambiguous.
void attachExactLayouts(Function &F) {
  for (CallInst *Call : collect<CallInst>(F)) {
    if (opaqueKind(Call) != Opaque::Layout)
      continue;
    auto *Local = dyn_cast<AllocaInst>(Call->getArgOperand(0));
    auto *Layout = dyn_cast<GlobalVariable>(Call->getArgOperand(1));
    // The optimiser may turn a count of elements into an array type.
    if (Local && Layout && Layout->hasInitializer() &&
        cast<ConstantInt>(Layout->getInitializer()->getAggregateElement(0U))
            ->equalsInt(
                F.getDataLayout().getTypeAllocSize(Local->getAllocatedType())))
      Local->setMetadata(
          LayoutMetadata,
          MDNode::get(F.getContext(), ConstantAsMetadata::get(Layout)));
    Call->eraseFromParent();
  }
}

Constant *exactLayoutOf(const AllocaInst &Local) {
  MDNode *Node = Local.getMetadata(LayoutMetadata);
  return Node ? mdconst::extract<Constant>(Node->getOperand(0)) : nullptr;
}

static bool hasAmbiguousRoots(Function *F) {
  auto IsAmbiguous = [](const Value &V) {
    return containsAmbiguous(V.getType());
  };
  auto HoldsAmbiguous = [](const Argument &Parameter) {
    Type *T = Parameter.getPointeeInMemoryValueType();
    return T && containsAmbiguous(T);
  };
  return isInstrumented(*F) &&
         (any_of(F->args(), IsAmbiguous) || any_of(F->args(), HoldsAmbiguous) ||
          any_of(instructions(*F), IsAmbiguous) ||
          any_of(collect<AllocaInst>(*F), [](AllocaInst *Local) {
            return any_of(analyseLocal(*Local).Layout.runs(), [](sp_run Run) {
              return Run.kind == SP_SLOT_AMBIGUOUS;
            });
          }));
}

/// The constant descriptors that inline code may allocate from.
static SetVector<GlobalVariable *> allocatedTypes(Module &M) {
  SetVector<GlobalVariable *> Descriptors;
  if (Function *Allocate = findEntryPoint(M, EntryPoint::sp_alloc))
    for (User *U : Allocate->users())
      if (auto *Call = dyn_cast<CallBase>(U); Call && !Call->arg_empty())
        if (auto *Type = dyn_cast<GlobalVariable>(Call->getArgOperand(0));
            Type && Type->isConstant() && Type->hasDefinitiveInitializer())
          Descriptors.insert(Type);
  return Descriptors;
}

void announceAmbiguousWords(Module &M, ArrayRef<Function *> Functions) {
  if (Functions.empty())
    return;
  IRBuilder<> B(M.getContext());
  Constant *Null = ConstantPointerNull::get(B.getPtrTy());
  SmallVector<Constant *> Entries;
  auto Announce = [&](Constant *Layout) {
    Entries.push_back(ConstantStruct::getAnon({Null, Null, Layout, Null}));
  };
  if (any_of(Functions, hasAmbiguousRoots))
    Announce(Slots().emitLayoutGlobal(M, 0));
  for (GlobalVariable *Type : allocatedTypes(M))
    for (size_t Part : {offsetof(sp_type, head), offsetof(sp_type, element)})
      if (Constant *Runs = ConstantFoldLoadFromConst(
              Type->getInitializer(), B.getInt64Ty(),
              APInt(64, Part + offsetof(sp_layout, run_count)),
              M.getDataLayout());
          isa_and_nonnull<ConstantInt>(Runs) && !Runs->isNullValue())
        Announce(ConstantExpr::getGetElementPtr(B.getInt8Ty(), Type,
                                                B.getInt64(Part)));
  emitGlobalEntries(M, Entries);
}

} // namespace seedpoint
