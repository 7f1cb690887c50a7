// What LLVM would do to a module, and what this phase does about it:
//
// - Pointers become integers. It declares both managed address spaces non-
//   integral, until code generation.
// - Types are erased; globals are split. It derives descriptors, and lists
//   globals in a table that pins them.
// - IR shows one member of a union, and passes one as integers. It gives its
//   words a type of their own, from the clang plugin's notes. The late phase
//   pins an integer that carries one across a safepoint.
// - An 8-byte memcpy becomes an integer load; SROA retypes a struct as bytes.
//   It expands copies of known type into typed accesses. Other copies that may
//   hold references become opaque calls.
// - A memset becomes an integer store, and a loop then keeps that slot in an
//   integer. It does the same for each memset that may reach a reference.
// - A memcmp of one word becomes two integer loads, and one is hoisted. It
//   keeps it a call until the late phase.
// - clang moves references as i64 in atomics, and in small structs on AArch64.
//   It gives those accesses their true types.
// - Casts to addresses are merged and hoisted across calls. It checks them,
//   rewrites accesses through them to use the reference, and gives the rest a
//   side effect. Tag tests, arithmetic on immediates and pointer differences
//   stay pure.
// - A function is inferred to be pure, and later gets a poll. It announces each
//   future poll.
// - A slot that a callback does not report is loaded ahead of its test, and
//   becomes a root. It drops dereferenceable, and makes a load volatile where
//   LLVM knows the memory's size anyway.
// - The linker keeps another file's copy of an inline function. A copy that is
//   a leaf gets the suffix .llvm.leaf, and one that is only called gets
//   .llvm.gc. Any other that uses references becomes a strong symbol, in a
//   group that only instrumented copies share.
// - A call that was passed a raw address is inlined. It keeps an opaque copy of
//   the address until the place where the call ended.
// - Tracing hooks are added after leaves are known. It adds them first.
// - The address of a thread-local is kept across a call, which may return on
//   another thread. It makes finding one read what such a call may write.
// - A native caller reuses an argument that its callee returns. It hides the
//   callee of each call from native code.
#include "early/Early.h"

#include "early/Coroutines.h"
#include "early/UnionTypes.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Refusal.h"
#include "support/ThreadAddresses.h"

#include "llvm/Transforms/Utils/EntryExitInstrumenter.h"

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
    if (Entry == EntryPoint::sp_alloc && F.getReturnType()->isPointerTy()) {
      F.addRetAttr(Attribute::NonNull);
      // Two allocations made one have no constant descriptor, and so are slow.
      F.addFnAttr(Attribute::NoMerge);
    }
  }
}

static void dropNeedlessInvokes(Function &F) {
  for (InvokeInst *Invoke : collect<InvokeInst>(F))
    if (Invoke->doesNotThrow() && isRuntimeCall(*Invoke))
      changeToCall(Invoke);
}

static bool usesReferences(Module &M) {
  return any_of(M, [](Function &F) {
    return mentionsManaged(F) || entryPointOf(&F) != EntryPoint::None;
  });
}

/// Front ends do not write `local_unnamed_addr`; LLVM's optimiser does.
static bool checkUnoptimised(Module &M) {
  auto IsMarked = [](const GlobalValue &Value) {
    return Value.getUnnamedAddr() == GlobalValue::UnnamedAddr::Local;
  };
  auto IsPrepared = [](Function &F) {
    return F.hasFnAttribute(PreparedAttribute);
  };
  auto IsNew = [&](Function &F) { return isInstrumented(F) && !IsPrepared(F); };
  bool Optimised =
      any_of(M, IsPrepared)
          ? any_of(M,
                   [&](Function &F) {
                     return IsNew(F) && IsMarked(F) && mentionsManaged(F);
                   })
          : any_of(M, IsNew) && any_of(M.global_values(), IsMarked) &&
                usesReferences(M);
  if (Optimised)
    refuse(M,
           "this module was optimised without Seedpoint, which can turn "
           "references into integers",
           "give Seedpoint the front end's own IR, as from 'clang -Xclang "
           "-disable-llvm-passes'; if this is that, write no "
           "'local_unnamed_addr' in it");
  return !Optimised;
}

