// A thread in instrumented code must reach a safepoint after a bounded amount
// of work. Work repeats only through a cycle in a function, a cycle of calls or
// a longjmp, so each of those gets a poll unless it has a safepoint already or
// provably ends soon. A tree of calls with no cycle can still be vast, so a
// function that starts too much work gets one as well.
#include "late/Late.h"
#include "late/StripMine.h"
#include "late/Unroll.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Opaque.h"
#include "support/PollSites.h"
#include "support/ShortLoops.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"

namespace seedpoint {

bool mayCallBack(const CallBase &Call, const TargetLibraryInfo &Library) {
  StringRef Name = externalName(Call);
  if (!mayCollect(Call) || isSafepointCall(Call))
    return false;
  // A replaced malloc may call back, but then it is the one that polls.
  LibFunc Known;
  return Name.empty() || !Library.getLibFunc(Name, Known) ||
         Known == LibFunc_qsort;
}

namespace {

/// What a call is taken to cost when its callee cannot be seen.
constexpr uint64_t UnknownWork = MaxShortWork / 16;

bool isAnnouncement(const Instruction &I) {
  return is_contained({Opaque::Clobber, Opaque::PollSite}, opaqueKind(&I));
}

struct Summary {
  /// Every path that returns passes a safepoint.
  bool Polls = false;
  /// It may call unknown code before its first safepoint.
  bool Open = false;
  uint64_t Work = 0;
  /// The most work on one path, short loops apart, if it may pass no poll.
  uint64_t Unpolled = 0;
};
using Summaries = DenseMap<const Function *, Summary>;

uint64_t unpolledWork(Function &F, const Summaries &Done) {
  return longestPath(
      F, [&](Function *Callee) { return Done.lookup(Callee).Unpolled; });
}

class PollPlacer {
public:
  PollPlacer(Function &F, FunctionAnalysisManager &FAM, const Summaries &Done)
      : F(F), FAM(FAM), Done(Done), Loops(FAM.getResult<LoopAnalysis>(F)),
        Tree(FAM.getResult<DominatorTreeAnalysis>(F)), Remarks(&F) {}

  Summary run() {
    Inhibits = findEntryPoint(*F.getParent(), EntryPoint::sp_inhibit_begin) &&
               any_of(instructions(F),
                      [](Instruction &I) { return inhibitChange(I) > 0; });
    for (BasicBlock &Block : F)
      if (any_of(Block, [&](Instruction &I) { return isSafepoint(I); }))
        Covered.insert(&Block);
    for (CallBase *Call : collect<CallBase>(F))
      if (returnsTwice(*Call) && externalName(*Call).contains("setjmp"))
        pollAfterSetjmp(Call);
    auto OutermostFirst = Loops.getLoopsInPreorder();
    for (Loop *L : reverse(OutermostFirst))
      placeInLoop(L);
    placeInIrreducibleCycles();
    Summary Result = placeForRecursion();
    if (!Result.Polls)
      Result.Unpolled = unpolledWork(F, Done);
    if (Result.Unpolled > MaxUnpolledWork) {
      pollAtTop(&F.getEntryBlock(), {},
                "the function starts a vast tree of calls");
      Result = {true, false};
    }
    for (BasicBlock &Block : F)
      if (!Loops.getLoopFor(&Block))
        Result.Work += work(Block);
    for (Loop *L : Loops)
      Result.Work += LoopWork[L];
    Result.Work = std::min(Result.Work, MaxShortWork + 1);
    for (auto &[Plan, Where] : Strips)
      insertPoll(stripMine(Plan), Where,
                 "a counted loop runs in batches, and polls before each");
    unrollBetweenPolls(F, Uncounted);
    return Result;
  }

private:
  const Summary *summaryOf(const CallBase &Call) const {
    Function *Callee = calleeOf(Call);
    auto Found =
        Callee && isFinalDefinition(*Callee) ? Done.find(Callee) : Done.end();
    return Found == Done.end() ? nullptr : &Found->second;
  }

