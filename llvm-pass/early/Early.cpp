#include "early/Early.h"

#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Refusal.h"

namespace seedpoint {

static bool checkTarget(Module &M) {
  Triple Target(M.getTargetTriple());
  if (Target.str().empty() ||
      (Target.isOSLinux() && M.getDataLayout().getPointerSize() == 8 &&
       is_contained({Triple::x86_64, Triple::aarch64}, Target.getArch())))
    return true;
  refuse(M, "Seedpoint does not support the target " + Target.str(),
         "compile for x86-64 or AArch64 Linux");
  return false;
}

/// Front ends declare the runtime with no attributes; these are true of it.
static void describeRuntime(Module &M) {
  for (Function &F : M) {
    EntryPoint Entry = entryPointOf(&F);
    if (neverCollects(Entry))
      F.setDoesNotThrow();
    if (kindOf(Entry) == EntryKind::Pure) {
      F.setDoesNotAccessMemory();
      F.setWillReturn();
    }
    if (Entry == EntryPoint::sp_alloc && F.getReturnType()->isPointerTy())
      F.addRetAttr(Attribute::NonNull);
  }
}

static void dropNeedlessInvokes(Function &F) {
  for (InvokeInst *Invoke : collect<InvokeInst>(F))
    if (Invoke->doesNotThrow() && isRuntimeCall(*Invoke))
      changeToCall(Invoke);
}

/// Front ends do not write `local_unnamed_addr`; LLVM's optimiser does.
static void warnIfOptimised(Module &M) {
  if (any_of(M, [](Function &F) {
        return isInstrumented(F) && !F.hasFnAttribute(PreparedAttribute) &&
               F.getUnnamedAddr() == GlobalValue::UnnamedAddr::Local &&
               mentionsManaged(F);
      }))
    warn(
        M,
        "this module seems to have been optimised without Seedpoint, which can "
        "turn references into integers; give Seedpoint unoptimised IR");
}

void runEarlyPhase(Module &M, FunctionAnalysisManager &FAM) {
  if (!checkTarget(M))
    return;
  warnIfOptimised(M);
  setNonIntegral(M, true);
  describeRuntime(M);
  deriveTypes(M);
  listGlobalRoots(M);
  markNative(M);
  markLeaves(M);
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (F->isDeclaration() || F->hasFnAttribute(PreparedAttribute))
      continue;
    F->addFnAttr(PreparedAttribute);
    // The collector finds its way through every frame by the unwind tables.
    if (!F->hasFnAttribute(Attribute::UWTable))
      F->setUWTableKind(UWTableKind::Async);
    dropNeedlessInvokes(*F);
    if (isInstrumented(*F)) {
      removeUnreachableBlocks(*F);
      checkSupported(*F);
      discardIfRefused(*F);
      F->setGC(StrategyName.str());
      retypeWords(*F);
      protectCopies(*F);
      protectCasts(*F, FAM);
    } else {
      isolateNative(*F);
    }
    discardIfRefused(*F);
  }
}

void resumeAtLinkTime(Module &M) {
  setNonIntegral(M, true);
  // What was compiled without the plugin is native.
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasFnAttribute(PreparedAttribute)) {
      F.addFnAttr(PreparedAttribute);
      F.addFnAttr(NativeAttribute);
      isolateNative(F);
    }
}

} // namespace seedpoint
