#include "late/QuickCall.h"

#include "late/Runtime.h"
#include "support/Callees.h"
#include "support/ModuleOptions.h"

#include <seedpoint/quick-call.h>

namespace seedpoint {

static std::string quickCallText() {
  // clang-format off
#define QUOTE(...) #__VA_ARGS__
#define TEXT_OF(...) QUOTE(__VA_ARGS__)
#define MUTATOR(offset) %fs:sp_mutator_v1@tpoff + offset
  StringRef Text = TEXT_OF(
      endbr64;
      SP_QUICK_CALL(, %fs:sp_thread_v1@tpoff, , MUTATOR)
      SP_CLOSE_FRAME(jmp *sp_call@GOTPCREL(%rip)));
  // clang-format on
  // In inline assembly a lone dollar sign names an operand.
  return join(split(Text, '$'), "$$");
}

/// If the linker hides this from the runtime it stays null, and every call goes
/// on to sp_call.
static GlobalVariable *defineThread(Module &M) {
  auto *Pointer = PointerType::getUnqual(M.getContext());
  auto *Thread =
      new GlobalVariable(M, Pointer, false, GlobalValue::WeakAnyLinkage,
                         ConstantPointerNull::get(Pointer), SP_THREAD_SYMBOL,
                         nullptr, GlobalValue::LocalExecTLSModel);
  Thread->setComdat(M.getOrInsertComdat(SP_THREAD_SYMBOL));
  Thread->setDSOLocal(true);
  Thread->setNoSanitizeMetadata();
  return Thread;
}

Function *nearestCallStub(Function &Stub) {
  Module &M = *Stub.getParent();
  if (!Triple(M.getTargetTriple()).isX86() ||
      M.getPIELevel() == PIELevel::Default || loadOptions(M).MutatorOffset)
    return &Stub;
  std::string Name = (NearPrefix + Stub.getName()).str();
  if (Function *Known = M.getFunction(Name))
    return Known;
  appendToCompilerUsed(M, defineThread(M));

  Function *Near = createHelper(M, Stub.getFunctionType(), Name);
  Near->setLinkage(GlobalValue::LinkOnceODRLinkage);
  Near->setVisibility(GlobalValue::HiddenVisibility);
  Near->setComdat(M.getOrInsertComdat(Name));
  Near->setAlignment(Align(64));
  Near->addFnAttr(Attribute::Naked);
  Near->addFnAttr("frame-pointer", "none");
  IRBuilder<> B(&Near->getEntryBlock());
  Near->setPersonalityFn(cast<Constant>(
      M.getOrInsertFunction("sp_quick_unwind", B.getInt32Ty()).getCallee()));
  B.CreateCall(
      InlineAsm::get(Stub.getFunctionType(), quickCallText(), "", true));
  B.CreateUnreachable();
  return Near;
}

} // namespace seedpoint
