// Tells the passes what IR does not show of a union.
//
// IR has one member's type for a union, and the shape of its initialiser for a
// global. So this adds annotations that name the true types, each by the
// address of a variable that is only declared. early/UnionTypes.cpp reads them
// and takes them out again; support/UnionNotes.h lists them.
#ifndef SEEDPOINT_CLANG_UNIONS_H
#define SEEDPOINT_CLANG_UNIONS_H

#include "Containers.h"
#include "LiveMembers.h"
#include "Source.h"

#include "support/UnionNotes.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/TypeOrdering.h"

namespace seedpoint::source {

class UnionDescriber {
public:
  explicit UnionDescriber(ASTContext &Context)
      : Context(Context), Unit(Context) {}

  /// Annotates the globals in a declaration, before their code is generated.
  void describeGlobals(Decl *D) {
    if (!D || D->isInvalidDecl() || D->isTemplated())
      return;
    if (auto *Friend = dyn_cast<FriendDecl>(D))
      describeGlobals(Friend->getFriendDecl());
    else if (auto *Variable = dyn_cast<VarDecl>(D))
      describeGlobal(Variable);
    else if (auto *Scope = dyn_cast<DeclContext>(D))
      for (Decl *Inner : Scope->decls())
        describeGlobals(Inner);
  }

  /// Hands the code generator one variable that describes all the unions. It
  /// also names the place, if any, that counts on another file's roots.
  void describeTypes(ASTConsumer &Generator, SourceLocation Doubtful) {
    VarDecl *Holder = declare(Context.CharTy, "seedpoint.unions", SC_Static);
    llvm::DenseSet<const RecordDecl *> Seen;
    // Looking at a type may load or make more.
    for (size_t I = 0; I < Context.getTypes().size(); ++I) {
      QualType T(Context.getTypes()[I], 0);
      const RecordDecl *Record = isa<RecordType>(T) ? recordOf(T) : nullptr;
      if (!Record || !Seen.insert(Record).second)
        continue;
      describeStorage(Holder, Record);
      if (!Unit.holdsSlots(T))
        continue;
      if (Record->isUnion())
        describeUnion(Holder, T, Record);
      for (const LiveMember &Case : findLiveMembers(Unit, Record))
        annotate(Holder, CaseNote,
                 {typeMarker(T), number(Case.TagOffset), number(Case.TagBits),
                  number(Case.Tag), number(Case.Offset),
                  typeMarker(Case.Member->getType())});
    }
    if (Doubtful.isValid())
      annotate(Holder, RootsNote, {place(Doubtful)});
    if (!Holder->hasAttrs() ||
        Context.getDiagnostics().hasUncompilableErrorOccurred())
      return;
    Holder->addAttr(UsedAttr::CreateImplicit(Context));
    Holder->addAttr(NoDebugAttr::CreateImplicit(Context));
    Generator.CompleteTentativeDefinition(Holder);
  }

private:
  bool holdsUnion(QualType T) {
    const RecordDecl *Record = recordOf(T);
    return Record && Unit.holdsSlots(T) &&
           (Record->isUnion() ||
            llvm::any_of(partsOf(Record),
                         [&](QualType Part) { return holdsUnion(Part); }));
  }

  void describeGlobal(VarDecl *Variable) {
    QualType T = Variable->getType();
    // With no initialiser that has a value, IR shows the true type.
    if (Variable->hasGlobalStorage() && Variable->hasInit() && holdsUnion(T) &&
        Described.insert(Variable).second)
      annotate(Variable, GlobalNote, {typeMarker(T)});
  }

  static bool hasNoData(QualType T) {
    const RecordDecl *Record = recordOf(T);
    return Record && llvm::all_of(partsOf(Record), hasNoData);
  }

  /// A member with no data, as std::optional has, disagrees with no other.
  void describeUnion(VarDecl *Holder, QualType T, const RecordDecl *Union) {
    SmallVector<Expr *> Types = {typeMarker(T)};
    for (QualType Member : partsOf(Union))
      if (!hasNoData(Member))
        Types.push_back(typeMarker(Member));
    annotate(Holder, UnionNote, Types);
  }

