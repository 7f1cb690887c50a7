// SP_NEW(T) expands to sp_type_derive((T *)sp_type_probe() + 1, ...). The
// addition is a getelementptr that names T's IR type, and that gives the
// layout.
#include "early/Early.h"
#include "early/UnionTypes.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/ModuleOptions.h"
#include "support/Refusal.h"
#include "support/Slots.h"

#include "llvm/Support/xxhash.h"

#define SP_PLAIN_POINTERS
#include <seedpoint/gc.h>

namespace seedpoint {
namespace {

struct Part {
  Slots Layout;
  uint64_t Size = 0;
};

Type *probedType(Value *Probe) {
  // The type may be a typedef that has SP_GC in it.
  if (auto *Cast = dyn_cast<AddrSpaceCastOperator>(Probe))
    Probe = Cast->getPointerOperand();
  if (auto *Offset = dyn_cast<GEPOperator>(Probe)) {
    // A step over a variable-length array is many steps over its element.
    auto *Steps = Offset->hasIndices()
                      ? dyn_cast<ConstantInt>(*Offset->idx_begin())
                      : nullptr;
    return Steps && Steps->getValue().ule(1) ? Offset->getSourceElementType()
                                             : nullptr;
  }
  if (auto *Global = dyn_cast<GlobalVariable>(Probe))
    return Global->getValueType();
  return nullptr;
}

/// Finds the flexible array member, which only padding may follow.
ArrayType *flexibleMember(Type *T, const DataLayout &DL, uint64_t &Offset) {
  auto *Struct = dyn_cast<StructType>(T);
  for (unsigned I = Struct ? Struct->getNumElements() : 0; I--;) {
    Type *Field = Struct->getElementType(I);
    auto *Array = dyn_cast<ArrayType>(Field);
    if (Field->isIntegerTy(8) || (Array && Array->getNumElements() &&
                                  Array->getElementType()->isIntegerTy(8)))
      continue;
    Offset += DL.getStructLayout(Struct)->getElementOffset(I);
    if (Array)
      return Array->getNumElements() ? nullptr : Array;
    return flexibleMember(Field, DL, Offset);
  }
  return nullptr;
}

/// A struct goes by its tag, so that every spelling of it is one type.
std::string displayName(Type *T, StringRef Spelling) {
  auto *Struct = dyn_cast<StructType>(T);
  auto [Keyword, Tag] =
      (Struct && Struct->hasName() ? Struct->getName() : "").split('.');
  Tag = Tag.split('.').first;
  if (!is_contained({"struct", "class", "union"}, Keyword) || Tag.empty() ||
      Tag == "anon")
    return Spelling.str();
  return (Keyword + " " + Tag).str();
}

GlobalVariable *emitDescriptor(Module &M, const std::string &Name,
                               uint64_t Alignment, const Part &Head,
                               const Part &Element) {
  // The symbol spells out the whole descriptor, so the linker merges exactly
  // those that are the same.
  std::string Key = Name;
  raw_string_ostream OS(Key);
  for (const Part *P : {&Head, &Element}) {
    OS << '|' << Alignment << ' ' << P->Size;
    for (const sp_run &Run : P->Layout.allRuns())
      OS << ' ' << Run.offset << ',' << Run.count << ',' << Run.stride << ','
         << Run.kind;
  }
  XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Key));
  std::string Symbol = "seedpoint.type.v" + utostr(SP_ABI_VERSION) + "." +
                       utohexstr(Hash.high64) + utohexstr(Hash.low64);
  if (GlobalVariable *Known = M.getNamedGlobal(Symbol))
    return Known;

  IRBuilder<> B(M.getContext());
  Constant *Fields = ConstantStruct::getAnon(
      {B.getInt32(SP_ABI_VERSION), B.getInt32(Alignment),
       B.CreateGlobalString(Name, "seedpoint.name", 0, &M),
       Head.Layout.emitLayout(M, Head.Size),
       Element.Layout.emitLayout(M, Element.Size),
       ConstantPointerNull::get(B.getPtrTy())});
  auto *Descriptor =
      new GlobalVariable(M, Fields->getType(), true,
                         GlobalValue::LinkOnceODRLinkage, Fields, Symbol);
  Descriptor->setAlignment(Align(8));
  // A JIT would share one module's copy, and free it with that module.
  if (loadOptions(M).MutatorOffset) {
    Descriptor->setLinkage(GlobalValue::InternalLinkage);
    return Descriptor;
  }
  Descriptor->setComdat(M.getOrInsertComdat(Symbol));
  Descriptor->setDSOLocal(M.getPIELevel() != PIELevel::Default);
  return Descriptor;
}

