// <seedpoint/native-file.h> marks every file that includes it as hand-managed,
// since it cannot know whether the plugin will run.
#include "early/Early.h"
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

void dropNativeFileMarks(Module &M) {
  dropRegistration(M, "llvm.global_ctors");
  dropRegistration(M, "llvm.global_dtors");
  for (Function &F : make_early_inc_range(M)) {
    if (F.getSection() == SP_NATIVE_SECTION &&
        !F.hasFnAttribute(PreparedAttribute))
      F.setSection("");
    if (!isRegistration(&F))
      continue;
    F.removeDeadConstantUsers();
    if (F.use_empty())
      F.eraseFromParent();
  }
  // Unoptimised code keeps the list of ranges in a constant.
  for (GlobalVariable &List : make_early_inc_range(M.globals()))
    if (List.getName().contains("sp_native_file_") && List.use_empty())
      List.eraseFromParent();
}

} // namespace seedpoint
