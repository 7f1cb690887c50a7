#include "support/Locals.h"

#include "support/AddressFlow.h"
#include "support/Managed.h"
#include "support/Refusal.h"

namespace seedpoint {
namespace {

/// A load or a store of the alloca, at an offset that may be unknown.
struct Access {
  Instruction *I;
  std::optional<int64_t> Offset;
  Type *type() const { return getLoadStoreType(I); }
};

/// Lists the accesses that show what an alloca holds, and says whether its
/// address goes further. Constants show nothing, unless they are other data.
bool findAccesses(AllocaInst &Alloca, SmallVectorImpl<Access> &Found) {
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
      } else if (isa<LoadInst>(I) && containsManaged(I->getType())) {
        Found.push_back({I, Offset});
      } else if (isa<StoreInst>(I)) {
        auto *Fixed = dyn_cast<Constant>(I->getOperand(0));
        if (!Fixed ||
            (!Fixed->isNullValue() && !containsManaged(Fixed->getType())))
          Found.push_back({I, Offset});
      }
    }
  }
  return Shared;
}

/// A store that may put something other than a slot of this kind at `At`.
Instruction *conflictingStore(ArrayRef<Access> Accesses,
                              std::optional<int64_t> At, unsigned Kind) {
  for (const Access &A : Accesses) {
    const DataLayout &DL = A.I->getDataLayout();
    int64_t Size = DL.getTypeStoreSize(A.type()).getKnownMinValue();
    bool Apart =
        A.Offset && At && (*A.Offset >= *At + 8 || *A.Offset + Size <= *At);
    bool Agrees =
        A.Offset && At && Slots(A.type(), DL).kindAt(*At - *A.Offset) == Kind;
    if (isa<StoreInst>(A.I) && !Apart && !Agrees)
      return A.I;
  }
  return nullptr;
}

/// Untyped storage is traced where it is used for references. A load that meets
/// other data is a pun, and shows nothing.
bool addSlotsShownBy(const Access &A, AllocaInst &Alloca, ArrayRef<Access> All,
                     Slots &Layout) {
  const DataLayout &DL = Alloca.getDataLayout();
  bool IsStore = isa<StoreInst>(A.I);
  if (!A.Offset || !Alloca.isStaticAlloca()) {
    if (!Layout.empty() || (!IsStore && conflictingStore(All, std::nullopt, 0)))
      return true;
    refuse(A.I, "a reference is kept in untyped stack memory",
           "declare the array with its element type, as in 'Ref items[n]'");
    return false;
  }
  Slots Inner(A.type(), DL);
  for (const sp_run &Run : Inner.runs())
    for (uint64_t I = 0; I < Run.count; ++I) {
      int64_t At = *A.Offset + Run.offset + I * Run.stride;
      // An access outside the variable is undefined, and so never runs.
      if (At < 0 || uint64_t(At) + 8 > *Alloca.getAllocationSize(DL) ||
          Layout.kindAt(At) == Run.kind ||
          Layout.kindAt(At) == SP_SLOT_AMBIGUOUS)
        continue;
      if (!Layout.kindAt(At) && !conflictingStore(All, At, Run.kind))
        Layout.add({uint64_t(At), 1, 8, Run.kind});
      else if (IsStore)
        Layout.makeAmbiguous(At);
    }
  return true;
}

/// The optimiser may give a part of a union the type of one member. It may also
/// keep a slot in an integer throughout a loop that sometimes stores one there.
void noteOtherData(const Access &A, Slots &Layout) {
  int64_t End =
      *A.Offset +
      A.I->getDataLayout().getTypeStoreSize(A.type()).getKnownMinValue();
  for (int64_t At = *A.Offset & ~7; At < End; At += 8)
    if (auto Kind = Layout.kindAt(At); Kind && *Kind != SP_SLOT_AMBIGUOUS)
      Layout.makeAmbiguous(At);
}

} // namespace

bool staysPrivate(const Value *Address) {
  return all_of(Address->uses(), [](const Use &U) {
    auto *I = cast<Instruction>(U.getUser());
    return isa<GetElementPtrInst>(I)
               ? staysPrivate(I)
               : isAccessThrough(U) || I->isLifetimeStartOrEnd();
  });
}

Local analyseLocal(AllocaInst &Alloca) {
  const DataLayout &DL = Alloca.getDataLayout();
  Type *T = Alloca.getAllocatedType();
  Local Result{Slots(T, DL)};
  if (Alloca.isStaticAlloca() && Alloca.isArrayAllocation() &&
      !Result.Layout.empty())
    Result.Layout = Result.Layout.repeated(
        cast<ConstantInt>(Alloca.getArraySize())->getZExtValue(),
        DL.getTypeAllocSize(T));
  SmallVector<Access> Accesses;
  Result.Shared = findAccesses(Alloca, Accesses);
  // An unknown offset is judged by the declared type, so those come first.
  for (bool Known : {false, true})
    for (const Access &A : Accesses)
      if (A.Offset.has_value() == Known && containsManaged(A.type()) &&
          !addSlotsShownBy(A, Alloca, Accesses, Result.Layout))
        return {};
  for (const Access &A : Accesses)
    if (A.Offset && Alloca.isStaticAlloca() && !containsManaged(A.type()))
      noteOtherData(A, Result.Layout);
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
