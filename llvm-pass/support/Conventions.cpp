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

uint64_t stackArgumentWords(const CallBase &Call) {
  const DataLayout &DL = Call.getDataLayout();
  bool IsAArch64 = Triple(Call.getModule()->getTargetTriple()).isAArch64();
  // Windows has four registers in all, and a word on the stack for each.
  bool Windows = Call.getCallingConv() == CallingConv::Win64;
  unsigned Integers = IsAArch64 ? 8 : 6, Floats = 8;
  Registers Result;
  if (Call.getType()->isSized())
    Result.add(Call.getType(), DL);
  Integers -= Result.Integer > 2 || Result.Float > 2;

  uint64_t Words = Windows ? 5 : 0;
  for (auto [Index, Argument] : enumerate(Call.args())) {
    Type *InMemory = Call.getParamByValType(Index);
    Type *T = InMemory ? InMemory : Argument->getType();
    Registers Needed;
    Needed.add(T, DL);
    // A wide value may have to start at an even register.
    Needed.Integer += Needed.Integer > 1;
    if (!InMemory && !Windows && Needed.Integer <= Integers &&
        Needed.Float <= Floats) {
      Integers -= Needed.Integer;
      Floats -= Needed.Float;
      continue;
    }
    Align Aligned = DL.getABITypeAlign(T);
    if (InMemory) {
      Aligned = std::max(Aligned, Call.getParamAlign(Index).valueOrOne());
    } else {
      // It may have taken the registers that were left, and each of its parts
      // then has a word of its own.
      Integers = Needed.Integer ? 0 : Integers;
      Floats = Needed.Float && !T->isX86_FP80Ty() ? 0 : Floats;
      if (T->isAggregateType() || T->isVectorTy())
        Words += Needed.Integer + Needed.Float;
    }
    Words += divideCeil(DL.getTypeAllocSize(T), 8) + (Aligned.value() - 1) / 8;
  }
  return Words;
}

} // namespace seedpoint
