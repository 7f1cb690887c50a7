// Reads SP_LIVE_MEMBER, which says what tag selects each member of a union.
//
// It expands to an annotation whose arguments are the tag's name, and then each
// member's name followed by the tags that select it.
#ifndef SEEDPOINT_CLANG_LIVEMEMBERS_H
#define SEEDPOINT_CLANG_LIVEMEMBERS_H

#include "Source.h"

#include "support/UnionNotes.h"

#include "clang/AST/RecordLayout.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"

namespace seedpoint::source {

/// While the tag of a record equals Tag, Member is live.
struct LiveMember {
  uint64_t TagOffset, TagBits; ///< In bits.
  uint64_t Tag;
  uint64_t Offset; ///< Of the union, in bytes.
  const FieldDecl *Member;
};

class LiveMemberReader {
public:
  LiveMemberReader(Source &Unit, const AnnotateAttr *Note)
      : Unit(Unit), Context(Unit.Context), Note(Note) {}

  /// Looks for the tag in Record, and says whether it is there.
  bool findTag(const RecordDecl *Record) {
    Tag = nullptr;
    TagOffset = 0;
    for (StringRef Name : llvm::split(tagName(), '.')) {
      Tag = Record ? findField(Record, Name.trim(), TagOffset) : nullptr;
      if (!Tag)
        return false;
      Record = Tag->getType()->getAsRecordDecl();
    }
    return true;
  }

  void reportMissingTag() {
    if (isFirstReport())
      Unit.error(Note->getLocation(),
                 "the tag '%0' is a field of neither this union nor the struct "
                 "that has it")
          << tagName();
  }

  void reportMisplaced() {
    if (isFirstReport())
      Unit.error(Note->getLocation(),
                 "SP_LIVE_MEMBER must follow a union, or a field that is one");
  }

  /// Call once the tag is found. The union is Offset bytes into that record.
  void read(const RecordDecl *Union, uint64_t Offset,
            SmallVectorImpl<LiveMember> &Cases) {
    if (!checkTag())
      return;
    llvm::SmallPtrSet<const FieldDecl *, 8> Selected;
    const FieldDecl *Member = nullptr;
    for (const Expr *Argument : llvm::drop_begin(Note->args())) {
      if (StringRef Name = textOf(Argument); !Name.empty()) {
        if (!(Member = findMember(Union, Name)))
          return reportUnknownMember(Name);
        continue;
      }
      auto Value = Argument->getIntegerConstantExpr(Context);
      if (!Value || !Member || !fitsTag(*Value))
        return reportBadValue(Argument);
      Selected.insert(Member);
      Cases.push_back({TagOffset, tagBits(),
                       Value->extOrTrunc(tagBits()).getZExtValue(), Offset,
                       Member});
    }
    for (const FieldDecl *Other : Union->fields())
      if (Unit.holdsSlots(Other->getType()) && !Selected.contains(Other))
        return reportUnselected(Other);
  }

private:
  static StringRef textOf(const Expr *Argument) {
    const auto *Text = dyn_cast<StringLiteral>(Argument->IgnoreParenCasts());
    return Text ? Text->getString() : "";
  }
  StringRef tagName() const {
    return Note->args_size() ? textOf(*Note->args_begin()) : "";
  }

  /// Looks through anonymous members and bases, and adds to Offset, in bits.
  const FieldDecl *findField(const RecordDecl *Record, StringRef Name,
                             uint64_t &Offset) const {
    const ASTRecordLayout &Layout = Context.getASTRecordLayout(Record);
    for (const FieldDecl *Field : Record->fields()) {
      const FieldDecl *Found = nameOf(Field) == Name ? Field : nullptr;
      if (Field->isAnonymousStructOrUnion())
        Found = findField(recordOf(Field->getType()), Name, Offset);
      if (Found) {
        Offset += Layout.getFieldOffset(Field->getFieldIndex());
        return Found;
      }
    }
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
      for (const CXXBaseSpecifier &Base : Class->bases()) {
        const CXXRecordDecl *Part = Base.getType()->getAsCXXRecordDecl();
        if (const FieldDecl *Found =
                Base.isVirtual() ? nullptr : findField(Part, Name, Offset)) {
          Offset += Context.toBits(Layout.getBaseClassOffset(Part));
          return Found;
        }
      }
    return nullptr;
  }

