// A reference in a word that its object's layout does not list would be lost at
// the next collection. This refuses each such store whose object's type the
// module shows. The runtime finds others: see late/SlotChecks.cpp.
#include "early/Places.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Refusal.h"

namespace seedpoint {
namespace {

void addStructs(Type *T, const std::string &Name,
                DenseMap<Type *, std::string> &Structs) {
  if (T->isStructTy() && !Structs.try_emplace(T, Name).second)
    return;
  if (T->isAggregateType())
    for (Type *Part : T->subtypes())
      addStructs(Part, Name, Structs);
}

/// Looks through a local that is given one value and is only read.
Value *soleValueOf(Value *V) {
  auto *Load = dyn_cast<LoadInst>(V);
  auto *Local =
      Load ? dyn_cast<AllocaInst>(Load->getPointerOperand()) : nullptr;
  if (!Local)
    return V;
  constexpr unsigned MostUses = 64;
  if (Local->hasNUsesOrMore(MostUses))
    return V;
  Value *Stored = nullptr;
  for (User *U : Local->users()) {
    auto *Store = dyn_cast<StoreInst>(U);
    if (Store && !Stored && Store->getValueOperand() != Local)
      Stored = Store->getValueOperand();
    else if (!isa<LoadInst>(U) && !cast<Instruction>(U)->isLifetimeStartOrEnd())
      return V;
  }
  return Stored ? Stored : V;
}

/// The descriptor of the object that `V` is, if it was just allocated here or
/// by a function that returns nothing else.
Value *descriptorOf(Value *V, unsigned Depth = 4) {
  for (unsigned Copies = 4; Copies--;)
    V = soleValueOf(V);
  auto *Call = dyn_cast<CallBase>(V);
  if (Call && isCallTo(Call, EntryPoint::sp_alloc) && !Call->arg_empty())
    return Call->getArgOperand(0);
  Function *Callee = Call ? calleeOf(*Call) : nullptr;
  constexpr unsigned MostWrapperBlocks = 32;
  if (!Depth || !Callee || Callee->isInterposable() ||
      hasNItemsOrMore(*Callee, MostWrapperBlocks))
    return nullptr;
  Value *Result = nullptr;
  for (BasicBlock &Block : *Callee)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator()))
      if (std::exchange(Result, Return->getReturnValue()))
        return nullptr;
  return Result ? descriptorOf(Result, Depth - 1) : nullptr;
}

/// The name of an allocated type that has no slot at the place, or "".
StringRef typeLackingSlot(Value *Address, Places &Known,
                          const AllocatedTypes &Allocated,
                          const DataLayout &DL) {
  Place At = Known.locate(Address);
  if (!At.Base || isa<AllocaInst, Constant>(At.Base))
    return "";
  // A cast does not change what the object is.
  if (Value *Descriptor = descriptorOf(At.Base)) {
    auto Found = Allocated.Descriptors.find(Descriptor);
    if (Found == Allocated.Descriptors.end())
      return "";
    auto &[T, Name] = Found->second;
    APInt Offset(64, 0);
    bool IsInHead = Address->stripAndAccumulateConstantOffsets(
                        DL, Offset, true) == At.Base &&
                    Offset.ult(DL.getTypeAllocSize(T));
    if (!containsManaged(T) ||
        (IsInHead && Slots(T, DL).kindAt(At.Offset) == std::nullopt &&
         !Known.kindAt(At, 0)))
      return Name;
  }
  if (!Known.kindAt(At, 0))
    for (auto [Holder, Offset] : At.Holders)
      if (auto Found = Allocated.Structs.find(Holder);
          Found != Allocated.Structs.end())
        return Found->second;
  return "";
}

/// The union, by clang's name for it, that holds a byte of `T`.
Type *unionAt(Type *T, uint64_t Offset, const DataLayout &DL) {
  while (T->isAggregateType() && Offset < DL.getTypeAllocSize(T)) {
    auto *Struct = dyn_cast<StructType>(T);
    if (!Struct) {
      T = T->getArrayElementType();
      Offset %= DL.getTypeAllocSize(T);
    } else if (Struct->hasName() && Struct->getName().starts_with("union.")) {
      return T;
    } else {
      const StructLayout *Layout = DL.getStructLayout(Struct);
      unsigned Field = Layout->getElementContainingOffset(Offset);
      T = Struct->getElementType(Field);
      Offset -= Layout->getElementOffset(Field);
    }
  }
  return nullptr;
}

} // namespace

void AllocatedTypes::add(Value *Descriptor, Type *T, const std::string &Name) {
  Descriptors.try_emplace(Descriptor, T, Name);
  addStructs(T, Name, Structs);
}

void detachCastChecks(Module &M) {
  Function *Check = findEntryPoint(M, EntryPoint::sp_check_cast);
  if (!Check)
    return;
  Check->setOnlyAccessesInaccessibleMemory();
  Check->setWillReturn();
  Check->addFnAttr("call-inline-cost", "0");
  for (User *U : make_early_inc_range(Check->users())) {
    auto *Call = cast<CallBase>(U);
    Call->replaceAllUsesWith(Call->getArgOperand(0));
    if (!isInstrumented(*Call->getFunction()))
      Call->eraseFromParent();
  }
}

void checkUnionsAreDescribed(Function &F, UnionTypes &Unions) {
  const DataLayout &DL = F.getDataLayout();
  Places Known(DL, Unions);
  for (Instruction &I : instructions(F)) {
    if (!isa<LoadInst, StoreInst>(I) || !isManaged(getLoadStoreType(&I)))
      continue;
    Place At = Known.locate(getLoadStorePointerOperand(&I));
    for (auto [Holder, Offset] : At.Holders)
      // A local that shows no reference is typed by its uses.
      if (Type *Union = unionAt(Holder, Offset, DL);
          Union &&
          (containsManaged(Union) || !isa_and_nonnull<AllocaInst>(At.Base)))
        return refuse(&I,
                      "a reference is in '" + Union->getStructName() +
                          "', whose members are not known",
                      "compile with 'seedpoint cc', or give clang "
                      "-fplugin=\"$(seedpoint config --clang-plugin)\". If it "
                      "has that, give the union a member of this type");
  }
}

void checkStoresHaveSlots(Function &F, UnionTypes &Unions,
                          const AllocatedTypes &Allocated) {
  if (Allocated.Descriptors.empty())
    return;
  Places Known(F.getDataLayout(), Unions);
  for (StoreInst *Store : collect<StoreInst>(F)) {
    Value *Stored = Store->getValueOperand();
    if (!Stored->getType()->isPointerTy() || !isManaged(Stored->getType()) ||
        isa<Constant, IntToPtrInst>(Stored))
      continue;
    StringRef Name = typeLackingSlot(Store->getPointerOperand(), Known,
                                     Allocated, F.getDataLayout());
    if (!Name.empty())
      return refuse(Store,
                    "a reference is stored where '" + Name +
                        "' has no slot, so the collector would lose it",
                    "give that word a reference's type. If it may hold other "
                    "things too, make it a union in C, or 'ptr addrspace(3)' "
                    "in IR");
  }
}

} // namespace seedpoint