/// C declares a buffer of bytes as that, and any other language an enum too.
static bool isFromClang(const Module &M) {
  NamedMDNode *Producers = M.getNamedMetadata("llvm.ident");
  return Producers && any_of(Producers->operands(), [](MDNode *Producer) {
           return cast<MDString>(Producer->getOperand(0))
               ->getString()
               .contains("clang version");
         });
}

static void retypeUnions(Module &M, UnionTypes &Unions,
                         const AllocatedTypes &Allocated, bool HidesEnums) {
  for (Function &F : M) {
    if (F.hasFnAttribute(PreparedAttribute) ||
        F.hasFnAttribute(NativeAttribute))
      continue;
    Unions.retypeStorage(F);
    if (F.isDeclaration())
      continue;
    removeUnreachableBlocks(F);
    if (HidesEnums)
      retypeUntypedLocals(F);
    if (!Unions.knowsUnions() && isFromClang(M))
      checkUnionsAreDescribed(F, Unions);
    checkStoresHaveSlots(F, Unions, Allocated);
    protectLateTags(F, Unions);
    retypeUnionAccesses(F, Unions);
    Unions.retypeOffsets(F);
    describeExactLocals(F, Unions);
  }
}

void runEarlyPhase(Module &M, FunctionAnalysisManager &FAM) {
  markNative(M);
  if (!checkTarget(M) || !checkUnoptimised(M))
    return;
  dropNativeFileMarks(M);
  setNonIntegral(M, true);
  describeRuntime(M);
  countPlainPointers(M);
  UnionTypes Unions(M);
  Unions.retypeGlobals();
  bool HidesEnums = !isFromClang(M) && usesReferences(M);
  if (HidesEnums)
    retypeUntypedGlobals(M);
  AllocatedTypes Allocated;
  deriveTypes(M, Unions, Allocated);
  listGlobalRoots(M, Unions);
  retypeUnions(M, Unions, Allocated, HidesEnums);
  // A tracing hook may collect like any other callee.
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasFnAttribute(PreparedAttribute))
      EntryExitInstrumenterPass(/*PostInlining=*/false).run(F, FAM);
  auto Vast = markLeaves(M);
  bool UsesReferences = usesReferences(M), Prepared = false;
  SmallPtrSet<Function *, 16> Instrumented;
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (F->isDeclaration() || F->hasFnAttribute(PreparedAttribute))
      continue;
    F->addFnAttr(PreparedAttribute);
    Prepared = true;
    // The collector finds its way through every frame by the unwind tables.
    if (!F->hasFnAttribute(Attribute::UWTable))
      F->setUWTableKind(UWTableKind::Async);
    dropNeedlessInvokes(*F);
    if (isInstrumented(*F)) {
      removeUnreachableBlocks(*F);
      checkSupported(*F);
      checkNotSplit(*F);
      discardIfRefused(*F);
      F->setGC(StrategyName.str());
      retypeWords(*F);
      protectCopies(*F);
      protectCasts(*F, FAM);
      Instrumented.insert(F);
      if (UsesReferences)
        forgetValidAddresses(*F);
      keepLoadsInPlace(*F);
      announceCollections(*F, FAM.getResult<TargetLibraryAnalysis>(*F));
      if (getsHooksAfterInlining(*F))
        announcePollOnEntry(*F);
    } else {
      isolateNative(*F);
    }
    hideThreadAddresses(*F);
    discardIfRefused(*F);
  }
  holdAddresses(M, Instrumented);
  for (Function *F : Vast)
    announcePollOnEntry(*F);
  splitCoroutines(M, FAM);
  if (Prepared)
    for_each(bottomUp(M), announceRecursion);
}

void resumeAtLinkTime(Module &M) {
  setNonIntegral(M, true);
  // What was compiled without the plugin is native.
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasFnAttribute(PreparedAttribute)) {
      F.addFnAttr(PreparedAttribute);
      F.addFnAttr(NativeAttribute);
      // The runtime knows which of the rest come from hand-managed files.
      if (!mentionsManaged(F))
        F.addFnAttr(ForeignAttribute);
      isolateNative(F);
    }
  // Calls between files may close a cycle.
  for_each(bottomUp(M), announceRecursion);
}

} // namespace seedpoint
