// A debug record says that a variable has some SSA value from there on. Code
// generation may find that value in any register or slot that still has its
// bits, and after a collection those are an old address.
//
// A home in memory is what the collector updates, so the variable is described
// by the home, and is right during a call too. The slot that a Register is
// spilled to has no name in IR. Such a variable has no location during the
// call, and is the relocated value after it. Any other variable ends at the
// first call that may collect.
#include "late/DebugValues.h"

#include "support/Callees.h"
#include "support/LiveRanges.h"
#include "support/Managed.h"
#include "support/Records.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"

#include <queue>

namespace seedpoint {
namespace {

using Record = DbgVariableRecord;

/// How many blocks, calls and records one record is followed past. After that
/// its variable has no location, which keeps large functions linear.
constexpr uint64_t MostSteps = 1024;

bool mayMove(Value *V) {
  return !isa<Constant>(V) && containsManaged(V->getType());
}

bool replaces(const Record &Later, const Record &Earlier) {
  return Later.getVariable() == Earlier.getVariable() &&
         Later.getDebugLoc().getInlinedAt() ==
             Earlier.getDebugLoc().getInlinedAt() &&
         Later.getExpression()->fragmentsOverlap(Earlier.getExpression());
}

/// The instruction that comes after a record.
Instruction *placeOf(Record &R) { return R.getMarker()->MarkedInstr; }

/// The place before an instruction and all its records.
BasicBlock::iterator beforeRecords(Instruction *I) {
  BasicBlock::iterator At = I->getIterator();
  At.setHeadBit(true);
  return At;
}

/// LLVM's RemoveRedundantDebugValues takes two ends in one block for the same,
/// and overlooks a location between them. An end for one byte keeps them apart.
void endBefore(const Record &R, BasicBlock::iterator At) {
  Record *Whole = R.clone();
  Whole->setKillLocation();
  Record *Part = Whole->clone();
  At->getParent()->insertDbgRecordBefore(Whole, At);
  auto Fragment = R.getExpression()->getFragmentInfo();
  if (R.getFragmentSizeInBits().value_or(0) <= 8)
    return Part->deleteRecord();
  Part->setExpression(DIExpression::get(
      R.getVariable()->getContext(),
      {dwarf::DW_OP_LLVM_fragment, Fragment ? Fragment->OffsetInBits : 0, 8}));
  if (R.hasArgList())
    Part->setRawLocation(ValueAsMetadata::get(Whole->getVariableLocationOp(0)));
  Part->insertAfter(Whole);
}

class Follower {
public:
  Follower(Function &F, const LiveRoots &Live,
           const DenseMap<Value *, AllocaInst *> &HomeOf);
  void run();

private:
  /// One of the two is null.
  struct Event {
    Instruction *Point;
    Record *Describes;
  };
  /// Where a record is in effect.
  struct Extent {
    SmallVector<Instruction *> Survived;
    SmallVector<BasicBlock *> Entered;
    SmallVector<BasicBlock::iterator> Ends;
  };

  bool survives(Value *V, Instruction *Point) const;
  bool isCurrent(Record &R, Value *V, bool &Moved) const;
  Extent extentOf(Record &R, size_t Index, Value *V) const;
  void describeByHome(Record &R, Value *V) const;
  void follow(Record &R, size_t Index);
  LoadInst *readHome(Record &R, Value *V, BasicBlock::iterator At) const;

