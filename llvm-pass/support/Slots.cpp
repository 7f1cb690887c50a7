#include "support/Slots.h"

#include "support/Managed.h"

namespace seedpoint {

static constexpr const char *Misaligned = "holds a misaligned reference";
static constexpr const char *TooComplex =
    "has more than 65536 separate runs of references";

unsigned slotKind(const Type *T) {
  return isTagged(T) ? SP_SLOT_VALUE : SP_SLOT_REF;
}

PointerType *slotType(LLVMContext &Context, unsigned Kind) {
  return PointerType::get(Context, Kind == SP_SLOT_VALUE
                                       ? SP_VALUE_ADDRESS_SPACE
                                       : SP_REF_ADDRESS_SPACE);
}

Slots::Slots(Type *T, const DataLayout &DL) {
  if (!containsManaged(T))
    return;
  if (auto *Struct = dyn_cast<StructType>(T)) {
    const StructLayout *Layout = DL.getStructLayout(Struct);
    for (auto [Index, Field] : enumerate(Struct->elements()))
      append(Slots(Field, DL), Layout->getElementOffset(Index));
  } else if (auto *Array = dyn_cast<ArrayType>(T)) {
    Type *Element = Array->getElementType();
    *this =
        Slots(Element, DL)
            .repeated(Array->getNumElements(), DL.getTypeAllocSize(Element));
  } else {
    auto *Vector = dyn_cast<FixedVectorType>(T);
    add({0, Vector ? Vector->getNumElements() : 1, 8, slotKind(T)});
  }
}

void Slots::add(sp_run Run) {
  if (Run.count == 1)
    Run.stride = 8;
  if (Run.offset % 8 || Run.stride % 8)
    Problem = Misaligned;
  if (!Runs.empty()) {
    sp_run &Last = Runs.back();
    if (Last.kind == Run.kind && Last.stride == Run.stride &&
        Last.offset + Last.count * Last.stride == Run.offset) {
      Last.count += Run.count;
      return;
    }
  }
  if (Runs.size() == MaxRuns)
    Problem = TooComplex;
  else
    Runs.push_back(Run);
}

void Slots::append(const Slots &Other, uint64_t Offset) {
  for (sp_run Run : Other.Runs) {
    Run.offset += Offset;
    add(Run);
  }
  if (Other.Problem)
    Problem = Other.Problem;
}

Slots Slots::repeated(uint64_t Count, uint64_t Stride) const {
  Slots All;
  if (!Count)
    return All;
  All.Problem = Problem;
  for (const sp_run &Run : Runs) {
    if (Run.count * Run.stride == Stride) {
      All.add({Run.offset, Run.count * Count, Run.stride, Run.kind});
    } else if (Run.count <= Count) {
      for (uint64_t I = 0; I < Run.count && !All.Problem; ++I)
        All.add({Run.offset + I * Run.stride, Count, Stride, Run.kind});
    } else {
      for (uint64_t I = 0; I < Count && !All.Problem; ++I)
        All.add({Run.offset + I * Stride, Run.count, Run.stride, Run.kind});
    }
  }
  return All;
}

std::optional<unsigned> Slots::kindAt(uint64_t Offset) const {
  for (const sp_run &Run : Runs)
    if (Offset >= Run.offset && (Offset - Run.offset) % Run.stride == 0 &&
        (Offset - Run.offset) / Run.stride < Run.count)
      return Run.kind;
  return std::nullopt;
}

static GlobalVariable *privateConstant(Module &M, Constant *Value,
                                       const Twine &Name) {
  auto *Global = new GlobalVariable(M, Value->getType(), true,
                                    GlobalValue::PrivateLinkage, Value, Name);
  Global->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  Global->setAlignment(Align(8));
  return Global;
}

Constant *Slots::emitLayout(Module &M, uint64_t Size) const {
  // The collector's fast path reads the bitmaps, so they get all that fits.
  constexpr uint64_t BitmapBytes = 64 * 8;
  uint64_t Bitmaps[2] = {};
  SmallVector<uint64_t> Rest;
  for (const sp_run &Run : Runs) {
    if (Run.offset + (Run.count - 1) * Run.stride >= BitmapBytes) {
      Rest.append({Run.offset, Run.count, Run.stride, Run.kind});
      continue;
    }
    for (uint64_t I = 0; I < Run.count; ++I)
      Bitmaps[Run.kind] |= uint64_t(1) << (Run.offset + I * Run.stride) / 8;
  }
  IRBuilder<> B(M.getContext());
  Constant *List = ConstantPointerNull::get(B.getPtrTy());
  if (!Rest.empty())
    List = privateConstant(M, ConstantDataArray::get(M.getContext(), Rest),
                           "seedpoint.runs");
  return ConstantStruct::getAnon(
      {B.getInt64(Size), B.getInt64(Bitmaps[SP_SLOT_REF]),
       B.getInt64(Bitmaps[SP_SLOT_VALUE]), List, B.getInt64(Rest.size() / 4)});
}

GlobalVariable *Slots::emitLayoutGlobal(Module &M, uint64_t Size) const {
  return privateConstant(M, emitLayout(M, Size), "seedpoint.layout");
}

static bool isPlainBytes(Type *T) {
  while (T->isArrayTy())
    T = T->getArrayElementType();
  return T->isIntegerTy(8);
}

/// The type of the variable that starts at `V`, or null.
static Type *declaredType(Value *V) {
  Type *T = nullptr;
  if (auto *Local = dyn_cast<AllocaInst>(V))
    T = Local->getAllocatedType();
  else if (auto *Global = dyn_cast<GlobalVariable>(V))
    T = Global->getValueType();
  else if (auto *Parameter = dyn_cast<Argument>(V))
    T = Parameter->getPointeeInMemoryValueType();
  return T && T->isSized() && !T->isScalableTy() && !isPlainBytes(T) ? T
                                                                     : nullptr;
}

std::optional<KnownMemory> knownMemory(Value *Address, uint64_t Size,
                                       const DataLayout &DL) {
  auto Within = [&](Type *T, int64_t Offset) -> std::optional<KnownMemory> {
    if (!T || T->isScalableTy() || Offset < 0 ||
        Offset + Size > DL.getTypeAllocSize(T))
      return std::nullopt;
    return KnownMemory{Slots(T, DL), uint64_t(Offset)};
  };
  APInt Offset(DL.getIndexTypeSizeInBits(Address->getType()), 0);
  Value *Base = Address->stripAndAccumulateConstantOffsets(DL, Offset, true);
  if (auto Known = Within(declaredType(Base), Offset.getSExtValue()))
    return Known;

  // Front ends index by words and bytes whatever lies there, so only a struct's
  // field, or a type that has references, is evidence.
  auto *Field = dyn_cast<GEPOperator>(Address);
  if (!Field)
    return std::nullopt;
  Type *T = Field->getResultElementType();
  if (containsManaged(T) ||
      (Field->getSourceElementType()->isStructTy() && !isPlainBytes(T)))
    return Within(T, 0);
  return std::nullopt;
}

bool isReferenceFree(Value *Address) {
  Value *Object = getUnderlyingObject(Address);
  if (auto *Global = dyn_cast<GlobalVariable>(Object))
    if (Global->isConstant() && !containsManaged(Global->getValueType()))
      return true;
  Type *T = declaredType(Object);
  return T && !containsManaged(T);
}

} // namespace seedpoint
