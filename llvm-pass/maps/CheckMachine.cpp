// Lowering sees only the module. This refuses settings of the code generator
// that the module did not show, and that would break what lowering made.
#include "maps/Maps.h"
#include "support/Callees.h"
#include "support/Conventions.h"

#include "llvm/Target/TargetMachine.h"

namespace seedpoint {

/// Whether a tail call of `F`, once guaranteed, would move the return address.
static bool resizesArguments(const Function &F) {
  auto UsesStack = [&](const auto &Subject) {
    return mayUseStackArguments(Subject.getFunctionType(),
                                Subject.getAttributes(), F.getDataLayout());
  };
  return is_contained({CallingConv::Fast, CallingConv::GHC, CallingConv::HiPE,
                       CallingConv::X86_RegCall},
                      F.getCallingConv()) &&
         any_of(instructions(F), [&](const Instruction &I) {
           auto *Call = dyn_cast<CallInst>(&I);
           return Call && Call->isTailCall() &&
                  Call->getCallingConv() == F.getCallingConv() &&
                  (UsesStack(F) || UsesStack(*Call));
         });
}

const char *machineProblem(const Module &M, const TargetMachine &Machine) {
  // Such a jump would restore the very register that holds its target.
  auto IsNearJump = [](const Function &F) {
    return F.getName().starts_with(NearPrefix);
  };
  if (Machine.getCodeModel() == CodeModel::Large &&
      Machine.getTargetTriple().isX86() && any_of(M, IsNearJump))
    return "the module was lowered for the small code model, but is compiled "
           "for the large one; give it the module flag "
           "!{i32 1, !\"Code Model\", i32 4} before Seedpoint's passes";
  if (Machine.useEmulatedTLS() && M.getNamedGlobal(SP_MUTATOR_SYMBOL))
    return "the runtime cannot share emulated thread-local storage; compile "
           "without -femulated-tls";
  if (Machine.Options.GuaranteedTailCallOpt && any_of(M, resizesArguments))
    return "a guaranteed tail call may pass arguments on the stack; compile "
           "without -tailcallopt, and use 'musttail' with the C convention";
  return nullptr;
}

} // namespace seedpoint