  /// An invoked function may throw before its safepoint, so only calls count.
  bool isSafepoint(Instruction &I) const {
    if (Inhibits)
      return isCallTo(&I, EntryPoint::sp_safepoint);
    const Summary *Callee =
        isa<CallInst>(I) ? summaryOf(cast<CallInst>(I)) : nullptr;
    return isSafepointCall(I) || (Callee && Callee->Polls);
  }

  uint64_t work(BasicBlock &Block) const {
    uint64_t Total = 0;
    for (Instruction &I : Block) {
      Total += !I.isDebugOrPseudoInst() && !isAnnouncement(I);
      if (auto *Call = dyn_cast<CallBase>(&I)) {
        const Summary *Callee = summaryOf(*Call);
        Total += Callee ? Callee->Work : mayCollect(I) ? UnknownWork : 0;
      }
    }
    return Total;
  }

  void insertPoll(Instruction *Before, const DebugLoc &Where, StringRef Why) {
    IRBuilder<> B(Before);
    if (Where)
      B.SetCurrentDebugLocation(Where);
    CallInst *Poll = B.CreateCall(
        declareEntryPoint(*F.getParent(), EntryPoint::sp_safepoint,
                          FunctionType::get(B.getVoidTy(), false)));
    Covered.insert(Poll->getParent());
    Remarks.emit([&] {
      return OptimizationRemark("seedpoint", "Poll", Poll)
             << "poll placed in '" << F.getName() << "': " << Why;
    });
  }

  void pollAtTop(BasicBlock *Block, DebugLoc Where, StringRef Why) {
    for (Instruction &I : *Block)
      if (!Where && I.getDebugLoc() && I.getDebugLoc().getLine())
        Where = I.getDebugLoc();
    insertPoll(afterArrivals(Block->isEntryBlock()
                                 ? afterAllocas(F)
                                 : &*Block->getFirstInsertionPt()),
               Where, Why);
  }

  void pollAfterSetjmp(CallBase *Call) {
    if (isa<CallInst>(Call) && !isSafepointCall(*Call->getNextNode()))
      insertPoll(Call->getNextNode(), Call->getDebugLoc(),
                 "longjmp can return here again and again");
  }

  /// Visits the blocks that `From` reaches with no safepoint on the way.
  void forEachUncovered(BasicBlock *From, const Loop *Within,
                        function_ref<void(BasicBlock *)> Visit) const {
    SmallSetVector<BasicBlock *, 16> Reached;
    Reached.insert(From);
    for (size_t I = 0; I < Reached.size(); ++I) {
      BasicBlock *Block = Reached[I];
      Visit(Block);
      if (!Covered.contains(Block))
        for (BasicBlock *Next : successors(Block))
          if (!Within || Within->contains(Next))
            Reached.insert(Next);
    }
  }

  void explainNoPoll(Loop *L, StringRef Why) {
    Remarks.emit([&] {
      return OptimizationRemarkAnalysis("seedpoint", "NoPoll", L->getStartLoc(),
                                        L->getHeader())
             << "no poll needed in '" << F.getName() << "': " << Why;
    });
  }

  bool repeatsUnpolled(Loop *L) const {
    bool Repeats = false;
    forEachUncovered(L->getHeader(), L, [&](BasicBlock *Block) {
      Repeats |= !Covered.contains(Block) && L->isLoopLatch(Block);
    });
    return Repeats;
  }

  /// Polls at the first site on each path from `From` that has no safepoint.
  void pollAtFirstSites(BasicBlock *From, Loop *Within, const DebugLoc &Where,
                        StringRef Why) {
    forEachUncovered(From, Within, [&](BasicBlock *Block) {
      auto Site = find_if(*Block, [](Instruction &I) {
        return opaqueKind(&I) == Opaque::PollSite;
      });
      if (Site != Block->end() && !Covered.contains(Block) &&
          (!Within || Loops.getLoopFor(Block) == Within))
        insertPoll(&*Site, Where, Why);
    });
  }

