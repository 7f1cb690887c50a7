// Checks the source's use of addresses, before the optimiser can hide a fault.
#include "early/Early.h"
#include "support/AddressFlow.h"
#include "support/Callees.h"
#include "support/LiveRanges.h"
#include "support/Locals.h"
#include "support/Managed.h"
#include "support/Opaque.h"
#include "support/Refusal.h"

#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace seedpoint {

/// Puts locals in registers, where the flow of an address can be seen.
static void promoteLocals(Function &F, FunctionAnalysisManager &FAM) {
  FAM.clear(F, F.getName());
  SROAPass(SROAOptions::PreserveCFG).run(F, FAM);
  FAM.clear(F, F.getName());
}

/// Runs `Inspect` on a copy of `F` with its locals promoted.
static void inspectCopy(Function &F, FunctionAnalysisManager &FAM,
                        function_ref<void(Function &)> Inspect) {
  ValueToValueMapTy Map;
  Function *Copy = CloneFunction(&F, Map);
  Copy->takeName(&F);
  promoteLocals(*Copy, FAM);
  Inspect(*Copy);
  F.setAttributes(Copy->getAttributes());
  F.takeName(Copy);
  Copy->eraseFromParent();
}

/// Only a warning: the callee may collect on a path that this caller never
/// takes.
static void checkRawArguments(ArrayRef<Instruction *> Sources,
                              FunctionAnalysisManager &FAM) {
  constexpr unsigned MaxCalleeSize = 2000;
  AddressFlow Flow(Sources);
  for (Instruction *Raw : Flow.values())
    for (const Use &U : Raw->uses()) {
      auto *Call = dyn_cast<CallBase>(U.getUser());
      Function *Callee =
          Call && mayCollect(*Call) ? Call->getCalledFunction() : nullptr;
      if (!Callee || !isInstrumented(*Callee) || !Flow.usesAsAddress(U) ||
          U.getOperandNo() >= Callee->arg_size() ||
          Callee->getInstructionCount() > MaxCalleeSize)
        continue;
      std::string Name = quoted(Callee->getName());
      inspectCopy(*Callee, FAM, [&](Function &Copy) {
        Argument *Parameter = Copy.getArg(U.getOperandNo());
        auto *Source = cast<Instruction>(
            IRBuilder<>(afterAllocas(Copy)).CreateFreeze(Parameter));
        Parameter->replaceUsesWithIf(
            Source, [&](Use &Inner) { return Inner.getUser() != Source; });
        for (const StaleUse &Stale :
             findStaleUses(Copy, Source, collectingCalls(Copy)))
          warn(Call,
               "raw pointer into a managed object is passed to " + Name +
                   ", which uses it after a safepoint",
               "pass the managed pointer, a handle, or the address that sp_pin "
               "returns",
               {{Stale.Moved, describeMove(Stale.Moved)},
                {Stale.Used, "used here"}});
      });
    }
}

static void checkSource(Function &F, FunctionAnalysisManager &FAM) {
  for (AllocaInst *Alloca : collect<AllocaInst>(F))
    if (!Alloca->isStaticAlloca())
      analyseLocal(*Alloca);

  // Polls are not placed yet, and any loop may get one.
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  if (!F.hasFnAttribute(LeafAttribute))
    FindFunctionBackedges(F, BackEdges);
  SmallPtrSet<const BasicBlock *, 8> Headers;
  for (auto &Edge : BackEdges)
    Headers.insert(Edge.second);
  SmallVector<Instruction *> Polls, Points;
  for (BasicBlock &Block : F) {
    if (Headers.contains(&Block)) {
      IRBuilder<> B(&*Block.getFirstInsertionPt());
      Polls.push_back(B.CreateFence(AtomicOrdering::SequentiallyConsistent));
      Points.push_back(Polls.back());
    }
    for (Instruction &I : Block)
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (mayCollect(I) || returnsTwice(*Call))
          Points.push_back(&I);
  }
  auto Sources = addressSources(F);
  checkAddresses(F, Sources, Points);
  for (Instruction *Poll : Polls)
    Poll->eraseFromParent();
  // A caller that pins or inhibits has probably thought about it.
  if (none_of(instructions(F), [](Instruction &I) {
        return isCallTo(&I, EntryPoint::sp_pin) || inhibitChange(I);
      }))
    checkRawArguments(Sources, FAM);
}

void checkCasts(Function &F, FunctionAnalysisManager &FAM) {
  // A function that is not optimised must keep its locals for the debugger.
  if (F.hasOptNone())
    return inspectCopy(F, FAM, [&](Function &Copy) { checkSource(Copy, FAM); });
  promoteLocals(F, FAM);
  checkSource(F, FAM);
}

} // namespace seedpoint
