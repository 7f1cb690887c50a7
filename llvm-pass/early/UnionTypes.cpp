#include "early/UnionTypes.h"

#include "early/Early.h"
#include "support/Managed.h"
#include "support/Refusal.h"
#include "support/UnionNotes.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace seedpoint {
namespace {

constexpr StringLiteral CasesMetadata = "seedpoint.cases";
constexpr unsigned PlainWord = ~0U;

Type *markedType(Constant *Marker) {
  auto *Variable = dyn_cast<GlobalVariable>(Marker->stripPointerCasts());
  return Variable ? Variable->getValueType() : Marker->getType();
}

StringRef textOf(Value *Pointer) {
  StringRef Text;
  return getConstantStringInfo(Pointer, Text) ? Text : "";
}

StringRef nameOf(Type *Struct) {
  return cast<StructType>(Struct)->hasName() ? Struct->getStructName() : "";
}

/// A flexible array may put a reference in any later word.
bool hasFlexibleSlots(Type *T) {
  return containsManaged(T) && ((T->isArrayTy() && !T->getArrayNumElements()) ||
                                any_of(T->subtypes(), hasFlexibleSlots));
}

SmallVector<unsigned> kindsOfWords(Type *T, size_t Words,
                                   const DataLayout &DL) {
  SmallVector<unsigned> Kinds(Words, PlainWord);
  Slots Layout(T, DL);
  for (const sp_run &Run : Layout.runs())
    for (uint64_t I = 0; I < Run.count; ++I)
      if (uint64_t Word = (Run.offset + I * Run.stride) / 8; Word < Words)
        Kinds[Word] = Run.kind;
  return Kinds;
}

ArrayType *ambiguousWords(LLVMContext &Context, uint64_t Count) {
  return ArrayType::get(slotType(Context, SP_SLOT_AMBIGUOUS), Count);
}

/// Erases an annotation's arguments, and the markers that only they name.
void eraseIfUnused(Constant *Value) {
  auto *Variable = dyn_cast<GlobalVariable>(Value->stripPointerCasts());
  if (!Variable)
    return;
  Variable->removeDeadConstantUsers();
  if (Variable->use_empty())
    Variable->eraseFromParent();
}

} // namespace

UnionTypes::UnionTypes(Module &M) : M(M), DL(M.getDataLayout()) {
  readAnnotations();
  readCaseMetadata();
  for (auto &[Union, Parts] : Members)
    if (isMixedUnion(Union) && DL.getTypeAllocSize(Union) <= 16) {
      HasSmallUnions = true;
      PassesAsReferences |= containsManaged(Union);
    }
  decltype(Cases) Listed;
  Listed.swap(Cases);
  for (auto &[Holder, List] : Listed)
    Cases[withAmbiguousWords(Holder)] = std::move(List);
  for (auto &[Holder, List] : Cases)
    for (const Case &C : List) {
      if (C.Offset || !C.Member->isStructTy() ||
          C.TagOffset / 8 >= DL.getTypeAllocSize(C.Member))
        continue;
      // The choice between two unions must not depend on the table's order.
      Type *&Known = TaggedMembers[withAmbiguousWords(C.Member)];
      if (!Known || nameOf(Holder) < nameOf(Known))
        Known = Holder;
    }
}

bool UnionTypes::addCase(ArrayRef<Constant *> Operands) {
  if (Operands.size() != 6 || !all_of(Operands, IsaPred<Constant>) ||
      !all_of(Operands.slice(1, 4), IsaPred<ConstantInt>))
    return false;
  auto Number = [&](unsigned I) {
    return cast<ConstantInt>(Operands[I])->getValue().getLimitedValue();
  };
  Type *Holder = markedType(Operands[0]);
  Case New = {Number(1), Number(2), Number(3), Number(4),
              markedType(Operands[5])};
  if (!Holder->isStructTy() || !Holder->isSized() || !New.Member->isSized() ||
      Holder->isScalableTy() || New.Member->isScalableTy())
    return false;
  uint64_t Size = DL.getTypeAllocSize(Holder);
  if (!New.TagBits || New.TagBits > 64 - New.TagOffset % 64 ||
      New.TagOffset / 8 >= Size || New.Offset > Size ||
      DL.getTypeAllocSize(New.Member) > Size - New.Offset)
    return false;
  New.TagBits = std::min<uint64_t>(New.TagBits, MostTagBits);
  New.Tag &= maskTrailingOnes<uint64_t>(New.TagBits);
  Cases[Holder].push_back(New);
  return true;
}

