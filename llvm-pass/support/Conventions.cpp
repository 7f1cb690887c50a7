#include "support/Conventions.h"

namespace seedpoint {
namespace {

/// An upper bound on the registers that some values need.
struct Registers {
  uint64_t Integer = 0, Float = 0;

  void add(Type *T, const DataLayout &DL, uint64_t Times = 1) {
    // Past this many the answer is known, and the sums cannot overflow.
    Times = std::min<uint64_t>(Times, 64);
    if (auto *Array = dyn_cast<ArrayType>(T))
      return add(Array->getElementType(), DL,
                 SaturatingMultiply(Times, Array->getNumElements()));
    if (isa<StructType>(T)) {
      for (Type *Field : T->subtypes())
        add(Field, DL, Times);
      return;
    }
    uint64_t Bits = DL.getTypeSizeInBits(T).getKnownMinValue();
    auto *Vector = dyn_cast<FixedVectorType>(T);
    if (T->isIntOrPtrTy())
      Integer += Times * divideCeil(Bits, 64);
    else if (T->isX86_FP80Ty())
      Float += 64 * Times;
    else if (!Vector || (Vector->getNumElements() > 1 && Bits == 128))
      Float += Times;
    else {
      // Other vectors are widened, split or passed by element.
      add(Vector->getElementType(), DL, Times * Vector->getNumElements());
      Float += Times * divideCeil(PowerOf2Ceil(Bits), 128);
    }
  }
};

} // namespace

bool mayUseStackArguments(FunctionType *Signature, AttributeList Attributes,
                          const DataLayout &DL) {
  Registers Arguments, Result;
  for (Type *Parameter : Signature->params())
    Arguments.add(Parameter, DL);
  // A large result comes back through a hidden first argument.
  if (Signature->getReturnType()->isSized())
    Result.add(Signature->getReturnType(), DL);
  Arguments.Integer += Result.Integer > 2 || Result.Float > 2;
  return Arguments.Integer > 6 || Arguments.Float > 8 ||
         Attributes.hasAttrSomewhere(Attribute::ByVal);
}

} // namespace seedpoint
