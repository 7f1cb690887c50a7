#include "support/Locals.h"

#include "support/AddressFlow.h"
#include "support/Managed.h"
#include "support/Refusal.h"

namespace seedpoint {
namespace {

struct Write {
  StoreInst *Store;
  std::optional<int64_t> Offset;
};

/// Lists the stores into an alloca, and says whether its address goes further.
bool findWrites(AllocaInst &Alloca, SmallVectorImpl<Write> &Writes) {
  bool Shared = false;
  SmallVector<std::pair<Value *, std::optional<int64_t>>> Work{{&Alloca, 0}};
  while (!Work.empty()) {
    auto [Address, Offset] = Work.pop_back_val();
    for (Use &U : Address->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      if (auto *Step = dyn_cast<GetElementPtrInst>(I)) {
        APInt By(64, 0);
        bool Fixed =
            Offset && Step->accumulateConstantOffset(I->getDataLayout(), By);
        Work.emplace_back(Step, Fixed
                                    ? std::optional(*Offset + By.getSExtValue())
                                    : std::nullopt);
      } else if (!isAccessThrough(U)) {
        Shared |= !I->isLifetimeStartOrEnd();
      } else if (auto *Store = dyn_cast<StoreInst>(I)) {
        Writes.push_back({Store, Offset});
      }
    }
  }
  return Shared;
}

} // namespace

Local analyseLocal(AllocaInst &Alloca) {
  const DataLayout &DL = Alloca.getDataLayout();
  Type *T = Alloca.getAllocatedType();
  Local Result{Slots(T, DL)};
  bool Static = Alloca.isStaticAlloca();
  if (Static && Alloca.isArrayAllocation() && !Result.Layout.empty())
    Result.Layout = Result.Layout.repeated(
        cast<ConstantInt>(Alloca.getArraySize())->getZExtValue(),
        DL.getTypeAllocSize(T));
  SmallVector<Write> Writes;
  Result.Shared = findWrites(Alloca, Writes);

  // Untyped storage is traced only where it provably holds nothing else.
  SmallVector<std::pair<int64_t, StoreInst *>> Added;
  for (auto [Store, Offset] : Writes) {
    Value *Stored = Store->getValueOperand();
    if (!containsManaged(Stored->getType()) || isa<Constant>(Stored))
      continue;
    if (!Offset || !Static) {
      if (!Result.Layout.empty())
        continue;
      refuse(Store, "a reference is stored in untyped stack memory",
             "declare the array with its element type, as in 'Ref items[n]'");
      return {};
    }
    Slots Inner(Stored->getType(), DL);
    for (const sp_run &Run : Inner.runs())
      for (uint64_t I = 0; I < Run.count; ++I) {
        int64_t At = *Offset + Run.offset + I * Run.stride;
        // A store outside the variable is undefined, and so never runs.
        if (At < 0 || uint64_t(At) + 8 > *Alloca.getAllocationSize(DL) ||
            Result.Layout.kindAt(At) == Run.kind)
          continue;
        Added.emplace_back(At, Store);
        if (!Result.Layout.kindAt(At))
          Result.Layout.add({uint64_t(At), 1, 8, Run.kind});
      }
  }
  for (auto [At, Holder] : Added)
    for (auto [Store, Offset] : Writes) {
      Value *Stored = Store->getValueOperand();
      int64_t Size = DL.getTypeStoreSize(Stored->getType()).getKnownMinValue();
      auto *Fixed = dyn_cast<Constant>(Stored);
      if ((Fixed && Fixed->isNullValue()) ||
          (Offset && (*Offset >= At + 8 || *Offset + Size <= At)) ||
          (containsManaged(Stored->getType()) && Offset &&
           Slots(Stored->getType(), DL).kindAt(At - *Offset) ==
               Result.Layout.kindAt(At)))
        continue;
      refuse(Holder, "a reference shares its stack memory with other data",
             "give the reference a variable or a field of its own, or use a "
             "tagged sp_value",
             {{Store, "other data is stored here"}});
      return {};
    }
  if (Result.Layout.problem()) {
    refuse(&Alloca, Twine("a local variable ") + Result.Layout.problem(),
           LayoutCure);
    return {};
  }
  return Result;
}

void copyByValueParameters(Function &F) {
  for (Argument &Parameter : F.args()) {
    Type *T = Parameter.getParamByValType();
    if (!T || !containsManaged(T) || Parameter.use_empty())
      continue;
    AllocaInst *Copy = createEntryAlloca(F, T, Parameter.getName() + ".copy");
    Align Aligned = Parameter.getParamAlign().valueOrOne();
    Copy->setAlignment(std::max(Copy->getAlign(), Aligned));
    Parameter.replaceAllUsesWith(Copy);
    IRBuilder<> B(afterAllocas(F));
    uint64_t Size = F.getDataLayout().getTypeAllocSize(T);
    B.CreateMemCpy(Copy, Copy->getAlign(), &Parameter, Aligned, Size);
    // A tail call may not point into this frame, so it gets the original back.
    for (Use *U : to_vector(make_pointer_range(Copy->uses()))) {
      auto *Call = dyn_cast<CallInst>(U->getUser());
      if (Call && Call->isMustTailCall()) {
        B.SetInsertPoint(Call);
        B.CreateMemCpy(&Parameter, Aligned, Copy, Copy->getAlign(), Size);
        U->set(&Parameter);
      }
    }
    for (CallInst *Call : collect<CallInst>(F))
      if (Call->getTailCallKind() == CallInst::TCK_Tail)
        Call->setTailCall(false);
  }
}

} // namespace seedpoint