void UnionTypes::readCaseMetadata() {
  NamedMDNode *List = M.getNamedMetadata(CasesMetadata);
  if (!List)
    return;
  for (auto [Index, Entry] : enumerate(List->operands())) {
    SmallVector<Constant *, 6> Operands;
    for (const MDOperand &Operand : Entry->operands())
      if (auto *Value = mdconst::dyn_extract_or_null<Constant>(Operand))
        Operands.push_back(Value);
    if (Operands.size() != Entry->getNumOperands() || !addCase(Operands))
      refuse(M, "entry " + Twine(Index) + " of !seedpoint.cases is malformed",
             "write !{%Struct poison, i64 tag's bit offset, i64 its bits, i64 "
             "its value, i64 the variant's byte offset, %Variant poison}, with "
             "the tag inside one word and both inside the struct");
  }
  List->eraseFromParent();
}

void UnionTypes::readAnnotations() {
  // clang wraps each access to a field that has SP_LIVE_MEMBER.
  for (Function &F : M)
    if (F.getIntrinsicID() == Intrinsic::ptr_annotation)
      for (User *U : make_early_inc_range(F.users()))
        if (auto *Call = cast<CallInst>(U);
            textOf(Call->getArgOperand(1)) == LiveMemberNote)
          replace(Call, Call->getArgOperand(0));

  GlobalVariable *Table = M.getNamedGlobal("llvm.global.annotations");
  auto *Entries =
      Table ? dyn_cast<ConstantArray>(Table->getInitializer()) : nullptr;
  if (!Entries)
    return;
  SmallVector<Constant *> Others;
  SmallSetVector<Constant *, 8> Lists, Markers, Holders;
  for (Use &U : Entries->operands()) {
    auto *Entry = cast<Constant>(U.get());
    StringRef Note = textOf(Entry->getOperand(1));
    if (!is_contained<StringRef>({UnionNote, CaseNote, GlobalNote, RootsNote},
                                 Note)) {
      Others.push_back(Entry);
      continue;
    }
    auto *Subject =
        cast<GlobalVariable>(Entry->getOperand(0)->stripPointerCasts());
    auto *List = cast<GlobalVariable>(Entry->getOperand(4));
    SmallVector<Constant *> Operands;
    while (Constant *Next =
               List->getInitializer()->getAggregateElement(Operands.size()))
      Operands.push_back(Next);
    Lists.insert(List);
    Markers.insert(Operands.begin(), Operands.end());
    if (Note == GlobalNote) {
      GlobalTypes[Subject] = markedType(Operands[0]);
      continue;
    }
    Holders.insert(Subject);
    if (Note == CaseNote)
      addCase(Operands);
    else if (Note == RootsNote)
      callAtStart(M, EntryPoint::sp_expect_roots,
                  IRBuilder<>(M.getContext())
                      .CreateGlobalString(textOf(Operands[0]), "", 0, &M),
                  /*Priority=*/101);
    else
      append_range(Members[markedType(Operands[0])],
                   map_range(drop_begin(Operands), markedType));
  }
  if (Lists.empty())
    return;
  if (!Others.empty()) {
    auto *Kept = ArrayType::get(Others[0]->getType(), Others.size());
    auto *Rest = new GlobalVariable(M, Kept, false, Table->getLinkage(),
                                    ConstantArray::get(Kept, Others));
    Rest->setSection(Table->getSection());
    Rest->takeName(Table);
  }
  Table->eraseFromParent();
  removeFromUsedLists(M,
                      [&](Constant *Used) { return Holders.contains(Used); });
  for (const auto *Group : {&Lists, &Markers, &Holders})
    for_each(*Group, eraseIfUnused);
}

