// Walks backwards from uses to the definition, which dominates them. The work
// is the size of the live range, however large the function is.
#include "support/LiveRanges.h"

#include "support/Callees.h"

namespace seedpoint {

LiveRanges::LiveRanges(ArrayRef<Instruction *> Points) {
  for (Instruction *Point : Points)
    InBlock[Point->getParent()].push_back(Point);
}

bool LiveRanges::forEach(Value *Def, ArrayRef<const Use *> Uses,
                         uint64_t &Budget,
                         function_ref<bool(Instruction *)> Visit) const {
  auto *DefAt = dyn_cast<Instruction>(Def);
  BasicBlock *Home = DefAt ? DefAt->getParent() : nullptr;

  // For each block, where the value's life in it ends; null is the block's end.
  SmallMapVector<BasicBlock *, Instruction *, 8> LiveUntil;
  auto Extend = [&](BasicBlock *Block, Instruction *Until) {
    auto [Entry, New] = LiveUntil.insert({Block, Until});
    if (!New && Entry->second && (!Until || Entry->second->comesBefore(Until)))
      Entry->second = Until;
  };
  for (const Use *U : Uses) {
    Instruction *At = placeOfUse(*U);
    Extend(At->getParent(), isa<PHINode>(U->getUser()) ? nullptr : At);
  }
  for (size_t I = 0; I < LiveUntil.size(); ++I) {
    if (!Budget)
      return false;
    --Budget;
    if (BasicBlock *Block = LiveUntil.begin()[I].first; Block != Home)
      for (BasicBlock *Before : predecessors(Block))
        Extend(Before, nullptr);
  }

  for (auto [Block, Until] : LiveUntil) {
    auto Found = InBlock.find(Block);
    if (Found == InBlock.end())
      continue;
    ArrayRef<Instruction *> Points = Found->second;
    const auto *Point = Points.begin();
    if (Block == Home)
      Point = partition_point(
          Points, [&](Instruction *P) { return !DefAt->comesBefore(P); });
    for (; Point != Points.end() && (!Until || (*Point)->comesBefore(Until));
         ++Point)
      if (!Visit(*Point))
        return false;
  }
  return true;
}

Instruction *LiveRanges::find(Value *Def, const Use &U) const {
  Instruction *Found = nullptr;
  uint64_t Budget = UINT64_MAX;
  forEach(Def, &U, Budget, [&](Instruction *Point) {
    Found = Point;
    return false;
  });
  return Found;
}

SmallVector<Instruction *, 16> collectingCalls(Function &F) {
  SmallVector<Instruction *, 16> Calls;
  for (Instruction &I : instructions(F))
    if (mayCollect(I))
      Calls.push_back(&I);
  return Calls;
}

} // namespace seedpoint
