// Writes an sp_global for each variable that holds references. The entry also
// lets the variable's address escape, which stops the optimiser from splitting
// it into integers.
#include "early/Early.h"
#include "support/Managed.h"
#include "support/Refusal.h"
#include "support/Slots.h"

#include "llvm/Demangle/Demangle.h"

namespace seedpoint {

static constexpr StringLiteral ListedMark = "seedpoint.listed";

static Function *emitLocator(GlobalVariable &Variable) {
  Module &M = *Variable.getParent();
  IRBuilder<> B(M.getContext());
  Function *Locate = Function::createWithDefaultAttr(
      FunctionType::get(B.getPtrTy(), false), GlobalValue::InternalLinkage, 0,
      "seedpoint.locate", &M);
  Locate->addFnAttr(NativeAttribute);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Locate));
  B.CreateRet(B.CreateAddrSpaceCast(B.CreateThreadLocalAddress(&Variable),
                                    B.getPtrTy()));
  return Locate;
}

void listGlobalRoots(Module &M) {
  const DataLayout &DL = M.getDataLayout();
  IRBuilder<> B(M.getContext());
  SmallVector<Constant *> Entries;
  for (GlobalVariable *Variable : to_vector(make_pointer_range(M.globals()))) {
    Type *T = Variable->getValueType();
    if (Variable->isDeclarationForLinker() || Variable->isConstant() ||
        Variable->getName().starts_with("llvm.") || !containsManaged(T) ||
        Variable->getMetadata(ListedMark))
      continue;
    Slots Layout(T, DL);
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
  if (Entries.empty())
    return;
  auto *TableType = ArrayType::get(Entries[0]->getType(), Entries.size());
  // Writable, so that the section's flags are the same with and without PIC.
  auto *Table = new GlobalVariable(
      M, TableType, false, GlobalValue::InternalLinkage,
      ConstantArray::get(TableType, Entries), "seedpoint.globals");
  Table->setSection(SP_GLOBALS_SECTION);
  Table->setAlignment(Align(8));
  // The runtime reads the section as one array, so it can have no red zones.
  Table->setNoSanitizeMetadata();
  appendToUsed(M, Table);
}

} // namespace seedpoint
