#include "late/Late.h"

#include "late/Boundary.h"
#include "late/Pins.h"
#include "late/Runtime.h"
#include "late/Switches.h"
#include "late/Thunks.h"
#include "late/Unions.h"
#include "support/AddressFlow.h"
#include "support/Callees.h"
#include "support/LiveRanges.h"
#include "support/Locals.h"
#include "support/Managed.h"
#include "support/ModuleOptions.h"
#include "support/Opaque.h"
#include "support/RawArguments.h"
#include "support/Refusal.h"
#include "support/ThreadAddresses.h"

#include "llvm/Transforms/Utils/EntryExitInstrumenter.h"

namespace seedpoint {

static bool needsLowering(const Function &F) {
  return !F.isDeclarationForLinker() && !F.hasFnAttribute(LoweredAttribute);
}

/// With the polls in place, a function that has none and calls only leaves is
/// a leaf, and calls to it need no record.
static void inferLeaves(ArrayRef<Function *> Cycle) {
  if (!all_of(Cycle, [](Function *F) {
        return isFinalDefinition(*F) && !isAssembly(*F) &&
               !F->hasFnAttribute(ForeignAttribute);
      }))
    return;
  for (Function *F : Cycle)
    for (Instruction *Call : collectingCalls(*F))
      if (!is_contained(Cycle, calleeOf(*cast<CallBase>(Call))))
        return;
  for (Function *F : Cycle)
    F->addFnAttr(LeafAttribute);
}

static void checkFinalCode(Function &F) {
  SmallVector<Instruction *> Sources;
  for (Instruction &I : instructions(F)) {
    if (opaqueKind(&I) == Opaque::Cast && addressTakenFrom(&I) &&
        !givesBorrowedAddress(&I))
      Sources.push_back(&I);
    if (I.getType()->isScalableTy() && containsManaged(I.getType()))
      return refuse(&I, "references are held in a scalable vector",
                    "compile this file with fixed-width vectors, as with "
                    "'-mllvm -scalable-vectorization=off'");
  }
  checkAddresses(F, unheldAddresses(F, Sources), collectingCalls(F));
}

/// These say that memory does not change, or that nothing else points at it.
/// Once collections are explicit, neither is so.
static void dropAssumptions(Function &F) {
  if (!F.hasFnAttribute(LeafAttribute))
    for (auto Kind : {Attribute::Memory, Attribute::NoSync, Attribute::NoFree,
                      Attribute::NoCallback, Attribute::Speculatable})
      F.removeFnAttr(Kind);
  for (Argument &Parameter : F.args()) {
    // A plain pointer may be to a slot that the collector updates.
    if (!F.hasFnAttribute(LeafAttribute))
      Parameter.removeAttr(Attribute::NoAlias);
    if (containsManaged(Parameter.getType()))
      for (auto Kind : {Attribute::NoAlias, Attribute::Dereferenceable,
                        Attribute::DereferenceableOrNull, Attribute::Returned})
        Parameter.removeAttr(Kind);
  }
  for (LoadInst *Load : collect<LoadInst>(F)) {
    if (!containsManaged(Load->getType()) &&
        !isManaged(Load->getPointerOperandType()))
      continue;
    Load->setMetadata(LLVMContext::MD_invariant_load, nullptr);
    // Only a tag with more than three operands can say "immutable".
    if (MDNode *Tag = Load->getMetadata(LLVMContext::MD_tbaa);
        Tag && Tag->getNumOperands() > 3)
      Load->setMetadata(LLVMContext::MD_tbaa, nullptr);
  }
}

static void revealCallees(Function &F) {
  for (CallInst *Call : collect<CallInst>(F))
    if (opaqueKind(Call) == Opaque::Callee) {
      if (auto *Callee = dyn_cast<Function>(Call->getArgOperand(0));
          Callee && isInstrumented(*Callee))
        Callee->addFnAttr(NativeCallerAttribute);
      replace(Call, Call->getArgOperand(0));
    }
}

namespace {

/// The steps that take one function from polled IR to its final form.
struct Lowering {
  Lowering(Module &M, FunctionAnalysisManager &FAM, const Options &Opts)
      : FAM(FAM), RT(M, Opts.MutatorOffset), Wrappers(M),
        DropRoot(M, InjectedFault::Root),
        DropBarrier(M, InjectedFault::Barrier),
        UsesHeap(any_of(M, mentionsManaged)) {}

