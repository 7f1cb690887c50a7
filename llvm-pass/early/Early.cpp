#include "early/Early.h"

#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Refusal.h"

namespace seedpoint {

void setNonIntegral(Module &M, bool On) {
  constexpr StringLiteral Suffix = "-ni:1:2";
  static_assert(SP_REF_ADDRESS_SPACE == 1 && SP_VALUE_ADDRESS_SPACE == 2);
  // LLVM's default layout aligns i64 to 4 bytes, as no supported target does.
  // A module that names none borrows what they have in common.
  constexpr StringLiteral Borrowed = "e-i64:64-i128:128-f80:128-n32:64-S128";
  StringRef Layout = M.getDataLayoutStr();
  Layout.consume_back(Suffix);
  if (On)
    M.setDataLayout(
        ((Layout.empty() ? StringRef(Borrowed) : Layout) + Suffix).str());
  else
    M.setDataLayout(Layout == Borrowed ? "" : Layout.str());
}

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
  for (StringRef Name : {"sp_length", "sp_value_from_ref", "sp_value_to_ref"})
    if (Function *F = M.getFunction(Name); F && F->isDeclaration()) {
      F->setDoesNotAccessMemory();
      F->setWillReturn();
    }
  if (Function *F = M.getFunction("sp_alloc");
      F && F->getReturnType()->isPointerTy())
    F->addRetAttr(Attribute::NonNull);
  for (Function &F : M)
    if (F.isDeclaration() && F.getName().starts_with("sp_") &&
        isKnownLeaf(F.getName(), F.getFunctionType()))
      F.setDoesNotThrow();
}

static void dropNeedlessInvokes(Function &F) {
  for (InvokeInst *Invoke : collect<InvokeInst>(F))
    if (Invoke->doesNotThrow() && externalName(*Invoke).starts_with("sp_"))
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