  const LiveRoots &Live;
  const DenseMap<Value *, AllocaInst *> &HomeOf;
  const SmallVector<Instruction *, 16> Points;
  const LiveRanges Between;
  /// In reverse post-order.
  MapVector<BasicBlock *, SmallVector<Event, 0>> Events;
  DenseMap<BasicBlock *, unsigned> Ranks;
};

Follower::Follower(Function &F, const LiveRoots &Live,
                   const DenseMap<Value *, AllocaInst *> &HomeOf)
    : Live(Live), HomeOf(HomeOf), Points(collectingCalls(F)), Between(Points) {
  SmallPtrSet<Instruction *, 16> IsPoint(Points.begin(), Points.end());
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    Ranks.insert({Block, Ranks.size()});
    auto &Here = Events[Block];
    for (Instruction &I : *Block) {
      for (Record &R : filterDbgVars(I.getDbgRecordRange()))
        Here.push_back({nullptr, &R});
      if (IsPoint.contains(&I))
        Here.push_back({&I, nullptr});
    }
  }
}

/// V may be null, for a record that has several values.
bool Follower::survives(Value *V, Instruction *Point) const {
  if (!HomeOf.contains(V))
    return false;
  auto Across = Live.Across.find(Point);
  if (Across != Live.Across.end() && Across->second.contains(V))
    return true;
  return Live.Homes.lookup(V) == Home::Region &&
         !cast<CallBase>(Point)->getAttributes().hasFnAttr(UnrecordedAttribute);
}

/// Whether V has survived every point on its way to the record.
bool Follower::isCurrent(Record &R, Value *V, bool &Moved) const {
  auto *Probe = new FreezeInst(V, "", beforeRecords(placeOf(R)));
  uint64_t Blocks = MostSteps, Steps = MostSteps;
  bool Current = Between.forEach(V, {&Probe->getOperandUse(0)}, Blocks,
                                 [&](Instruction *Point) {
                                   Moved = true;
                                   return --Steps && survives(V, Point);
                                 });
  Probe->eraseFromParent();
  return Current;
}

/// A record holds in a block only if it does at the end of every predecessor.
/// That is assumed of the edges that close loops, and where it proves false the
/// search starts again.
Follower::Extent Follower::extentOf(Record &R, size_t Index, Value *V) const {
  SmallPtrSet<BasicBlock *, 4> Barred;
  uint64_t Steps = 0;
  for (;;) {
    Extent Found;
    SmallPtrSet<BasicBlock *, 16> Through, Queued;
    std::priority_queue<unsigned, std::vector<unsigned>, std::greater<>> Work;
    auto Cross = [&](BasicBlock *Block, size_t From) {
      for (const Event &E : drop_begin(Events.find(Block)->second, From)) {
        if (E.Describes && replaces(*E.Describes, R))
          return;
        if (++Steps > MostSteps || (E.Point && !survives(V, E.Point))) {
          Instruction *At = E.Point ? E.Point : placeOf(*E.Describes);
          return Found.Ends.push_back(At->getIterator());
        }
        if (E.Point)
          Found.Survived.push_back(E.Point);
      }
      Through.insert(Block);
      for (BasicBlock *Next : successors(Block))
        if (Queued.insert(Next).second)
          Work.push(Ranks.lookup(Next));
    };

    Cross(R.getParent(), Index + 1);
    while (!Work.empty()) {
      unsigned Rank = Work.top();
      Work.pop();
      BasicBlock *Block = (Events.begin() + Rank)->first;
      if (++Steps <= MostSteps && !Barred.contains(Block) &&
          Block != R.getParent() &&
          all_of(predecessors(Block), [&](BasicBlock *From) {
            return Through.contains(From) || Ranks.lookup(From) >= Rank;
          })) {
        Found.Entered.push_back(Block);
        Cross(Block, 0);
      } else {
        Found.Ends.push_back(Block->getFirstInsertionPt());
      }
    }

    size_t Before = Barred.size();
    for (BasicBlock *Block : Found.Entered)
      if (!all_of(predecessors(Block),
                  [&](BasicBlock *From) { return Through.contains(From); }))
        Barred.insert(Block);
    if (Barred.size() == Before)
      return Found;
    // Each new search has half the steps that the last one had.
    Steps = MostSteps - (MostSteps >> std::min<size_t>(Barred.size(), 16));
  }
}

/// The load goes when the home becomes a register again.
LoadInst *Follower::readHome(Record &R, Value *V,
                             BasicBlock::iterator At) const {
  auto *Load = new LoadInst(V->getType(), HomeOf.lookup(V), "", At);
  R.replaceVariableLocationOp(0U, Load);
  return Load;
}

/// Until the home is filled, the variable is still the value itself.
void Follower::describeByHome(Record &R, Value *V) const {
  auto *Store = cast<StoreInst>(V->user_back());
  Record *InHome = &R;
  if (Store->getParent() == R.getParent() && !Store->comesBefore(placeOf(R))) {
    bool PastR = false;
    for (Instruction &I :
         make_range(placeOf(R)->getIterator(), std::next(Store->getIterator())))
      for (Record &Other : filterDbgVars(I.getDbgRecordRange())) {
        if (PastR && replaces(Other, R))
          return;
        PastR |= &Other == &R;
      }
    InHome = R.clone();
    Store->getParent()->insertDbgRecordAfter(InHome, Store);
  }
  InHome->replaceVariableLocationOp(0U, HomeOf.lookup(V));
  InHome->setExpression(
      DIExpression::prepend(R.getExpression(), DIExpression::DerefBefore));
}

void Follower::follow(Record &R, size_t Index) {
  if (none_of(R.location_ops(), mayMove))
    return;
  // An assignment still describes the variable's memory, which is a root.
  if (!R.isDbgValue())
    return R.setKillLocation();
  bool Moved = false;
  Value *V = R.hasArgList() ? nullptr : R.getVariableLocationOp(0);
  if (!all_of(R.location_ops(),
              [&](Value *Part) {
                return !mayMove(Part) || isCurrent(R, Part, Moved);
              }) ||
      (Moved && !V))
    return R.setKillLocation();

  Extent Found = extentOf(R, Index, V);
  for (BasicBlock::iterator At : Found.Ends)
    endBefore(R, At);
  if (!HomeOf.contains(V))
    return;
  if (Live.Homes.lookup(V) != Home::Register)
    return describeByHome(R, V);
  auto Repeat = [&](Instruction *Before) {
    Record *Again = R.clone();
    Before->getParent()->insertDbgRecordAfter(
        Again, readHome(*Again, V, beforeRecords(Before)));
  };
  for (Instruction *Point : Found.Survived) {
    endBefore(R, Point->getIterator());
    Repeat(Point->getNextNode());
  }
  // Where a path with a point meets one without, the value is a new phi.
  if (!Found.Survived.empty())
    for (BasicBlock *Block : Found.Entered)
      if (!Block->getSinglePredecessor())
        Repeat(&*Block->getFirstInsertionPt());
  if (Moved)
    readHome(R, V, beforeRecords(placeOf(R)));
}

void Follower::run() {
  if (Points.empty())
    return;
  for (auto &[Block, Here] : Events)
    for (auto [Index, E] : enumerate(Here))
      if (E.Describes)
        follow(*E.Describes, Index);
}

} // namespace