  void lower(Function &F, ArrayRef<Function *> Cycle) {
    F.addFnAttr(LoweredAttribute);
    // The outliner, which -Oz runs on AArch64, would move a call away from the
    // frame that its record describes.
    if (any_of(instructions(F), mayCollect))
      F.addFnAttr("nooutline");
    bool TestsEntry = needsEntryTest(F);
    if (!isInstrumented(F)) {
      lowerOpaqueCalls(F);
      if (!F.hasFnAttribute(ForeignAttribute))
        routeSwitches(F);
      checkNativeCode(F, FAM.getResult<TargetLibraryAnalysis>(F), RT);
      FAM.clear(F, F.getName());
      return guardEntry(F, TestsEntry, RT);
    }
    F.setGC(StrategyName.str());
    checkFinalCode(F);
    discardIfRefused(F);
    dropAssumptions(F);
    guardPromisedLeaves(F);
    redirectLibraryCalls(F);
    if (any_of(instructions(F), mayCollect))
      copyByValueParameters(F);
    size_t Blocks = F.size();
    checkSlotsOfNewObjects(F);
    anchorStoredAddresses(F, RT);
    auto Writes = findBarriers(F, DropBarrier);
    expandFastPaths(F, RT);
    insertBarriers(Writes, RT);
    rememberAssemblyOutputs(F);
    pinAddresses(F, FAM.getResult<TargetLibraryAnalysis>(F), UsesHeap);
    lowerOpaqueCalls(F);
    makeMovesExplicit(F, Cycle);
    separateEarlyReturn(F, Cycle);
    guardEntry(F, TestsEntry, RT);
    prepareForLaterPasses(F);
    // Block placement moves a cold block out of its loop only in a function
    // that has a profile. Otherwise each exit from the loop jumps over it. A
    // count of zero means nothing without a summary, and adds no call-graph
    // section, which the JIT linker would refuse.
    if (F.size() > Blocks && !F.hasOptNone() && !F.hasProfileData() &&
        !F.getParent()->getProfileSummary(false))
      F.setEntryCount(0);

    discardIfRefused(F);
    FAM.clear(F, F.getName());
  }

  void makeMovesExplicit(Function &F, ArrayRef<Function *> Cycle) {
    normaliseCalls(F, Cycle, FAM.getResult<TargetLibraryAnalysis>(F), Wrappers);
    insertStatepoints(F, DropRoot);
  }

  FunctionAnalysisManager &FAM;
  Runtime RT;
  Thunks Wrappers;
  InjectedFault DropRoot, DropBarrier;
  bool UsesHeap;
};

} // namespace

void runLatePhase(Module &M, FunctionAnalysisManager &FAM) {
  Options Opts = loadOptions(M);
  Lowering Steps(M, FAM, Opts);

  auto Pending =
      to_vector(make_pointer_range(make_filter_range(M, needsLowering)));
  for (Function *F : Pending) {
    revealCallees(*F);
    lowerThreadAddresses(*F, [&](const Twine &Name) {
      return createHelper(
          M, FunctionType::get(PointerType::get(M.getContext(), 0), false),
          Name);
    });
    if (getsHooksAfterInlining(*F))
      EntryExitInstrumenterPass(/*PostInlining=*/true).run(*F, FAM);
    if (!isInstrumented(*F))
      continue;
    removeUnreachableBlocks(*F);
    gatherAllocas(*F);
    attachExactLayouts(*F);
    addSanitizerCleanups(*F);
    lowerBorrows(*F);
    accessThroughReferences(*F);
    FAM.clear(*F, F->getName());
  }
  placePolls(M, FAM);
  noteInteriorPointers(Pending);
  announceAmbiguousWords(M, Pending);
  for (Function *F : Pending)
    if (!isInstrumented(*F))
      forwardVariadicCalls(*F, FAM.getResult<TargetLibraryAnalysis>(*F));

  auto Cycles = bottomUp(M);
  for (auto &Cycle : Cycles)
    if (all_of(Cycle, [](Function *F) { return needsLowering(*F); }))
      inferLeaves(Cycle);
  for (auto &Cycle : Cycles)
    for (Function *F : Cycle)
      if (needsLowering(*F))
        Steps.lower(*F, Cycle);

  for (Function &F : make_early_inc_range(M)) {
    // Nothing can be inlined any more, and these bodies were never lowered.
    if (F.hasAvailableExternallyLinkage()) {
      F.deleteBody();
      F.clearGC();
    }
  }
  eraseUnusedPlaceholders(M);
  if (!Pending.empty()) {
    Steps.DropRoot.warnIfMissed(M);
    Steps.DropBarrier.warnIfMissed(M);
  }
  if (!Opts.MutatorOffset)
    registerImage(M, Steps.RT);
  setNonIntegral(M, false);
}

void runBarriersAlone(Module &M, FunctionAnalysisManager &FAM) {
  Lowering Steps(M, FAM, loadOptions(M));
  for (Function *F : to_vector(make_pointer_range(M)))
    if (isInstrumented(*F) && needsLowering(*F)) {
      insertBarriers(findBarriers(*F, Steps.DropBarrier), Steps.RT);
      rememberAssemblyOutputs(*F);
    }
}

void runStatepointsAlone(Module &M, FunctionAnalysisManager &FAM) {
  Lowering Steps(M, FAM, loadOptions(M));
  for (auto &Cycle : bottomUp(M))
    for (Function *F : Cycle)
      if (isInstrumented(*F) && needsLowering(*F)) {
        F->setGC(StrategyName.str());
        removeUnreachableBlocks(*F);
        Steps.makeMovesExplicit(*F, Cycle);
      }
}

} // namespace seedpoint