Type *UnionTypes::rebuildUnion(Type *Union) {
  LLVMContext &Context = M.getContext();
  uint64_t Size = DL.getTypeAllocSize(Union), Words = Size / 8;
  auto Parts = map_to_vector(Members.lookup(Union),
                             [&](Type *T) { return withAmbiguousWords(T); });
  // Whatever would refuse that member then refuses the union.
  for (Type *Part : Parts)
    if (Slots(Part, DL).problem())
      return StructType::get(
          Context,
          {Part, ArrayType::get(Type::getInt8Ty(Context),
                                Size - DL.getTypeAllocSize(Part))},
          /*isPacked=*/true);

  SmallVector<Type *> Fields;
  if (Words > Slots::MaxRuns || any_of(Parts, hasFlexibleSlots)) {
    Fields.push_back(ambiguousWords(Context, Words));
  } else {
    auto Kinds = kindsOfWords(Parts[0], Words, DL);
    for (Type *Part : drop_begin(Parts))
      for (auto [Kind, Other] : zip(Kinds, kindsOfWords(Part, Words, DL)))
        Kind = Kind == Other ? Kind : unsigned(SP_SLOT_AMBIGUOUS);
    // A lone member keeps its own type, and so any cases that it has.
    if (Parts.size() == 1 &&
        Union->getStructElementType(0) == Members[Union][0])
      return rebuildStruct(cast<StructType>(Union));
    if (Kinds == kindsOfWords(Union, Words, DL))
      return Union;
    for (size_t First = 0, End = 0; First < Words; First = End) {
      while (End < Words && Kinds[End] == Kinds[First])
        ++End;
      Type *Word = Kinds[First] == PlainWord
                       ? static_cast<Type *>(Type::getInt64Ty(Context))
                       : slotType(Context, Kinds[First]);
      Fields.push_back(End - First == 1 ? Word
                                        : ArrayType::get(Word, End - First));
    }
  }
  if (Size % 8)
    Fields.push_back(ArrayType::get(Type::getInt8Ty(Context), Size % 8));
  Align Aligned = DL.getABITypeAlign(Union);
  if (Aligned > 8)
    Fields.insert(Fields.begin(),
                  ArrayType::get(FixedVectorType::get(Type::getInt8Ty(Context),
                                                      Aligned.value()),
                                 0));
  return StructType::create(Context, Fields, Union->getStructName(),
                            /*isPacked=*/Aligned < 8);
}

Type *UnionTypes::rebuildStruct(StructType *Struct) {
  auto Fields = map_to_vector(Struct->elements(),
                              [&](Type *T) { return withAmbiguousWords(T); });
  if (ArrayRef(Fields) == Struct->elements())
    return Struct;
  if (Struct->isLiteral())
    return StructType::get(M.getContext(), Fields, Struct->isPacked());
  return StructType::create(M.getContext(), Fields, Struct->getName(),
                            Struct->isPacked());
}

Type *UnionTypes::withAmbiguousWords(Type *T) {
  if (Members.empty() || !T->isAggregateType())
    return T;
  if (Type *Known = Rebuilt.lookup(T))
    return Known;
  Type *New;
  if (T->isArrayTy())
    New = ArrayType::get(withAmbiguousWords(T->getArrayElementType()),
                         T->getArrayNumElements());
  else if (Members.contains(T))
    New = rebuildUnion(T);
  else
    New = rebuildStruct(cast<StructType>(T));
  return Rebuilt[T] = New;
}

/// A compound literal or a temporary has no declaration to annotate, and its
/// type may be only the shape of its initialiser.
Type *UnionTypes::typeOfShapedGlobal(GlobalVariable &Variable) {
  Type *T = Variable.getValueType(), *Element = T;
  while (Element->isArrayTy())
    Element = Element->getArrayElementType();
  auto *Struct = dyn_cast<StructType>(Element);
  if (Members.empty() || !Struct || !Struct->isLiteral() ||
      Variable.isConstant() || Variable.getAlign().valueOrOne() < 8 ||
      !(Variable.getName().starts_with(".compoundliteral") ||
        Variable.getName().starts_with("_ZGR")))
    return T;
  return ambiguousWords(M.getContext(), DL.getTypeAllocSize(T) / 8);
}

void UnionTypes::retypeGlobals() {
  for (GlobalVariable &Variable : M.globals()) {
    Type *Shown = Variable.getValueType(), *T = GlobalTypes.lookup(&Variable);
    T = withAmbiguousWords(T ? T : typeOfShapedGlobal(Variable));
    if (T == Shown)
      continue;
    // An initialiser may fill a flexible array member.
    uint64_t Size = DL.getTypeAllocSize(T), Whole = DL.getTypeAllocSize(Shown);
    if (Whole > Size)
      T = StructType::get(T,
                          ambiguousWords(M.getContext(), (Whole - Size) / 8));
    setDeclaredType(Variable, T);
  }
}