  /// The optimiser has kept memory in order at the sites alone. With none, the
  /// top of the loop will do.
  void pollInLoop(Loop *L, ArrayRef<Instruction *> Sites) {
    constexpr StringLiteral Why =
        "the loop has a path with no safepoint, and is not provably short";
    SmallVector<BasicBlock *, 2> Latches;
    L->getLoopLatches(Latches);
    // Any earlier ones were left by inner loops that are gone.
    for (Instruction *Site : reverse(Sites))
      if (all_of(Latches, [&](BasicBlock *Latch) {
            return Tree.dominates(Site->getParent(), Latch);
          }))
        return insertPoll(Site, L->getStartLoc(), Why);
    if (!Sites.empty())
      pollAtFirstSites(L->getHeader(), L, L->getStartLoc(), Why);
    if (repeatsUnpolled(L))
      pollAtTop(L->getHeader(), L->getStartLoc(), Why);
  }

  void placeInLoop(Loop *L) {
    uint64_t Body = 0;
    for (BasicBlock *Block : L->blocks())
      if (Loops.getLoopFor(Block) == L)
        Body += work(*Block);
    for (Loop *Inner : *L)
      Body += LoopWork[Inner];
    LoopWork[L] = Body;

    if (!repeatsUnpolled(L))
      return explainNoPoll(L, "each path round the loop has a safepoint");

    BasicBlock *OnlyLatch = L->getLoopLatch();
    if (OnlyLatch && isMarkedShort(OnlyLatch, L->getHeader()))
      return;

    auto Sites = pollSitesOf(*L, Loops);
    bool MayPollAtTop = Sites.empty() || any_of(Sites, [&](Instruction *Site) {
                          return isBetweenIterations(Site, *L);
                        });
    // A function that is not optimised keeps its counters in memory.
    if (!F.hasOptNone()) {
      auto &Evolution = FAM.getResult<ScalarEvolutionAnalysis>(F);
      uint64_t Trips = Evolution.getSmallConstantMaxTripCount(L);
      if (Trips && Trips <= MaxShortTrips && Trips * Body <= MaxShortWork) {
        LoopWork[L] = Trips * Body;
        SmallVector<BasicBlock *, 2> Latches;
        L->getLoopLatches(Latches);
        for (BasicBlock *Latch : Latches)
          markShort(Latch, L->getHeader());
        return explainNoPoll(L, "the loop is provably short");
      }
      if (auto Plan = MayPollAtTop ? planStripMining(L, Body, Evolution)
                                   : std::nullopt) {
        Strips.emplace_back(*Plan, L->getStartLoc());
        Covered.insert(L->getHeader());
        return;
      }
    }
    pollInLoop(L, MayPollAtTop ? ArrayRef<Instruction *>() : Sites);
    if (L->isInnermost())
      Uncounted.push_back(L->getHeader());
  }

  /// A simple cycle that takes a natural loop's back edge lies inside that loop
  /// and has been dealt with. Any other takes an edge that goes backwards in
  /// reverse post-order, to a block that does not dominate its source.
  void placeInIrreducibleCycles() {
    SmallPtrSet<BasicBlock *, 32> Earlier;
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
      Earlier.insert(Block);
      for (BasicBlock *Target : successors(Block)) {
        if (!Earlier.contains(Target) || Covered.contains(Block) ||
            Covered.contains(Target) || Tree.dominates(Target, Block))
          continue;
        auto Repeats = [&] {
          bool Found = false;
          forEachUncovered(Target, nullptr, [&](BasicBlock *Reached) {
            Found |= Reached == Block && !Covered.contains(Block);
          });
          return Found;
        };
        constexpr StringLiteral Why =
            "a cycle with several entries has a path with no safepoint";
        if (!Repeats())
          continue;
        pollAtFirstSites(Target, nullptr, {}, Why);
        if (Repeats())
          pollAtTop(Target, {}, Why);
      }
    }
  }

