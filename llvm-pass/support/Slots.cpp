#include "support/Slots.h"

#include "support/Managed.h"

namespace seedpoint {

static constexpr const char *Misaligned = "holds a misaligned reference";
static constexpr const char *TooComplex =
    "has more than 65536 separate runs of references";

static constexpr StringLiteral TypeMetadata = "seedpoint.type";

static_assert(SP_SLOT_REF == 0 &&
              SP_SLOT_VALUE == SP_VALUE_ADDRESS_SPACE - SP_REF_ADDRESS_SPACE &&
              SP_SLOT_AMBIGUOUS ==
                  SP_AMBIGUOUS_ADDRESS_SPACE - SP_REF_ADDRESS_SPACE);

unsigned slotKind(const Type *T) {
  return T->getPointerAddressSpace() - SP_REF_ADDRESS_SPACE;
}

PointerType *slotType(LLVMContext &Context, unsigned Kind) {
  return PointerType::get(Context, SP_REF_ADDRESS_SPACE + Kind);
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
  for (Case Moved : Other.Cases) {
    Moved.Test.offset += Offset;
    pushCase(std::move(Moved));
  }
  if (Other.Problem)
    Problem = Other.Problem;
}

void Slots::pushCase(Case New) {
  if (New.Test.offset % 8 || New.Test.stride % 8)
    Problem = Misaligned;
  if (Cases.size() == MaxRuns)
    Problem = TooComplex;
  else
    Cases.push_back(std::move(New));
}

void Slots::addCase(uint64_t TagOffset, uint64_t TagBits, uint64_t FirstTag,
                    uint64_t TagCount, const Slots &Selected) {
  if (Selected.empty())
    return;
  uint64_t TagWord = TagOffset / 64 * 8;
  Slots Relative;
  Relative.append(Selected, -TagWord);
  std::vector<sp_run> Governed = Relative.allRuns();
  if (Relative.Problem)
    Problem = Relative.Problem;
  else if (Governed.size() > SP_CASE_MAX_RUNS)
    Problem = "has more than 2047 separate runs of references under one tag";
  else
    pushCase({{TagWord, 1, 8,
               SP_SLOT_CASE_OF(TagOffset % 64, TagBits, FirstTag, TagCount,
                               Governed.size())},
              Governed});
}

std::vector<sp_run> Slots::allRuns() const {
  std::vector<sp_run> All(Runs.begin(), Runs.end());
  for (const Case &Each : Cases) {
    All.push_back(Each.Test);
    append_range(All, Each.Governed);
  }
  return All;
}

bool Slots::operator==(const Slots &Other) const {
  std::vector<sp_run> Left = allRuns(), Right = Other.allRuns();
  return std::equal(Left.begin(), Left.end(), Right.begin(), Right.end(),
                    [](const sp_run &A, const sp_run &B) {
                      return std::tie(A.offset, A.count, A.stride, A.kind) ==
                             std::tie(B.offset, B.count, B.stride, B.kind);
                    });
}

void Slots::makeAmbiguous(uint64_t Offset) {
  for (sp_run Run : std::exchange(Runs, {})) {
    uint64_t Before = (Offset - Run.offset) / Run.stride;
    if (Offset < Run.offset || (Offset - Run.offset) % Run.stride ||
        Before >= Run.count) {
      add(Run);
      continue;
    }
    if (Before)
      add({Run.offset, Before, Run.stride, Run.kind});
    if (Before + 1 < Run.count)
      add({Offset + Run.stride, Run.count - Before - 1, Run.stride, Run.kind});
  }
  add({Offset, 1, 8, SP_SLOT_AMBIGUOUS});
}

Slots Slots::repeated(uint64_t Count, uint64_t Stride) const {
  Slots All;
  if (!Count)
    return All;
  All.Problem = Problem;
  auto Repeat = [&](const sp_run &Run, function_ref<void(sp_run)> Add) {
    if (Run.count * Run.stride == Stride) {
      Add({Run.offset, Run.count * Count, Run.stride, Run.kind});
    } else if (Run.count <= Count) {
      for (uint64_t I = 0; I < Run.count && !All.Problem; ++I)
        Add({Run.offset + I * Run.stride, Count, Stride, Run.kind});
    } else {
      for (uint64_t I = 0; I < Count && !All.Problem; ++I)
        Add({Run.offset + I * Stride, Run.count, Run.stride, Run.kind});
    }
  };
  for (const sp_run &Run : Runs)
    Repeat(Run, [&](sp_run Part) { All.add(Part); });
  for (const Case &Each : Cases)
    Repeat(Each.Test,
           [&](sp_run Part) { All.pushCase({Part, Each.Governed}); });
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
  for (auto [Index, Run] : enumerate(allRuns())) {
    if (Index >= Runs.size() || Run.kind == SP_SLOT_AMBIGUOUS ||
        Run.offset + (Run.count - 1) * Run.stride >= BitmapBytes) {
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

void emitGlobalEntries(Module &M, ArrayRef<Constant *> Entries) {
  if (Entries.empty())
    return;
  auto *TableType = ArrayType::get(Entries[0]->getType(), Entries.size());
  // Writable, so that the section's flags are the same with and without PIC.
  auto *Table = new GlobalVariable(
      M, TableType, false, GlobalValue::InternalLinkage,
      ConstantArray::get(TableType, Entries), "seedpoint.globals");
  Table->setSection(SP_GLOBALS_SECTION);
  Table->setAlignment(Align(8));
  // The runtime reads the section as one array, so it can have no red zones.
  Table->setNoSanitizeMetadata();
  appendToUsed(M, Table);
}

static bool isPlainBytes(Type *T) {
  while (T->isArrayTy())
    T = T->getArrayElementType();
  return T->isIntegerTy(8);
}

void setDeclaredType(GlobalVariable &Global, Type *T) {
  MDNode *Node = MDNode::get(T->getContext(),
                             ConstantAsMetadata::get(PoisonValue::get(T)));
  Global.setMetadata(TypeMetadata, Node);
  // LLVM prints no definition for a type that only a global's metadata names.
  Global.getParent()->getOrInsertNamedMetadata(TypeMetadata)->addOperand(Node);
}

Type *typeOfGlobal(const GlobalVariable &Global) {
  MDNode *Node = Global.getMetadata(TypeMetadata);
  return Node ? mdconst::extract<Constant>(Node->getOperand(0))->getType()
              : Global.getValueType();
}

Type *declaredType(Value *V) {
  Type *T = nullptr;
  if (auto *Local = dyn_cast<AllocaInst>(V))
    T = Local->getAllocatedType();
  else if (auto *Global = dyn_cast<GlobalVariable>(V))
    T = typeOfGlobal(*Global);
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
