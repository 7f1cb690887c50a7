#include "early/Early.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Refusal.h"

namespace seedpoint {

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

void checkSupported(Function &F) {
  if (F.hasGC() && F.getGC() != "statepoint-example" &&
      F.getGC() != StrategyName)
    return refuse(F, "the function names the collector \"" + F.getGC() + "\"",
                  "remove its 'gc' clause, or mark it \"seedpoint-native\"");
  if (F.isPresplitCoroutine() && mentionsManaged(F))
    return refuse(F,
                  "a coroutine uses references, and the collector cannot "
                  "see into a coroutine's frame",
                  "keep them in handles, and use them in ordinary functions "
                  "that the coroutine calls");
  // Such a callee moves its return address when it takes stack arguments, and
  // the unwind tables do not say so.
  if (is_contained({CallingConv::Tail, CallingConv::SwiftTail},
                   F.getCallingConv()) &&
      F.arg_size() > 6)
    return refuse(F, "a 'tailcc' function has more than 6 parameters",
                  "pass fewer, or use 'musttail' with the C convention");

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
    else if (isa<VAArgInst>(I) && containsManaged(I.getType()))
      refuse(&I,
             "a reference is read from a variable argument list, which the "
             "collector cannot see",
             "pass an array of references, or name the parameter");
    if (isRefused(F))
      return;
  }
}

} // namespace seedpoint
