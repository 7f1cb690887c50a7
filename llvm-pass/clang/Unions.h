// Refuses unions whose members disagree about where references are.
//
// IR shows one member of a union, and layouts come from IR. That is right only
// if every member has the same slots. A member with no data (std::optional has
// one) is harmless, except in a global: there IR shows whichever member the
// initialiser names.
#ifndef SEEDPOINT_CLANG_UNIONS_H
#define SEEDPOINT_CLANG_UNIONS_H

#include "Source.h"

#include "clang/AST/RecordLayout.h"

namespace seedpoint::source {

class UnionCheck {
public:
  explicit UnionCheck(Source &Unit) : Unit(Unit) {}

  /// Instrumented code, a global or an allocation has an object of type T.
  void checkUse(QualType T, SourceLocation Use, bool IsGlobal = false) {
    const RecordDecl *Record = recordOf(T);
    if (!Record || !Unit.holdsSlots(T) ||
        !Checked[IsGlobal].insert(Record).second)
      return;
    if (Record->isUnion())
      checkUnion(Record, Use, IsGlobal);
    for (QualType Part : partsOf(Record))
      checkUse(Part, Use, IsGlobal);
  }

private:
  /// Byte offsets of slots, with each slot's address space in the low bits.
  using SlotList = std::vector<uint64_t>;
  static constexpr size_t MaxSlots = 1 << 16;

  void listSlots(QualType T, uint64_t Offset, SlotList &Slots) {
    ASTContext &Context = Unit.Context;
    if (!Unit.holdsSlots(T))
      return;
    if (T->isArrayType()) {
      // A flexible array has no end, so it outruns the limit.
      const auto *Fixed = Context.getAsConstantArrayType(T);
      uint64_t Count = Fixed ? Fixed->getZExtSize() : MaxSlots + 1;
      QualType Element = Context.getAsArrayType(T)->getElementType();
      uint64_t Size = Context.getTypeSizeInChars(Element).getQuantity();
      for (uint64_t I = 0; I < Count && Slots.size() <= MaxSlots; ++I)
        listSlots(Element, Offset + I * Size, Slots);
      return;
    }
    const RecordDecl *Record = recordOf(T);
    if (!Record) {
      Slots.push_back(Offset << 2 | slotSpace(innermost(T)));
      return;
    }
    const ASTRecordLayout &Layout = Context.getASTRecordLayout(Record);
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
      for (const CXXBaseSpecifier &Base : Class->bases()) {
        const CXXRecordDecl *Part = Base.getType()->getAsCXXRecordDecl();
        CharUnits At = Base.isVirtual() ? Layout.getVBaseClassOffset(Part)
                                        : Layout.getBaseClassOffset(Part);
        listSlots(Base.getType(), Offset + At.getQuantity(), Slots);
      }
    for (const FieldDecl *Field : Record->fields())
      listSlots(Field->getType(),
                Offset + Layout.getFieldOffset(Field->getFieldIndex()) / 8,
                Slots);
  }

  SlotList slotsOf(const FieldDecl *Member) {
    SlotList Slots;
    listSlots(Member->getType(), 0, Slots);
    llvm::sort(Slots);
    Slots.erase(llvm::unique(Slots), Slots.end());
    return Slots;
  }

  static bool hasNoData(QualType T) {
    const RecordDecl *Record = recordOf(T);
    return Record && llvm::all_of(partsOf(Record), hasNoData);
  }

  void checkUnion(const RecordDecl *Union, SourceLocation Use, bool IsGlobal) {
    const FieldDecl *Holder =
        *llvm::find_if(Union->fields(), [&](const FieldDecl *Member) {
          return Unit.holdsSlots(Member->getType());
        });
    const SlotList Slots = slotsOf(Holder);
    for (const FieldDecl *Other : Union->fields())
      if (Other != Holder && (IsGlobal || !hasNoData(Other->getType())) &&
          (Slots.size() > MaxSlots || slotsOf(Other) != Slots))
        return refuse(Union, Holder, Other, Use);
  }

  void refuse(const RecordDecl *Union, const FieldDecl *Holder,
              const FieldDecl *Other, SourceLocation Use) {
    // A library's union is not the user's to change; their use of it is.
    bool InLibrary = Unit.isSystem(Union->getLocation());
    SourceLocation Where = InLibrary ? Use : Union->getLocation();
    if (!Unit.isFirstReport(Where))
      return;
    Unit.error(Where, "%select{union|this type contains a union that}0 mixes a "
                      "reference with other members, so the collector cannot "
                      "tell when it holds one")
        << InLibrary;
    Unit.note(Holder->getLocation(), "%0 holds a reference") << Holder;
    Unit.note(Other->getLocation(), "%0 has something else in its place")
        << Other;
    if (!InLibrary)
      Unit.note(Use, "the union is used here");
    Unit.note({}, "use a struct with separate fields, or a tagged word "
                  "(sp_value), which holds a reference or an immediate");
  }

  Source &Unit;
  llvm::DenseSet<const RecordDecl *> Checked[2];
};

} // namespace seedpoint::source

#endif