void UnionTypes::retypeStorage(Function &F) {
  if (Members.empty())
    return;
  auto RetypeParameters = [&](auto &Subject, unsigned Count) {
    AttributeList List = Subject.getAttributes();
    for (unsigned I = 0; I < Count; ++I)
      for (Attribute A : List.getParamAttrs(I))
        if (A.isTypeAttribute())
          List = List.replaceAttributeTypeAtIndex(
              M.getContext(), AttributeList::FirstArgIndex + I,
              A.getKindAsEnum(), withAmbiguousWords(A.getValueAsType()));
    Subject.setAttributes(List);
  };
  RetypeParameters(F, F.arg_size());
  for (Instruction &I : instructions(F))
    if (auto *Local = dyn_cast<AllocaInst>(&I))
      Local->setAllocatedType(withAmbiguousWords(Local->getAllocatedType()));
    else if (auto *Call = dyn_cast<CallBase>(&I))
      RetypeParameters(*Call, Call->arg_size());
}

void UnionTypes::retypeOffsets(Function &F) {
  if (Members.empty())
    return;
  for (GetElementPtrInst *Step : collect<GetElementPtrInst>(F)) {
    Type *Old = Step->getSourceElementType(), *New = withAmbiguousWords(Old);
    if (New == Old)
      continue;
    SmallVector<Value *, 4> Indices(Step->indices());
    bool EntersUnion = false;
    for (size_t I = 1; I < Indices.size(); ++I)
      EntersUnion |= isMixedUnion(GetElementPtrInst::getIndexedType(
          Old, ArrayRef(Indices).take_front(I)));
    if (!EntersUnion) {
      Step->setSourceElementType(New);
      Step->setResultElementType(
          GetElementPtrInst::getIndexedType(New, Indices));
    } else if (APInt Offset(64, 0);
               Step->accumulateConstantOffset(DL, Offset)) {
      // The member that IR showed is no longer there to be indexed.
      IRBuilder<> B(Step);
      replace(Step, B.CreateInBoundsPtrAdd(Step->getPointerOperand(),
                                           B.getInt(Offset)));
    }
  }
}

/// Neighbouring tags that select the same slots make one case.
void UnionTypes::appendCases(Slots &Layout, ArrayRef<Case> Listed,
                             bool TagFirst) {
  std::map<std::tuple<uint64_t, uint64_t, uint64_t>, Slots> ByTag;
  for (const Case &C : Listed) {
    Slots Member;
    Member.append(exactSlots(withAmbiguousWords(C.Member), TagFirst), C.Offset);
    Slots &Selected = ByTag[{C.TagOffset, C.TagBits, C.Tag}];
    if (!(Selected == Member))
      Selected.append(Member, 0);
  }
  for (auto First = ByTag.begin(), End = First; First != ByTag.end();
       First = End) {
    auto [TagOffset, TagBits, Tag] = First->first;
    uint64_t Count = 0;
    while (End != ByTag.end() && Count < SP_CASE_MAX_TAGS &&
           End->first == std::tuple(TagOffset, TagBits, Tag + Count) &&
           End->second == First->second)
      ++End, ++Count;
    Layout.addCase(TagOffset, TagBits, Tag, Count, First->second);
  }
}

Slots UnionTypes::exactSlots(Type *T, bool TagFirst) {
  if (Cases.empty() || !T->isAggregateType() || !containsManaged(T))
    return Slots(T, DL);
  if (T->isArrayTy()) {
    Type *Element = T->getArrayElementType();
    return exactSlots(Element, TagFirst)
        .repeated(T->getArrayNumElements(), DL.getTypeAllocSize(Element));
  }
  auto Listed = Cases.lookup(T);
  if (any_of(Listed, [&](const Case &C) {
        return (TagFirst && C.TagOffset / 8 > C.Offset) ||
               hasFlexibleSlots(C.Member);
      }))
    Listed.clear();
  Slots Layout;
  const StructLayout *Fields = DL.getStructLayout(cast<StructType>(T));
  for (auto [Index, Field] : enumerate(T->subtypes())) {
    uint64_t Begin = Fields->getElementOffset(Index);
    uint64_t End = Begin + DL.getTypeAllocSize(Field);
    if (none_of(Listed, [&](const Case &C) {
          return C.Offset < End &&
                 Begin < C.Offset + DL.getTypeAllocSize(C.Member);
        }))
      Layout.append(exactSlots(Field, TagFirst), Begin);
  }
  appendCases(Layout, Listed, TagFirst);
  return Layout;
}

} // namespace seedpoint
