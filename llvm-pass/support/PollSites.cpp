#include "support/PollSites.h"

#include "support/Callees.h"
#include "support/Opaque.h"

namespace seedpoint {

uint64_t longestPath(Function &F,
                     function_ref<uint64_t(Function *)> CalleeWork) {
  DenseMap<BasicBlock *, uint64_t> ToEnd;
  for (BasicBlock *Block : post_order(&F)) {
    uint64_t Work = 0;
    for (BasicBlock *Next : successors(Block))
      Work = std::max(Work, ToEnd.lookup(Next));
    for (Instruction &I : *Block) {
      Work += !I.isDebugOrPseudoInst();
      if (auto *Call = dyn_cast<CallBase>(&I))
        Work = SaturatingAdd(Work, CalleeWork(calleeOf(*Call)));
    }
    ToEnd[Block] = std::min(Work, 2 * MaxUnpolledWork);
  }
  return ToEnd[&F.getEntryBlock()];
}

Instruction *afterArrivals(Instruction *First) {
  Instruction *Place = First;
  for (Instruction *I = First; !mayCollect(*I); I = I->getNextNode()) {
    if (addressTakenFrom(I) && opaqueKind(I) == Opaque::Cast)
      break;
    if (opaqueKind(I) == Opaque::Cast)
      Place = I->getNextNode();
    if (!I->isTerminator())
      continue;
    // Tail recursion, made a loop, takes the arguments' casts to its header.
    BasicBlock *Next = I->getParent()->getSingleSuccessor();
    if (!Next || !I->getParent()->isEntryBlock())
      break;
    Instruction *Top = &*Next->getFirstInsertionPt();
    Instruction *Later = afterArrivals(Top);
    return Later == Top ? Place : Later;
  }
  return Place;
}

SmallVector<Instruction *, 2> pollSitesOf(const Loop &L,
                                          const LoopInfo &Loops) {
  SmallVector<Instruction *, 2> Sites;
  for (BasicBlock *Block : L.blocks())
    if (Loops.getLoopFor(Block) == &L)
      for (Instruction &I : *Block)
        if (opaqueKind(&I) == Opaque::PollSite)
          Sites.push_back(&I);
  return Sites;
}

bool isBetweenIterations(Instruction *Site, const Loop &L) {
  BasicBlock *Block = Site->getParent();
  // Rotating a loop takes the top of its header to the end of its latch.
  return (Block == L.getHeader() &&
          std::none_of(
              Block->begin(), Site->getIterator(),
              [](Instruction &I) { return I.mayReadOrWriteMemory(); })) ||
         (Block == L.getLoopLatch() &&
          std::none_of(std::next(Site->getIterator()), Block->end(),
                       [](Instruction &I) {
                         return I.mayWriteToMemory() && !isa<LoadInst>(I);
                       }));
}

} // namespace seedpoint
