#include "support/Managed.h"

namespace seedpoint {

void setNonIntegral(Module &M, bool On) {
  constexpr StringLiteral Suffix = "-ni:1:2:3";
  static_assert(SP_REF_ADDRESS_SPACE == 1 && SP_VALUE_ADDRESS_SPACE == 2 &&
                SP_AMBIGUOUS_ADDRESS_SPACE == 3);
  // LLVM's default layout aligns i64 to 4 bytes, as no supported target does.
  // A module that names none borrows what they have in common.
  constexpr StringLiteral Borrowed = "e-i64:64-i128:128-f80:128-n32:64-S128";
  StringRef Layout = M.getDataLayoutStr();
  Layout.consume_back(Suffix);
  if (On)
    M.setDataLayout(
        ((Layout.empty() ? StringRef(Borrowed) : Layout) + Suffix).str());
  else
    M.setDataLayout(Layout == Borrowed ? "" : Layout.str());
}

bool containsManaged(const Type *T) {
  return T->isAggregateType() ? any_of(T->subtypes(), containsManaged)
                              : isManaged(T);
}

bool containsAmbiguous(const Type *T) {
  return T->isAggregateType() ? any_of(T->subtypes(), containsAmbiguous)
                              : isAmbiguous(T);
}

bool mentionsManaged(Function &F) {
  auto Managed = [](const Value &V) {
    Type *Pointee = nullptr;
    if (auto *Alloca = dyn_cast<AllocaInst>(&V))
      Pointee = Alloca->getAllocatedType();
    else if (auto *Parameter = dyn_cast<Argument>(&V))
      Pointee = Parameter->getPointeeInMemoryValueType();
    return containsManaged(Pointee ? Pointee : V.getType());
  };
  return any_of(F.args(), Managed) || any_of(instructions(F), Managed);
}

static unsigned partCount(Type *T) {
  return T->isStructTy() ? T->getStructNumElements() : T->getArrayNumElements();
}

static Type *partType(Type *T, unsigned Index) {
  return ExtractValueInst::getIndexedType(T, Index);
}

SmallVector<Value *, 2> extractManaged(IRBuilder<> &B, Value *V) {
  Type *T = V->getType();
  SmallVector<Value *, 2> Scalars;
  if (T->isAggregateType()) {
    for (unsigned I = 0; I < partCount(T); ++I)
      if (containsManaged(partType(T, I)))
        append_range(Scalars, extractManaged(B, B.CreateExtractValue(V, I)));
  } else if (auto *Vector = dyn_cast<FixedVectorType>(T)) {
    for (unsigned I = 0; I < Vector->getNumElements(); ++I)
      Scalars.push_back(B.CreateExtractElement(V, I));
  } else {
    Scalars.push_back(V);
  }
  return Scalars;
}

static Value *assembleFrom(IRBuilder<> &B, Type *T, Value *const *&Next) {
  if (T->isPointerTy())
    return *Next++;
  Value *V = Constant::getNullValue(T);
  if (auto *Vector = dyn_cast<FixedVectorType>(T)) {
    for (unsigned I = 0; I < Vector->getNumElements(); ++I)
      V = B.CreateInsertElement(V, *Next++, I);
    return V;
  }
  for (unsigned I = 0; I < partCount(T); ++I)
    if (containsManaged(partType(T, I)))
      V = B.CreateInsertValue(V, assembleFrom(B, partType(T, I), Next), I);
  return V;
}

Value *assembleManaged(IRBuilder<> &B, Type *T, ArrayRef<Value *> Scalars) {
  Value *const *Next = Scalars.begin();
  return assembleFrom(B, T, Next);
}

static void
visitFields(Type *T, const DataLayout &DL, SmallVectorImpl<unsigned> &Path,
            uint64_t Offset,
            function_ref<void(Type *, ArrayRef<unsigned>, uint64_t)> Visit) {
  if (!T->isAggregateType())
    return Visit(T, Path, Offset);
  for (unsigned I = 0; I < partCount(T); ++I) {
    auto *Struct = dyn_cast<StructType>(T);
    uint64_t At = Struct ? DL.getStructLayout(Struct)->getElementOffset(I)
                         : I * DL.getTypeAllocSize(partType(T, I));
    Path.push_back(I);
    visitFields(partType(T, I), DL, Path, Offset + At, Visit);
    Path.pop_back();
  }
}

void forEachField(
    Type *T, const DataLayout &DL,
    function_ref<void(Type *, ArrayRef<unsigned>, uint64_t)> Visit) {
  SmallVector<unsigned, 4> Path;
  visitFields(T, DL, Path, 0, Visit);
}

} // namespace seedpoint