Constant *derive(CallBase &Call, UnionTypes &Unions,
                 AllocatedTypes &Allocated) {
  Module &M = *Call.getModule();
  const DataLayout &DL = M.getDataLayout();
  auto Fail = [&](const Twine &Cause, const Twine &Cure) {
    refuse(&Call, Cause, Cure);
    return Constant::getNullValue(Call.getType());
  };
  StringRef Spelling;
  Type *T = Call.arg_size() == 4 ? probedType(Call.getArgOperand(0)) : nullptr;
  if (!T || !T->isSized() || T->isScalableTy() ||
      !getConstantStringInfo(Call.getArgOperand(1), Spelling) ||
      !isa<ConstantInt>(Call.getArgOperand(2)) ||
      !isa<ConstantInt>(Call.getArgOperand(3)))
    return Fail(
        "the type of this allocation is not known at compile time",
        "allocate a type of fixed size, and give Seedpoint unoptimised IR");
  uint64_t Alignment = cast<ConstantInt>(Call.getArgOperand(2))->getZExtValue();
  uint64_t Shape = cast<ConstantInt>(Call.getArgOperand(3))->getZExtValue();
  std::string Name = displayName(T, Spelling);
  if (!isPowerOf2_64(Alignment) || Alignment > SP_MAX_ALIGN)
    return Fail("'" + Name + "' asks for an alignment of " + Twine(Alignment),
                "use a power of two up to " + Twine(SP_MAX_ALIGN));

  T = Unions.withAmbiguousWords(T);
  Part Head{Unions.exactSlots(T), DL.getTypeAllocSize(T)}, Element;
  if (Shape == SP_SHAPE_ARRAY) {
    std::swap(Head, Element);
    Name += "[]";
  } else if (Shape == SP_SHAPE_FLEX) {
    Head.Size = 0;
    ArrayType *Tail = flexibleMember(T, DL, Head.Size);
    if (!Tail)
      return Fail("'" + Name + "' does not end in a flexible array member",
                  "declare its last member with [], or use SP_NEW");
    Element = {Unions.exactSlots(Tail->getElementType()),
               DL.getTypeAllocSize(Tail->getElementType())};
  }
  if (Shape != SP_SHAPE_FIXED && !Element.Size)
    return Fail("the elements of '" + Name + "' have no size",
                "give them a member");

  // Two elements show whether every one is aligned.
  Slots Whole = Head.Layout;
  Whole.append(Element.Layout.repeated(2, Element.Size), Head.Size);
  if (Whole.problem())
    return Fail("'" + Name + "' " + Whole.problem(), LayoutCure);
  GlobalVariable *Descriptor =
      emitDescriptor(M, Name, std::max<uint64_t>(Alignment, 8), Head, Element);
  Allocated.add(Descriptor, T, Name);
  return Descriptor;
}

} // namespace

void deriveTypes(Module &M, UnionTypes &Unions, AllocatedTypes &Allocated) {
  detachCastChecks(M);
  auto Calls = [&](EntryPoint Entry) {
    SmallVector<CallBase *> Found;
    if (Function *F = findEntryPoint(M, Entry))
      for (User *U : F->users())
        if (isCallTo(U, Entry))
          Found.push_back(cast<CallBase>(U));
    // Uses are listed newest first; diagnostics read better in source order.
    std::reverse(Found.begin(), Found.end());
    return Found;
  };
  for (CallBase *Call : Calls(EntryPoint::sp_type_derive)) {
    SmallVector<WeakTrackingVH> Operands(Call->args());
    replace(Call, derive(*Call, Unions, Allocated));
    erase_if(Operands, [](Value *V) { return !isa<Instruction>(V); });
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(Operands);
  }
  // UBSan may still check the arithmetic on a probe, so it must not be null.
  for (CallBase *Call : Calls(EntryPoint::sp_type_probe))
    replace(Call,
            ConstantExpr::getIntToPtr(IRBuilder<>(Call).getInt64(SP_MAX_ALIGN),
                                      Call->getType()));
}

} // namespace seedpoint