  /// An anonymous member goes by the name of any of its fields.
  const FieldDecl *findMember(const RecordDecl *Union, StringRef Name) const {
    uint64_t Ignored = 0;
    for (const FieldDecl *Member : Union->fields())
      if (nameOf(Member) == Name ||
          (Member->isAnonymousStructOrUnion() &&
           findField(recordOf(Member->getType()), Name, Ignored)))
        return Member;
    return nullptr;
  }

  uint64_t tagBits() const {
    return Tag->isBitField() ? Tag->getBitWidth()
                                   ->EvaluateKnownConstInt(Context)
                                   .getZExtValue()
                             : Context.getTypeSize(Tag->getType());
  }

  bool fitsTag(const llvm::APSInt &Value) const {
    unsigned Bits = std::min<uint64_t>(tagBits(), MostTagBits);
    return Value.isNegative() ? Value.getSignificantBits() <= Bits
                              : Value.getActiveBits() <= Bits;
  }

  bool checkTag() {
    if (Tag->getType()->isIntegralOrEnumerationType() &&
        TagOffset % 64 + tagBits() <= 64)
      return true;
    if (isFirstReport())
      Unit.error(Note->getLocation(),
                 "the tag %0 must be an integer, an enum or a bit-field that "
                 "lies within one aligned 8-byte word")
          << Tag;
    return false;
  }

  bool isFirstReport() { return Unit.isFirstReport(Note->getLocation()); }

  void reportUnknownMember(StringRef Name) {
    if (isFirstReport())
      Unit.error(Note->getLocation(), "this union has no member '%0'") << Name;
  }

  void reportBadValue(const Expr *Argument) {
    if (isFirstReport())
      Unit.error(Argument->getExprLoc(),
                 "each case must be SP_WHEN(member, tags...), with integer "
                 "tags that fit in %0 and in 32 bits")
          << Tag;
  }

  void reportUnselected(const FieldDecl *Member) {
    if (!isFirstReport())
      return;
    Unit.error(Note->getLocation(),
               "a member of this union holds a reference, but no tag selects "
               "it; add an SP_WHEN for it");
    Unit.note(Member->getLocation(), "the member is here");
  }

  Source &Unit;
  ASTContext &Context;
  const AnnotateAttr *Note;
  const FieldDecl *Tag = nullptr;
  uint64_t TagOffset = 0;
};

inline const AnnotateAttr *liveMemberNote(const Decl *D) {
  for (const auto *Note : D->specific_attrs<AnnotateAttr>())
    if (Note->getAnnotation() == StringRef(LiveMemberNote))
      return Note;
  return nullptr;
}

/// The cases whose tag is in Record. Mistakes in them are errors.
inline SmallVector<LiveMember> findLiveMembers(Source &Unit,
                                               const RecordDecl *Record) {
  SmallVector<LiveMember> Cases;
  if (const AnnotateAttr *Note = liveMemberNote(Record)) {
    LiveMemberReader Reader(Unit, Note);
    if (!Record->isUnion())
      Reader.reportMisplaced();
    else if (Reader.findTag(Record))
      Reader.read(Record, 0, Cases);
  }
  for (const FieldDecl *Field : Record->fields()) {
    const RecordDecl *Union = Field->getType()->getAsRecordDecl();
    Union = Union && Union->isUnion() ? Union->getDefinition() : nullptr;
    const AnnotateAttr *Note = liveMemberNote(Field);
    // A union with a tag of its own has been read already.
    if (!Note && Union && (Note = liveMemberNote(Union)) &&
        LiveMemberReader(Unit, Note).findTag(Union))
      continue;
    if (!Note)
      continue;
    LiveMemberReader Reader(Unit, Note);
    uint64_t Offset = Unit.Context.getFieldOffset(Field) / 8;
    if (!Union)
      Reader.reportMisplaced();
    else if (Reader.findTag(Record))
      Reader.read(Union, Offset, Cases);
    else
      Reader.reportMissingTag();
  }
  return Cases;
}

} // namespace seedpoint::source

#endif
