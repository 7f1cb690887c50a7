// Writes an sp_global for each variable that holds references. The entry also
// lets the variable's address escape, which stops the optimiser from splitting
// it into integers.
#include "early/Early.h"
#include "early/UnionTypes.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Refusal.h"
#include "support/Slots.h"

#include "llvm/Demangle/Demangle.h"

namespace seedpoint {

static constexpr StringLiteral ListedMark = "seedpoint.listed";

/// Makes a native function that takes nothing, and points B into it.
static Function *beginHelper(IRBuilder<> &B, Module &M, Type *Result,
                             const Twine &Name) {
  Function *F = Function::createWithDefaultAttr(
      FunctionType::get(Result, false), GlobalValue::InternalLinkage, 0,
      "seedpoint." + Name, &M);
  F->addFnAttr(NativeAttribute);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
  return F;
}

static Function *emitLocator(GlobalVariable &Variable) {
  IRBuilder<> B(Variable.getContext());
  Function *Locate =
      beginHelper(B, *Variable.getParent(), B.getPtrTy(), "locate");
  B.CreateRet(B.CreateAddrSpaceCast(B.CreateThreadLocalAddress(&Variable),
                                    B.getPtrTy()));
  return Locate;
}

void callAtStart(Module &M, EntryPoint Entry, ArrayRef<Value *> Arguments,
                 int Priority) {
  IRBuilder<> B(M.getContext());
  Function *Start = beginHelper(B, M, B.getVoidTy(), "start");
  SmallVector<Type *> Types;
  for (Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  B.CreateCall(declareEntryPoint(
                   M, Entry, FunctionType::get(B.getVoidTy(), Types, false)),
               Arguments);
  B.CreateRetVoid();
  appendToGlobalCtors(M, Start, Priority);
}

void listGlobalRoots(Module &M, UnionTypes &Unions) {
  const DataLayout &DL = M.getDataLayout();
  IRBuilder<> B(M.getContext());
  SmallVector<Constant *> Entries;
  for (GlobalVariable *Variable : to_vector(make_pointer_range(M.globals()))) {
    Type *T = typeOfGlobal(*Variable);
    if (Variable->isDeclarationForLinker() || Variable->isConstant() ||
        Variable->getName().starts_with("llvm.") || !containsManaged(T) ||
        Variable->getMetadata(ListedMark))
      continue;
    Slots Layout = Unions.exactSlots(T);
    if (Layout.problem()) {
      refuse(M,
             "the variable " + quoted(Variable->getName()) + " " +
                 Layout.problem(),
             LayoutCure);
      continue;
    }
    Variable->setMetadata(ListedMark, MDNode::get(M.getContext(), {}));
    if (Variable->getAlign().valueOrOne() < 8)
      Variable->setAlignment(
          std::max(Align(8), DL.getPreferredAlign(Variable)));
    Constant *Null = ConstantPointerNull::get(B.getPtrTy());
    bool PerThread = Variable->isThreadLocal();
    Entries.push_back(ConstantStruct::getAnon(
        {PerThread ? Null
                   : ConstantExpr::getPointerBitCastOrAddrSpaceCast(
                         Variable, B.getPtrTy()),
         PerThread ? emitLocator(*Variable) : Null,
         Layout.emitLayoutGlobal(M, DL.getTypeAllocSize(T)),
         B.CreateGlobalString(demangle(Variable->getName()), "seedpoint.name",
                              0, &M)}));
  }
  emitGlobalEntries(M, Entries);
}

} // namespace seedpoint