bool keepsVariables(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    return Call && Call->getCalledFunction()->getName() == "llvm.fake.use";
  });
}

void hideEntryTest(Function &F, Instruction *Body) {
  // Unoptimised code would spill each parameter first, with no location.
  if (F.hasOptNone())
    for (Argument &Parameter : F.args()) {
      if (Parameter.use_empty() || Parameter.hasSwiftErrorAttr() ||
          Parameter.hasPassPointeeByValueCopyAttr())
        continue;
      Type *T = Parameter.getType();
      AllocaInst *Copy = createEntryAlloca(F, T, "parameter");
      rewriteUses(&Parameter,
                  [&](IRBuilder<> &B) { return B.CreateLoad(T, Copy); });
      IRBuilder<>(afterAllocas(F)).CreateStore(&Parameter, Copy);
    }
  if (!F.getSubprogram())
    return;
  DebugLoc NoLine = DILocation::get(F.getContext(), 0, 0, F.getSubprogram());
  for (BasicBlock &Block :
       make_range(F.begin(), Body->getParent()->getIterator()))
    for (Instruction &I : Block)
      I.setDebugLoc(NoLine);
  // A parameter need not lose its location before the body begins.
  for (Instruction &I : F.getEntryBlock())
    for (Record &R : make_early_inc_range(filterDbgVars(I.getDbgRecordRange())))
      if (R.isDbgValue() && R.isKillLocation()) {
        R.removeFromParent();
        Body->getParent()->insertDbgRecordBefore(&R, beforeRecords(Body));
      }
}

void followMovesInDebugInfo(Function &F, const LiveRoots &Live,
                            const DenseMap<Value *, AllocaInst *> &HomeOf) {
  if (F.getSubprogram())
    Follower(F, Live, HomeOf).run();
}

} // namespace seedpoint
