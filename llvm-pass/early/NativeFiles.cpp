// <seedpoint/native-file.h> marks every file that includes it as hand-managed,
// since it cannot know whether the plugin will run.
#include "early/Early.h"
#include "support/Callees.h"
#include "support/Managed.h"

namespace seedpoint {

static bool isRegistration(const Value *V) {
  auto *F = dyn_cast<Function>(V);
  return F && F->getName().contains("sp_native_file_") &&
         !F->hasFnAttribute(PreparedAttribute);
}

static void dropRegistration(Module &M, StringRef ListName) {
  GlobalVariable *List = M.getNamedGlobal(ListName);
  auto *Entries =
      List ? dyn_cast<ConstantArray>(List->getInitializer()) : nullptr;
  if (!Entries)
    return;
  SmallVector<Constant *> Kept;
  for (Value *Entry : Entries->operands())
    if (!isRegistration(cast<Constant>(Entry)->getOperand(1)))
      Kept.push_back(cast<Constant>(Entry));
  if (Kept.size() == Entries->getNumOperands())
    return;
  auto *T = ArrayType::get(Entries->getType()->getElementType(), Kept.size());
  List->eraseFromParent();
  if (!Kept.empty())
    new GlobalVariable(M, T, false, GlobalValue::AppendingLinkage,
                       ConstantArray::get(T, Kept), ListName);
}

static bool dropUnusedMark(Module &M) {
  for (GlobalVariable &Mark : M.globals()) {
    if (!Mark.getName().contains("sp_native_file_") &&
        !Mark.getName().contains(".Lsp_"))
      continue;
    Mark.removeDeadConstantUsers();
    if (Mark.use_empty()) {
      Mark.eraseFromParent();
      return true;
    }
  }
  return false;
}

static void dropLabels(Module &M) {
  auto [Before, Rest] =
      StringRef(M.getModuleInlineAsm()).split(".ifndef .Lsp_text\n");
  M.setModuleInlineAsm((Before + Rest.split(".endif\n").second).str());
}

void dropNativeFileMarks(Module &M) {
  if (none_of(M, [](const Function &F) { return isRegistration(&F); }))
    return;
  dropRegistration(M, "llvm.global_ctors");
  dropRegistration(M, "llvm.global_dtors");
  for (Function &F : make_early_inc_range(M)) {
    if (!isRegistration(&F))
      continue;
    F.removeDeadConstantUsers();
    if (F.use_empty())
      F.eraseFromParent();
  }
  // Unoptimised code keeps the list of ranges in a constant, which uses the
  // rest.
  while (dropUnusedMark(M)) {
  }
  dropLabels(M);
  // Compiled code has better ways to tell the runtime of this jump.
  if (Function *Jump = findEntryPoint(M, EntryPoint::sp_setcontext))
    Jump->setName("setcontext");
}

} // namespace seedpoint
