// Refuses the spellings and conversions in which clang silently loses SP_GC.
#ifndef SEEDPOINT_CLANG_QUALIFIERS_H
#define SEEDPOINT_CLANG_QUALIFIERS_H

#include "Source.h"

#include "clang/Lex/Token.h"

namespace seedpoint::source {

/// An attribute just after `struct`, or after a struct's closing brace, belongs
/// to the struct's declaration, where clang ignores an address space and leaves
/// no trace of it in the AST. So this watches the tokens.
class QualifierWatcher {
public:
  void see(const Token &Next) {
    if (Depth == 0 && Next.is(tok::kw___attribute)) {
      Attribute = Next.getLocation();
      InAttribute = true;
    } else if (!InAttribute) {
      Before = Next.getKind();
      BeforeLocation = Next.getLocation();
    } else if (Next.is(tok::l_paren)) {
      ++Depth;
    } else if (Depth == 0 || Next.is(tok::r_paren)) {
      Depth -= Depth > 0;
      InAttribute = Depth > 0;
    } else if (Next.is(tok::identifier) &&
               Next.getIdentifierInfo()->getName().trim('_') ==
                   "address_space") {
      if (Before == tok::r_brace)
        AfterBrace[BeforeLocation] = Attribute;
      else if (llvm::is_contained(
                   {tok::kw_struct, tok::kw_union, tok::kw_class, tok::kw_enum},
                   Before))
        AfterKeyword.push_back(Attribute);
    }
  }

  /// From a closing brace to the attribute that follows it.
  llvm::DenseMap<SourceLocation, SourceLocation> AfterBrace;
  std::vector<SourceLocation> AfterKeyword;

private:
  tok::TokenKind Before = tok::unknown;
  SourceLocation BeforeLocation, Attribute;
  bool InAttribute = false;
  unsigned Depth = 0;
};

class QualifierCheck {
public:
  QualifierCheck(Source &Unit, const QualifierWatcher &Tokens)
      : Unit(Unit), Tokens(Tokens) {
    for (SourceLocation Attribute : Tokens.AfterKeyword)
      refuseIgnored(Attribute, /*AfterBrace=*/false);
  }

  void checkTag(const TagDecl *Tag) {
    SourceLocation Brace = Tag->getBraceRange().getEnd();
    if (Brace.isValid() && Tokens.AfterBrace.contains(Brace))
      refuseIgnored(Tokens.AfterBrace.lookup(Brace), /*AfterBrace=*/true);
  }

  /// `char *SP_GC` is a sensible element of a managed array. The same spelling
  /// for a struct is a reference that was meant, and not got.
  void checkDeclaredType(const NamedDecl *D, QualType T) {
    if (!managedSpace(T) || !T->isPointerType() || slotSpace(T) ||
        !(T->getPointeeType()->isRecordType() || T->isVoidPointerType()) ||
        isa<SubstTemplateTypeParmType>(T.getTypePtr()) ||
        !Unit.isFirstReport(D->getLocation()))
      return;
    Unit.error(D->getLocation(), "SP_GC qualifies the pointer, not what it "
                                 "points at, so %0 is a raw pointer")
        << D;
    Unit.note({}, "write it before the '*', as in 'struct Node SP_GC *'; a "
                  "typedef of a pointer cannot be given it afterwards");
  }

  /// clang itself rejects this, unless -Wno-int-conversion silences it.
  void checkConversion(const ImplicitCastExpr *Cast) {
    if (Cast->getCastKind() != CK_PointerToIntegral ||
        Cast->isPartOfExplicitCast() ||
        !slotSpace(Cast->getSubExpr()->getType()) ||
        !Unit.isFirstReport(Cast->getExprLoc()))
      return;
    Unit.error(Cast->getExprLoc(),
               "implicit conversion to %0 drops SP_GC, and hides a reference "
               "from the collector")
        << Cast->getType() << Cast->getSourceRange();
    Unit.note({}, "keep the managed type, or cast if only the bits are wanted");
  }

private:
  void refuseIgnored(SourceLocation Attribute, bool AfterBrace) {
    if (Unit.isSystem(Attribute) || !Unit.isFirstReport(Attribute))
      return;
    Unit.error(Attribute,
               "SP_GC is silently dropped %select{before a struct's name|after "
               "a struct's closing brace}0, so this type is not managed")
        << AfterBrace;
    Unit.note({}, "write it after the name, apart from the definition: "
                  "'typedef struct Node SP_GC *Ref; struct Node { ... };'");
  }

  Source &Unit;
  const QualifierWatcher &Tokens;
};

} // namespace seedpoint::source

#endif
