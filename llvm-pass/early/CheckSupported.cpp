#include "early/Early.h"
#include "support/Callees.h"
#include "support/Conventions.h"
#include "support/Managed.h"
#include "support/Refusal.h"

namespace seedpoint {

/// `Subject` is a function or a call.
template <class T> static bool movesReturnAddress(const T &Subject) {
  return is_contained({CallingConv::Tail, CallingConv::SwiftTail},
                      Subject.getCallingConv()) &&
         mayUseStackArguments(Subject.getFunctionType(),
                              Subject.getAttributes(), Subject.getDataLayout());
}
constexpr StringLiteral FewerArguments =
    "pass at most 6 words and 8 floating-point values, with no 'byval'; or use "
    "'musttail' with the C convention";

static void checkCall(CallBase &Call) {
  if (isa<GCStatepointInst>(Call) ||
      is_contained({Intrinsic::gcroot, Intrinsic::experimental_deoptimize,
                    Intrinsic::experimental_patchpoint_void,
                    Intrinsic::experimental_patchpoint,
                    Intrinsic::experimental_stackmap},
                   Call.getIntrinsicID()))
    return refuse(&Call,
                  "the input has its own statepoints, patchpoints or GC roots",
                  "emit plain calls and let Seedpoint lower them, or compile "
                  "with stock LLVM and pass the maps to sp_code_add");
  if (isa<CallBrInst>(Call) && containsManaged(Call.getType()))
    return refuse(&Call, "'asm goto' has a reference as an output",
                  "return it through memory, or use a plain asm statement");
  if (isSafepointCall(Call) &&
      Call.getFunction()->hasFnAttribute(LeafAttribute))
    return refuse(&Call,
                  "a function that must not collect calls " +
                      quoted(externalName(Call)),
                  "remove its \"gc-leaf-function\" attribute");
  if (!mayCollect(Call))
    return;
  if (movesReturnAddress(Call))
    return refuse(&Call, "a 'tailcc' call may pass arguments on the stack",
                  FewerArguments);
  for (unsigned I = 0; I < Call.getNumOperandBundles(); ++I)
    if (OperandBundleUse Bundle = Call.getOperandBundleAt(I);
        Bundle.getTagID() != LLVMContext::OB_gc_transition)
      return refuse(
          &Call,
          "a call that may collect has a \"" + Bundle.getTagName() +
              "\" bundle",
          "remove the bundle (-fsanitize=kcfi adds one), or mark the callee "
          "\"gc-leaf-function\" if it never collects");
  for (Attribute::AttrKind Kind :
       {Attribute::SwiftError, Attribute::InAlloca, Attribute::Preallocated})
    if (Call.getAttributes().hasAttrSomewhere(Kind))
      return refuse(&Call,
                    "a call that may collect has a '" +
                        Attribute::getNameFromAttrKind(Kind) + "' argument",
                    "pass an ordinary pointer");
}

/// A sanitizer that keeps a fact about each byte, which would not move with it.
static StringRef shadowingSanitizer(const Function &F) {
  if (F.hasFnAttribute(Attribute::SanitizeMemory))
    return "memory";
  if (F.hasFnAttribute(Attribute::SanitizeNumericalStability))
    return "numerical";
#if LLVM_VERSION_MAJOR >= 20
  if (F.hasFnAttribute(Attribute::SanitizeType))
    return "type";
#endif
  return "";
}

void checkSupported(Function &F) {
  if (F.hasGC() && F.getGC() != "statepoint-example" &&
      F.getGC() != StrategyName)
    return refuse(F, "the function names the collector \"" + F.getGC() + "\"",
                  "remove its 'gc' clause, or mark it \"seedpoint-native\"");
  if (StringRef Name = shadowingSanitizer(F); !Name.empty())
    return refuse(F,
                  "-fsanitize=" + Name +
                      " cannot follow what the collector moves and writes",
                  "compile without it; address, undefined and thread work");
  // The top of an object's header is the collector's, and cannot hold a tag.
  if (F.getFnAttribute("target-features")
          .getValueAsString()
          .contains("+tagged-globals"))
    return refuse(F,
                  "-fsanitize=hwaddress puts tags in the addresses of globals, "
                  "which objects' headers have no room for",
                  "use -fsanitize=address, or on x86-64 add "
                  "-fsanitize-hwaddress-experimental-aliasing");
  bool IsX86 = Triple(F.getParent()->getTargetTriple()).isX86();
  if (IsX86 && F.hasFnAttribute(Attribute::SpeculativeLoadHardening))
    return refuse(F, "LLVM cannot harden the loads of a call that may collect",
                  "compile without -mspeculative-load-hardening; -mretpoline "
                  "and -mlvi-hardening work");
  // These pass an argument in the frame pointer, or get no prologue at all.
  if (is_contained({CallingConv::GHC, CallingConv::HiPE}, F.getCallingConv()))
    return refuse(F, "a 'ghccc' or HiPE function has no frame to keep roots in",
                  "use 'preserve_nonecc' with 'musttail', or mark it "
                  "\"seedpoint-native\"");
  // Once it makes any call, even a poll, its saves overflow their offsets.
  if (!IsX86 && F.getCallingConv() == CallingConv::PreserveAll)
    return refuse(F, "LLVM miscompiles a 'preserve_all' function on AArch64",
                  "use 'preserve_most'");
  if (movesReturnAddress(F))
    return refuse(F, "a 'tailcc' function may take arguments on the stack",
                  FewerArguments);

  for (Instruction &I : instructions(F)) {
    if (auto *Call = dyn_cast<CallBase>(&I))
      checkCall(*Call);
    else if (isa<AllocaInst>(I) && isManaged(I.getType()))
      refuse(&I, "an alloca is in the managed address space",
             "allocate it in address space 0 and cast, or use sp_alloc");
    else if (isa<LandingPadInst>(I) && I.getType()->isTokenTy())
      refuse(&I, "a landing pad has the type 'token'",
             "use the ordinary 'landingpad { ptr, i32 }'; references stay "
             "valid in it");
    if (isRefused(F))
      return;
  }
}

} // namespace seedpoint
