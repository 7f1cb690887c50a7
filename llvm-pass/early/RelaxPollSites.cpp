// A poll site keeps a loop from being vectorised, and its stores from being
// kept in registers. It goes from each loop in which those changes cannot show
// a callback a state that the source never has. The clobber before the loop
// stays, unless the loop is too short to be polled at all.
#include "early/Early.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Opaque.h"
#include "support/PollSites.h"
#include "support/ShortLoops.h"

namespace seedpoint {
namespace {

/// What a loop does that a scanner or trace callback could depend on.
struct LoopEffects {
  /// Floating-point stores are left out. They neither hold a reference nor say
  /// where one is.
  SmallVector<StoreInst *, 4> Stores;
  bool LoadsReferences = false;
  /// It has a call or an atomic that may write memory or collect.
  bool Unknown = false;
  bool Calls = false;
  uint64_t Size = 0;
};

LoopEffects effectsOf(const Loop &L) {
  LoopEffects Found;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      Found.Size += !I.isDebugOrPseudoInst();
      if (auto *Store = dyn_cast<StoreInst>(&I)) {
        if (!Store->getValueOperand()->getType()->isFPOrFPVectorTy())
          Found.Stores.push_back(Store);
      } else if (isa<LoadInst>(I)) {
        Found.LoadsReferences |= containsManaged(I.getType());
      } else if (auto *Call = dyn_cast<CallBase>(&I)) {
        if (is_contained({Opaque::PollSite, Opaque::Cast}, opaqueKind(Call)))
          continue;
        Found.Calls |= !isa<IntrinsicInst>(Call) && !isRuntimeCall(*Call);
        Found.Unknown |= mayCollect(I) ||
                         (I.mayWriteToMemory() && !isAssumeLikeIntrinsic(&I));
      } else {
        Found.Unknown |= I.mayWriteToMemory();
      }
    }
  return Found;
}

/// With one store, memory is always as some iteration leaves it. But if that
/// store may uncover a slot, no poll must come between it and a read.
bool hasOneHarmlessStore(const LoopEffects &Effects) {
  return Effects.Stores.empty() ||
         (Effects.Stores.size() == 1 &&
          (!Effects.LoadsReferences ||
           containsManaged(Effects.Stores[0]->getValueOperand()->getType())));
}

/// Only vectorising and unrolling are left by now. They keep whole iterations
/// together, and a store to an address that changes cannot leave the loop.
bool onlyStreams(const Loop &L, const LoopEffects &Effects, Instruction *Site) {
  return isBetweenIterations(Site, L) &&
         none_of(Effects.Stores, [&](StoreInst *Store) {
           return L.isLoopInvariant(Store->getPointerOperand());
         });
}

/// The late phase allows twice this, which leaves the optimiser room.
bool isShort(Loop *L, const LoopEffects &Effects, ScalarEvolution &Evolution) {
  uint64_t Trips = Evolution.getSmallConstantMaxTripCount(L);
  return !Effects.Calls && Trips && Trips <= MaxShortTrips &&
         Trips * Effects.Size <= MaxShortWork / 2;
}

/// The clobber that announces this loop and nothing else, if it can be told.
Instruction *ownClobber(const Loop &L) {
  BasicBlock *Before = L.getLoopPreheader();
  Instruction *Last = Before ? Before->getTerminator()->getPrevNode() : nullptr;
  while (Last && !Last->mayHaveSideEffects())
    Last = Last->getPrevNode();
  return Last && opaqueKind(Last) == Opaque::Clobber ? Last : nullptr;
}

} // namespace

bool relaxPollSites(Function &F, FunctionAnalysisManager &FAM,
                    bool BeforeVectoriser) {
  if (none_of(instructions(F), [](Instruction &I) {
        return opaqueKind(&I) == Opaque::PollSite;
      }))
    return false;
  bool Changed = false;
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (!L->isInnermost())
      continue;
    auto Sites = pollSitesOf(*L, Loops);
    if (Sites.size() != 1)
      continue;
    LoopEffects Effects = effectsOf(*L);
    if (Effects.Unknown)
      continue;
    bool Short = isShort(L, Effects, FAM.getResult<ScalarEvolutionAnalysis>(F));
    if (!Short && !hasOneHarmlessStore(Effects) &&
        !(BeforeVectoriser && onlyStreams(*L, Effects, Sites[0])))
      continue;
    Sites[0]->eraseFromParent();
    if (Instruction *Clobber = Short ? ownClobber(*L) : nullptr)
      Clobber->eraseFromParent();
    Changed = true;
  }
  return Changed;
}

} // namespace seedpoint
