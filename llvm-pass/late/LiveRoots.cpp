// A base needs no liveness of its own. On any path from its definition to a
// derived pointer's use, something derived from it is live at every point, and
// listing that lists the base.
#include "late/LiveRoots.h"

#include "late/BasePointers.h"
#include "late/DebugValues.h"
#include "support/Callees.h"
#include "support/LiveRanges.h"
#include "support/Managed.h"

namespace seedpoint {
namespace {

struct Range {
  SmallVector<Instruction *, 4> Points;
  Home Kept = Home::Register;
};
using Ranges = MapVector<Value *, Range>;

/// N values across N calls would cost N squared in every later step. Past this
/// many pairs, each value that crosses more than a few points goes to memory.
uint64_t pairBudget(size_t Points) { return 1024 + 8 * Points; }
constexpr uint64_t FewPoints = 4, FewBlocks = 64;

SmallVector<const Use *> usesOf(Value *V) {
  return to_vector_of<const Use *>(make_pointer_range(V->uses()));
}

std::optional<Ranges> measure(ArrayRef<Value *> Values,
                              const LiveRanges &Between, uint64_t Pairs,
                              uint64_t Blocks, bool EachValue) {
  Ranges Found;
  for (Value *V : Values) {
    if (EachValue) {
      Pairs = FewPoints;
      Blocks = FewBlocks;
    }
    Range R;
    bool Whole = Between.forEach(V, usesOf(V), Blocks, [&](Instruction *Point) {
      R.Points.push_back(Point);
      if (isa<InvokeInst>(Point))
        R.Kept = Home::Slot;
      return Pairs-- > 0;
    });
    if (!Whole && !EachValue)
      return std::nullopt;
    if (!Whole)
      R = {{}, Home::Region};
    if (!Whole || !R.Points.empty())
      Found[V] = std::move(R);
  }
  return Found;
}

Constant *withNullForUndefined(Constant *Value) {
  Type *T = Value->getType();
  if (!containsManaged(T))
    return Value;
  if (isa<UndefValue>(Value))
    return Constant::getNullValue(T);
  if (!isa<ConstantAggregate>(Value))
    return Value;
  SmallVector<Constant *> Parts;
  for (Use &Part : Value->operands())
    Parts.push_back(withNullForUndefined(cast<Constant>(Part)));
  if (auto *Struct = dyn_cast<StructType>(T))
    return ConstantStruct::get(Struct, Parts);
  if (auto *Array = dyn_cast<ArrayType>(T))
    return ConstantArray::get(Array, Parts);
  return ConstantVector::get(Parts);
}

/// A register that holds no pointer at all must not be reported as one.
void replaceUndefined(Function &F) {
  for (ShuffleVectorInst *Shuffle : collect<ShuffleVectorInst>(F))
    if (isManaged(Shuffle->getType())) {
      SmallVector<int> Lanes(Shuffle->getShuffleMask());
      std::replace(Lanes.begin(), Lanes.end(), PoisonMaskElem, 0);
      Shuffle->setShuffleMask(Lanes);
    }
  for (Instruction &I : instructions(F))
    for (Use &U : I.operands())
      if (auto *Fixed = dyn_cast<Constant>(U.get()))
        if (Constant *Defined = withNullForUndefined(Fixed); Defined != Fixed)
          U.set(Defined);
}

/// Rewrites each use of `Derived` as `Base` plus an integer, which no
/// collection changes. Unless `Always`, only if that integer is a constant.
bool recompute(Instruction *Derived, Value *Base, bool Always) {
  const DataLayout &DL = Derived->getDataLayout();
  APInt Fixed(64, 0);
  Value *Offset = nullptr;
  User *Measuring = nullptr;
  if (Derived->getType()->isPointerTy() &&
      Derived->stripAndAccumulateConstantOffsets(DL, Fixed, true) == Base) {
    Offset = ConstantInt::get(Derived->getContext(), Fixed);
  } else if (Always) {
    BuilderAfter B(Derived);
    Type *Word = Derived->getType()->getWithNewType(B.getInt64Ty());
    Measuring = cast<User>(B.CreatePtrToInt(Derived, Word));
    Offset = B.CreateSub(Measuring, B.CreatePtrToInt(Base, Word), "offset");
  } else {
    return false;
  }
  rewriteUses(
      Derived, [&](IRBuilder<> &B) { return B.CreatePtrAdd(Base, Offset); },
      Measuring);
  return true;
}

} // namespace

LiveRoots findLiveRoots(Function &F, ArrayRef<Instruction *> Points) {
  replaceUndefined(F);
  SmallVector<Value *> Values;
  SmallVector<Instruction *> Setjmps;
  for (Argument &Parameter : F.args())
    if (containsManaged(Parameter.getType()))
      Values.push_back(&Parameter);
  for (Instruction &I : instructions(F)) {
    if (containsManaged(I.getType()))
      Values.push_back(&I);
    if (auto *Call = dyn_cast<CallBase>(&I); Call && returnsTwice(*Call))
      Setjmps.push_back(Call);
  }

  LiveRanges Between(Points);
  auto Measured = measure(Values, Between, pairBudget(Points.size()),
                          4096 + 64 * F.size(), false);
  Ranges Found =
      Measured ? std::move(*Measured) : *measure(Values, Between, 0, 0, true);
  if (keepsVariables(F))
    for (auto &[V, R] : Found)
      R.Kept = std::max(R.Kept, Home::Slot);
  if (!Setjmps.empty()) {
    LiveRanges Revived(Setjmps);
    for (Value *V : Values)
      if (uint64_t Blocks = 16 * FewBlocks; !Revived.forEach(
              V, usesOf(V), Blocks, [](Instruction *) { return false; }))
        Found[V] = {{}, Home::Region};
  }

  LiveRoots Live;
  auto Keep = [&](Value *V, const Range &R) {
    Home &Kept = Live.Homes[V];
    Kept = std::max(Kept, R.Kept);
    for (Instruction *Point : R.Points)
      Live.Across[Point].insert(V);
  };
  auto Bases = findBases(F, to_vector(make_first_range(Found)));
  // A region's slots have no names, so a pair cannot have its base there.
  DenseSet<Value *> InRegion;
  for (auto &[V, R] : Found)
    if (R.Kept == Home::Region)
      InRegion.insert(Bases.contains(V) ? Bases[V] : V);
  for (auto &[V, R] : Found) {
    Value *Base = Bases.lookup(V);
    // An offset from a constant is outside the heap.
    if (isa_and_nonnull<Constant>(Base))
      continue;
    if (Base)
      Keep(Base, R);
    if (Base && recompute(cast<Instruction>(V), Base,
                          R.Kept != Home::Register || InRegion.contains(Base)))
      continue;
    if (Base)
      Live.Bases[V] = Base;
    Keep(V, R);
  }
  return Live;
}

} // namespace seedpoint
