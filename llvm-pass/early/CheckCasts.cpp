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

static void checkSource(Function &F) {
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
}

void checkCasts(Function &F, FunctionAnalysisManager &FAM) {
  // A function that is not optimised must keep its locals for the debugger.
  if (F.hasOptNone())
    return inspectCopy(F, FAM, checkSource);
  promoteLocals(F, FAM);
  checkSource(F);
}

} // namespace seedpoint
