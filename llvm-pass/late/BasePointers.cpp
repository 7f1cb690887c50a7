#include "late/BasePointers.h"

#include "support/Managed.h"

namespace seedpoint {
namespace {

/// Moves a pointer within or around its object; operand 0 is that pointer.
bool isOffset(const Value *V) {
  auto *Intrinsic = dyn_cast<IntrinsicInst>(V);
  return isa<GetElementPtrInst>(V) ||
         (Intrinsic && Intrinsic->getIntrinsicID() == Intrinsic::ptrmask);
}

/// Chooses among, or rearranges, its managed operands.
bool isMerge(const Value *V) {
  return isa<PHINode, SelectInst, FreezeInst, InsertElementInst,
             ExtractElementInst, ShuffleVectorInst, BitCastInst>(V);
}

class Finder {
public:
  explicit Finder(Function &F) {
    // A merge of bases is a base, so only what an offset reaches is derived.
    SmallVector<Instruction *> Work;
    for (Instruction &I : instructions(F))
      if (isManaged(I.getType()) && isOffset(&I) && Derived.insert(&I).second)
        Work.push_back(&I);
    while (!Work.empty())
      for (User *U : Work.pop_back_val()->users())
        if (isMerge(U) && Derived.insert(U).second)
          Work.push_back(cast<Instruction>(U));
  }

  MapVector<Value *, Value *> run(ArrayRef<Value *> Values) {
    for (Value *V : Values)
      baseOf(V);
    // A twin's operands are filled in afterwards, since merges form cycles.
    for (size_t I = 0; I < Twins.size(); ++I)
      for (Use &U : cast<Instruction>(Twins[I])->operands())
        if (isManaged(U->getType()))
          U.set(baseOf(U.get()));
    simplifyTwins();

    MapVector<Value *, Value *> Result;
    for (Value *V : Values)
      if (Derived.contains(V))
        Result[V] = Bases[V];
    return Result;
  }

private:
  Value *baseOf(Value *V) {
    SmallVector<Instruction *, 4> Offsets;
    while (Derived.contains(V) && isOffset(V) && !Bases.contains(V)) {
      Offsets.push_back(cast<Instruction>(V));
      V = Offsets.back()->getOperand(0);
    }
    Value *Base = !Derived.contains(V) ? V
                  : Bases.contains(V)  ? &*Bases[V]
                                       : makeTwin(cast<Instruction>(V));
    for (Instruction *Offset : reverse(Offsets)) {
      if (Base->getType() != Offset->getType())
        Base = IRBuilder<>(Offset).CreateVectorSplat(
            cast<VectorType>(Offset->getType())->getElementCount(), Base);
      Bases[Offset] = Base;
    }
    return Base;
  }

  /// The same merge, of the operands' bases.
  Value *makeTwin(Instruction *Merge) {
    Instruction *Twin = Merge->clone();
    Twin->setName(Merge->getName() + ".base");
    Twin->insertBefore(*Merge->getParent(), Merge->getIterator());
    Twins.push_back(Twin);
    return Bases[Merge] = Twin;
  }

  /// Most twins choose between one base and itself, as in a loop over an array.
  void simplifyTwins() {
    SmallPtrSet<Value *, 16> Alive(Twins.begin(), Twins.end());
    while (!Twins.empty()) {
      Value *Next = Twins.pop_back_val();
      if (!Alive.contains(Next) || !isa<PHINode, SelectInst, FreezeInst>(Next))
        continue;
      // The twins that feed only each other stand or fall together.
      SmallSetVector<Value *, 8> Group, Inputs;
      Group.insert(Next);
      constexpr size_t MaxGroup = 32;
      for (size_t I = 0; I < Group.size() && Inputs.size() < 2; ++I)
        for (Value *Operand : cast<Instruction>(Group[I])->operands())
          if (isManaged(Operand->getType()) && !Group.contains(Operand))
            (Alive.contains(Operand) && isa<PHINode, SelectInst>(Operand) &&
                     Group.size() < MaxGroup
                 ? Group
                 : Inputs)
                .insert(Operand);
      if (Inputs.size() != 1)
        continue;
      for (Value *Twin : Group)
        Twin->replaceAllUsesWith(Inputs[0]);
      for (Value *Twin : Group) {
        Alive.erase(Twin);
        cast<Instruction>(Twin)->eraseFromParent();
      }
    }
  }

  DenseSet<Value *> Derived;
  DenseMap<Value *, WeakTrackingVH> Bases;
  SmallVector<Value *> Twins;
};

} // namespace

MapVector<Value *, Value *> findBases(Function &F, ArrayRef<Value *> Values) {
  return Finder(F).run(Values);
}

} // namespace seedpoint
