// Half of the calls in a walk of a tree return after one test. Code generation
// spares that path the frame only if it shares no block and no saved register
// with the paths that recurse, so it gets a return of its own.
#include "late/Late.h"

#include "llvm/Transforms/Utils/Cloning.h"

namespace seedpoint {

static bool needsNoFrame(const Instruction &I) {
  return I.isDebugOrPseudoInst() || !isa<CallBase, StoreInst>(I);
}

static bool isShortSharedReturn(BasicBlock *Block) {
  constexpr size_t MaxCopied = 8;
  return isa<ReturnInst>(Block->getTerminator()) &&
         !Block->getSinglePredecessor() &&
         size_t(Block->sizeWithoutDebug()) <= MaxCopied &&
         all_of(*Block, needsNoFrame);
}

static BasicBlock *copyForEdge(BasicBlock *From, BasicBlock *Shared) {
  ValueToValueMapTy Map;
  BasicBlock *Own = CloneBasicBlock(Shared, Map, ".early", From->getParent());
  for (PHINode &Phi : Shared->phis()) {
    cast<PHINode>(Map[&Phi])->eraseFromParent();
    Map[&Phi] = Phi.getIncomingValueForBlock(From);
  }
  remapInstructionsInBlocks(Own, Map);
  SimplifyInstructionsInBlock(Own);
  Shared->removePredecessor(From, /*KeepOneInputPHIs=*/true);
  From->getTerminator()->replaceSuccessorWith(Shared, Own);
  return Own;
}

/// A number that the early path returns, and the others keep across a call,
/// would be moved to a saved register before the test. This moves it after.
static void copyParameters(BasicBlock *Early, BasicBlock *Rest) {
  Function &F = *Early->getParent();
  BasicBlock *Entry = &F.getEntryBlock();
  StringRef Move = Triple(F.getParent()->getTargetTriple()).isAArch64()
                       ? "mov ${0:x}, ${1:x}"
                       : "mov $1, $0";
  BasicBlock *Between = nullptr;
  for (Argument &Parameter : F.args()) {
    Type *T = Parameter.getType();
    if (!(T->isIntegerTy(32) || T->isIntegerTy(64)) ||
        !Parameter.isUsedInBasicBlock(Early))
      continue;
    if (!Between)
      Between = SplitBlockPredecessors(Rest, Entry, ".late");
    IRBuilder<> B(Between, Between->getFirstInsertionPt());
    CallInst *Copy = B.CreateCall(
        InlineAsm::get(FunctionType::get(T, T, false), Move, "=r,r", false),
        PoisonValue::get(T));
    Parameter.replaceUsesOutsideBlock(Copy, Entry);
    Copy->setArgOperand(0, &Parameter);
    ValueToValueMapTy Back;
    Back[Copy] = &Parameter;
    remapInstructionsInBlocks(Early, Back);
  }
}

void separateEarlyReturn(Function &F, ArrayRef<Function *> Cycle) {
  BasicBlock *Entry = &F.getEntryBlock();
  auto *Test = dyn_cast<BranchInst>(Entry->getTerminator());
  auto Recurses = [&](Instruction &I) {
    auto *Call = dyn_cast<GCStatepointInst>(&I);
    return Call && is_contained(Cycle, Call->getActualCalledFunction());
  };
  if (F.hasOptNone() || F.hasOptSize() || !Test || !Test->isConditional() ||
      !all_of(*Entry, needsNoFrame) || none_of(instructions(F), Recurses))
    return;
  unsigned Side = !isShortSharedReturn(Test->getSuccessor(0));
  BasicBlock *Shared = Test->getSuccessor(Side),
             *Rest = Test->getSuccessor(1 - Side);
  if (!isShortSharedReturn(Shared))
    return;
  copyParameters(copyForEdge(Entry, Shared), Rest);
  // The longer path gains more from running straight on.
  if (!Test->hasMetadata(LLVMContext::MD_prof))
    Test->setMetadata(
        LLVMContext::MD_prof,
        MDBuilder(F.getContext()).createBranchWeights(1 + Side, 2 - Side));
}

} // namespace seedpoint
