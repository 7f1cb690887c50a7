#include "late/Unroll.h"

#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Opaque.h"

#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace seedpoint {

static constexpr unsigned TripsPerPoll = 4;
/// A poll is two instructions, which matter only beside a few others.
static constexpr unsigned MaxBodyWork = 12;

static bool isPoll(const Instruction &I) {
  return isCallTo(&I, EntryPoint::sp_safepoint);
}

/// A loop that waits for another thread gains nothing, and a call or a barrier
/// costs more than the poll.
static bool isPlainWork(Instruction &I) {
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return Store->isSimple() &&
           !containsManaged(Store->getValueOperand()->getType());
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return Load->isSimple();
  if (I.isTerminator())
    return isa<BranchInst>(I);
  if (isa<CallBase>(I))
    return isa<IntrinsicInst>(I) && isSafeToSpeculativelyExecute(&I);
  return !I.mayReadOrWriteMemory() && !isa<AllocaInst>(I);
}

static bool isWorthUnrolling(Loop &L) {
  if (!L.isInnermost() || !L.getLoopLatch() || L.hasNoExitBlocks() ||
      hasUnrollTransformation(&L) & TM_Disable)
    return false;
  unsigned Work = 0, Polls = 0;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      Polls += isPoll(I);
      if (isPoll(I) || opaqueKind(&I) == Opaque::PollSite ||
          I.isDebugOrPseudoInst())
        continue;
      Work += !isa<PHINode, GetElementPtrInst>(I);
      if (!isPlainWork(I) || Work > MaxBodyWork)
        return false;
    }
  return Polls == 1;
}

/// Every copy keeps its exits. Only phis there use the loop's values.
static void unroll(const Loop &L) {
  BasicBlock *Header = L.getHeader(), *Latch = L.getLoopLatch();
  Function &F = *Header->getParent();
  SmallSetVector<BasicBlock *, 2> Exits;
  for (BasicBlock *Block : L.blocks())
    for (BasicBlock *Next : successors(Block))
      if (!L.contains(Next))
        Exits.insert(Next);
  // What the last copy so far gives each phi of the header.
  SmallVector<Value *, 4> Carried;
  for (PHINode &Phi : Header->phis())
    Carried.push_back(Phi.getIncomingValueForBlock(Latch));

  SmallVector<std::pair<BasicBlock *, BasicBlock *>, TripsPerPoll> Joins;
  BasicBlock *LastLatch = Latch;
  for (unsigned Trip = 1; Trip < TripsPerPoll; ++Trip) {
    ValueToValueMapTy Map;
    auto CopyOf = [&](Value *V) -> Value * {
      Value *Copy = Map.lookup(V);
      return Copy ? Copy : V;
    };
    SmallVector<BasicBlock *, 4> Copies;
    for (BasicBlock *Block : L.blocks()) {
      Map[Block] =
          Copies.emplace_back(CloneBasicBlock(Block, Map, ".next", &F));
      Copies.back()->moveAfter(Copies.size() > 1 ? Copies.end()[-2]
                                                 : LastLatch);
    }
    auto *Top = cast<BasicBlock>(Map[Header]);
    for (auto [Phi, Value] : zip(Header->phis(), Carried)) {
      cast<PHINode>(Map[&Phi])->eraseFromParent();
      Map[&Phi] = Value;
    }
    Map.erase(Header);
    remapInstructionsInBlocks(Copies, Map);
    Map[Header] = Top;
    for (BasicBlock *Block : Copies) {
      // The map left the header's name alone, for the sake of the back edge.
      for (PHINode &Phi : Block->phis())
        Phi.replaceIncomingBlockWith(Header, Top);
      for (Instruction &I : make_early_inc_range(*Block))
        if (isPoll(I))
          I.eraseFromParent();
    }
    for (BasicBlock *Exit : Exits)
      for (PHINode &Phi : Exit->phis())
        for (unsigned I = 0, Count = Phi.getNumIncomingValues(); I < Count; ++I)
          if (L.contains(Phi.getIncomingBlock(I)))
            Phi.addIncoming(CopyOf(Phi.getIncomingValue(I)),
                            cast<BasicBlock>(Map[Phi.getIncomingBlock(I)]));
    for (auto [Phi, Value] : zip(Header->phis(), Carried))
      Value = CopyOf(Phi.getIncomingValueForBlock(Latch));
    Joins.emplace_back(LastLatch, Top);
    LastLatch = cast<BasicBlock>(Map[Latch]);
  }

  for (auto [From, To] : Joins) {
    From->getTerminator()->replaceSuccessorWith(Header, To);
    From->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
  }
  for (auto [Phi, Value] : zip(Header->phis(), Carried)) {
    Phi.setIncomingValueForBlock(Latch, Value);
    Phi.replaceIncomingBlockWith(Latch, LastLatch);
  }
}

void unrollBetweenPolls(Function &F, ArrayRef<BasicBlock *> Headers) {
  if (Headers.empty() || F.hasOptNone() || F.hasOptSize())
    return;
  DominatorTree Tree(F);
  LoopInfo Loops(Tree);
  SmallVector<Loop *> Chosen;
  for (BasicBlock *Header : Headers)
    if (Loop *L = Loops.getLoopFor(Header); L && isWorthUnrolling(*L)) {
      formLCSSA(*L, Tree, &Loops, nullptr);
      Chosen.push_back(L);
    }
  for (Loop *L : Chosen)
    unroll(*L);
}

} // namespace seedpoint
