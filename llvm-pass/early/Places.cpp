#include "early/Places.h"

#include "support/Managed.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"

namespace seedpoint {

Place Places::locate(Value *Address) {
  Place Found;
  uint64_t &Offset = Found.Offset;
  auto Note = [&](Type *T) {
    while (T->isArrayTy())
      T = T->getArrayElementType();
    Found.Holders.emplace_back(T, Offset);
  };
  for (bool Last = true; auto *Step = dyn_cast<GEPOperator>(Address);
       Last = false) {
    Type *Source = Step->getSourceElementType();
    if (Step->getType()->isVectorTy() || Source->isScalableTy())
      return {};
    uint64_t First = 0;
    for (auto It = gep_type_begin(Step); It != gep_type_end(Step); ++It) {
      auto *Index = dyn_cast<ConstantInt>(It.getOperand());
      uint64_t N = Index ? Index->getSExtValue() : 0;
      StructType *Struct = It.getStructTypeOrNull();
      (It == gep_type_begin(Step) ? First : Offset) +=
          Struct ? DL.getStructLayout(Struct)->getElementOffset(N)
                 : N * It.getSequentialElementStride(DL);
    }
    bool IsLiteral =
        Source->isStructTy() && cast<StructType>(Source)->isLiteral();
    Found.IsCoerced |=
        Unions.isMixedUnion(Source) ||
        (Last && (IsLiteral || Step->getResultElementType()->isArrayTy()));
    Type *Shown = Unions.withAmbiguousWords(Source);
    // A literal struct may be only the registers that clang passes one in.
    if (IsLiteral ? containsAmbiguous(Shown)
                  : containsManaged(Shown) ||
                        (Source->isStructTy() && Step->getNumIndices() > 1))
      Note(Shown);
    Offset += First;
    Address = Step->getPointerOperand();
  }
  Found.Base = Address;
  if (Type *Declared = declaredType(Address))
    Note(Declared);
  return Found;
}

std::optional<unsigned> Places::kindAt(const Place &At, uint64_t Offset) {
  std::optional<unsigned> Kind;
  for (auto [Holder, Start] : At.Holders) {
    auto [Entry, New] = Layouts.try_emplace(Holder);
    if (New)
      Entry->second = Slots(Holder, DL);
    int64_t Size = std::max<int64_t>(DL.getTypeAllocSize(Holder), 1);
    // A union's word is ambiguous, whatever the member inside it shows.
    static_assert(SP_SLOT_AMBIGUOUS > SP_SLOT_VALUE);
    Kind = std::max(Kind, Entry->second.kindAt(
                              (int64_t(Start + Offset) % Size + Size) % Size));
  }
  return Kind;
}

} // namespace seedpoint