  /// Functions are taken callees first, so every cycle of calls has an edge to
  /// a function that is not yet done, or passes through unknown code.
  Summary placeForRecursion() {
    auto &Library = FAM.getResult<TargetLibraryAnalysis>(F);
    bool CalledByUnknown = isCalledByUnknown(F);
    // If each return follows a safepoint, only the descent has none, and the
    // stack's size bounds that. A handler could start a second descent.
    bool Bounded = alwaysPolls() && !F.hasPersonalityFn() &&
                   none_of(instructions(F), returnsTwice);
    // A poll goes where the caller's raw arguments go stale anyway, just before
    // the call; but never between taking an address and passing it.
    bool TakesAddresses = any_of(instructions(F), [](Instruction &I) {
      return opaqueKind(&I) == Opaque::Cast && addressTakenFrom(&I);
    });
    constexpr StringLiteral Why = "the function may recurse with no safepoint";
    Summary Result;
    BasicBlock *Entry = &F.getEntryBlock();
    bool PolledAtEntry = false;
    forEachUncovered(Entry, nullptr, [&](BasicBlock *Block) {
      for (Instruction &I : *Block) {
        if (PolledAtEntry || isSafepoint(I))
          return;
        auto *Call = dyn_cast<CallBase>(&I);
        if (!Call || !mayCallBack(*Call, Library))
          continue;
        const Summary *Callee = summaryOf(*Call);
        Function *Target = calleeOf(*Call);
        bool Pending =
            Target && isInstrumented(*Target) && !Done.contains(Target);
        if (!Pending && Callee && !Callee->Open)
          continue;
        if (!Pending && !CalledByUnknown) {
          Result.Open = true;
        } else if (!Bounded) {
          PolledAtEntry = TakesAddresses;
          return PolledAtEntry ? pollAtTop(Entry, Call->getDebugLoc(), Why)
                               : insertPoll(Call, Call->getDebugLoc(), Why);
        }
      }
    });
    Result.Polls = alwaysPolls();
    return Result;
  }

  bool alwaysPolls() const {
    bool Returns = false;
    forEachUncovered(&F.getEntryBlock(), nullptr, [&](BasicBlock *Block) {
      Returns |=
          !Covered.contains(Block) && isa<ReturnInst>(Block->getTerminator());
    });
    return !Returns;
  }

  Function &F;
  FunctionAnalysisManager &FAM;
  const Summaries &Done;
  LoopInfo &Loops;
  DominatorTree &Tree;
  OptimizationRemarkEmitter Remarks;
  /// The blocks that cannot be passed without a safepoint.
  SmallPtrSet<BasicBlock *, 16> Covered;
  /// An allocation in an inhibit region is no safepoint, so none is relied on.
  bool Inhibits = false;
  DenseMap<Loop *, uint64_t> LoopWork;
  SmallVector<std::pair<CountedLoop, DebugLoc>, 2> Strips;
  /// The headers of the other innermost loops that were given a poll.
  SmallVector<BasicBlock *, 2> Uncounted;
};

} // namespace

void placePolls(Module &M, FunctionAnalysisManager &FAM) {
  Summaries Done;
  for (auto &Cycle : bottomUp(M))
    for (Function *F : Cycle) {
      Summary Result{false, !F->hasFnAttribute(LeafAttribute), UnknownWork};
      if (F->hasFnAttribute(LeafAttribute)) {
        Result.Work = F->getInstructionCount();
        Result.Unpolled = std::min(unpolledWork(*F, Done), MaxUnpolledWork / 2);
      } else if (isInstrumented(*F) && !F->isDeclarationForLinker() &&
                 !F->hasFnAttribute(LoweredAttribute)) {
        Result = PollPlacer(*F, FAM, Done).run();
        FAM.clear(*F, F->getName());
      }
      for (CallInst *Call : collect<CallInst>(*F))
        if (isAnnouncement(*Call))
          Call->eraseFromParent();
      Done[F] = Result;
    }
}

} // namespace seedpoint
