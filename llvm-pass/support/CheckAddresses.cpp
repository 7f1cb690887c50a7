// Refuses a raw pointer or an integer address that outlives a point at which
// its object can move. It runs on the source, so that the answer is the same at
// every optimisation level, and again on the final code, where inlining may
// have shown more.
#include "support/AddressFlow.h"
#include "support/Callees.h"
#include "support/LiveRanges.h"
#include "support/Refusal.h"

namespace seedpoint {

/// The points that some path reaches outside any inhibit region.
static SmallVector<Instruction *, 16>
uninhibited(Function &F, ArrayRef<Instruction *> Points) {
  if (!findEntryPoint(*F.getParent(), EntryPoint::sp_inhibit_begin))
    return SmallVector<Instruction *, 16>(Points);
  DenseMap<BasicBlock *, int> AtEntry{{&F.getEntryBlock(), 0}};
  DenseSet<Instruction *> Open;
  SmallVector<BasicBlock *> Work{&F.getEntryBlock()};
  while (!Work.empty()) {
    BasicBlock *Block = Work.pop_back_val();
    int Depth = AtEntry[Block];
    for (Instruction &I : *Block) {
      if (!Depth)
        Open.insert(&I);
      Depth = std::max(0, Depth + inhibitChange(I));
    }
    for (BasicBlock *Next : successors(Block)) {
      auto [Entry, New] = AtEntry.insert({Next, Depth});
      if (New || Depth < Entry->second) {
        Entry->second = Depth;
        Work.push_back(Next);
      }
    }
  }
  return to_vector<16>(make_filter_range(
      Points, [&](Instruction *Point) { return Open.contains(Point); }));
}

static std::string describe(Instruction *Point) {
  auto *Call = dyn_cast<CallBase>(Point);
  if (!Call || !mayCollect(*Call))
    return "at the poll in this loop";
  Function *Callee = calleeOf(*Call);
  if (!Callee)
    return "during this call";
  if (isCallTo(Call, EntryPoint::sp_safepoint))
    return "at this poll";
  if (isCallTo(Call, EntryPoint::sp_alloc))
    return "during this allocation";
  return "during this call to " + quoted(Callee->getName());
}

std::string describeMove(Instruction *Point) {
  return "the object can move " + describe(Point);
}

SmallVector<StaleUse, 1> findStaleUses(Function &F,
                                       ArrayRef<Instruction *> Sources,
                                       ArrayRef<Instruction *> Points) {
  SmallVector<StaleUse, 1> Found;
  if (Sources.empty() || Points.empty())
    return Found;
  AddressFlow Flow(Sources);
  LiveRanges Between(uninhibited(F, Points));

  // Each value is visited once while fresh and once when it may be stale.
  struct Step {
    Instruction *Value, *Taken, *Moved;
  };
  SmallVector<Step> Work;
  DenseSet<Instruction *> Seen[2], Reported;
  for (Instruction *Source : Sources)
    Work.push_back({Source, Source, nullptr});
  for (size_t Next = 0; Next < Work.size(); ++Next) {
    auto [Value, Taken, MovedEarlier] = Work[Next];
    for (const Use &U : Value->uses()) {
      bool Used = Flow.usesAsAddress(U);
      if (!Used && !Flow.carries(U))
        continue;
      auto *User = cast<Instruction>(U.getUser());
      Instruction *Moved = MovedEarlier ? MovedEarlier : Between.find(Value, U);
      if (Flow.carries(U) && Seen[Moved != nullptr].insert(User).second)
        Work.push_back({User, Taken, Moved});
      if (Used && Moved && Reported.insert(Taken).second)
        Found.push_back({Taken, Moved, User});
    }
  }
  return Found;
}

void checkAddresses(Function &F, ArrayRef<Instruction *> Sources,
                    ArrayRef<Instruction *> Points) {
  for (auto [Taken, Moved, Used] : findStaleUses(F, Sources, Points))
    refuse(
        Used,
        Taken->getType()->isPointerTy()
            ? "raw pointer into a managed object is used after a safepoint"
            : "integer address of a managed object is used after a safepoint",
        "keep the managed pointer and convert after the safepoint, or use the "
        "address that sp_pin returns; one from sp_borrow is good in any local",
        {{Taken, "taken here"}, {Moved, describeMove(Moved)}});
}

} // namespace seedpoint