  /// A library's template may keep its argument in std::aligned_storage, as
  /// Boost.Coroutine2 does. That is then a union of bytes and of the argument.
  void describeStorage(VarDecl *Holder, const RecordDecl *Record) {
    for (const FieldDecl *Field : Record->fields()) {
      QualType Storage = Field->getType();
      const RecordDecl *Bytes = Storage->getAsRecordDecl();
      if (!Bytes || Record->isDependentContext() || Record->isInvalidDecl() ||
          !isNamed(dyn_cast<NamedDecl>(Bytes->getDeclContext()), "std",
                   {"aligned_storage"}))
        continue;
      for (const DeclContext *Scope = Record; Scope; Scope = Scope->getParent())
        if (auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(Scope))
          for (const TemplateArgument &Argument :
               Instance->getTemplateArgs().asArray())
            if (Argument.getKind() == TemplateArgument::Type)
              describeStored(Holder, Storage, Argument.getAsType());
    }
  }

  void describeStored(VarDecl *Holder, QualType Storage, QualType Stored) {
    if (Stored->isObjectType() && !Stored->isIncompleteType() &&
        Unit.holdsSlots(Stored) &&
        Context.getTypeSize(Stored) == Context.getTypeSize(Storage))
      annotate(
          Holder, UnionNote,
          {typeMarker(Storage),
           typeMarker(Storage->getAsRecordDecl()->field_begin()->getType()),
           typeMarker(Stored)});
  }

  VarDecl *declare(QualType T, const Twine &Name, StorageClass Storage) {
    auto *Variable =
        VarDecl::Create(Context, Context.getTranslationUnitDecl(), {}, {},
                        &Context.Idents.get(Name.str()), T, nullptr, Storage);
    Variable->setImplicit();
    return Variable;
  }

  /// The address of a variable of type T.
  Expr *typeMarker(QualType T) {
    T = T.getCanonicalType().getUnqualifiedType();
    Expr *&Marker = Markers[T];
    if (Marker)
      return Marker;
    // A precompiled header brings markers that were numbered apart from ours.
    VarDecl *Variable = declare(
        T, "seedpoint.marker." + Twine(Markers.size()) + "." + T.getAsString(),
        SC_Extern);
    auto *Name = DeclRefExpr::Create(Context, {}, {}, Variable, false,
                                     SourceLocation(), T, VK_LValue);
    auto *Address = UnaryOperator::Create(Context, Name, UO_AddrOf,
                                          Context.getPointerType(T), VK_PRValue,
                                          OK_Ordinary, {}, false, {});
    return Marker = ConstantExpr::Create(
               Context, Address,
               APValue(Variable, CharUnits::Zero(), APValue::NoLValuePath()));
  }

  Expr *place(SourceLocation Where) {
    PresumedLoc At = Context.getSourceManager().getPresumedLoc(Where);
    std::string Text = (At.getFilename() + (":" + Twine(At.getLine()))).str();
    Expr *Literal = StringLiteral::Create(
        Context, Text, StringLiteralKind::Ordinary, false,
        Context.getStringLiteralArrayType(Context.CharTy, Text.size()), Where);
    return ConstantExpr::Create(
        Context,
        ImplicitCastExpr::Create(
            Context, Context.getArrayDecayedType(Literal->getType()),
            CK_ArrayToPointerDecay, Literal, nullptr, VK_PRValue, {}),
        APValue(Literal, CharUnits::Zero(), APValue::NoLValuePath()));
  }

  Expr *number(uint64_t Value) {
    llvm::APSInt Bits = llvm::APSInt::getUnsigned(Value);
    return ConstantExpr::Create(
        Context,
        IntegerLiteral::Create(Context, Bits, Context.UnsignedLongLongTy, {}),
        APValue(Bits));
  }

  void annotate(Decl *D, StringRef Note, SmallVector<Expr *> Arguments) {
    D->addAttr(AnnotateAttr::CreateImplicit(Context, Note, Arguments.data(),
                                            Arguments.size()));
  }

  ASTContext &Context;
  Source Unit;
  llvm::DenseMap<QualType, Expr *> Markers;
  llvm::DenseSet<const VarDecl *> Described;
};

} // namespace seedpoint::source

#endif
