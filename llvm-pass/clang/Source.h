// What the checks share: questions about types and functions, and reporting.
// The checks are headers of one translation unit, because clang's own headers
// take far longer to compile than they do.
#ifndef SEEDPOINT_CLANG_SOURCE_H
#define SEEDPOINT_CLANG_SOURCE_H

#include <seedpoint/abi.h>

#include "support/EntryPoints.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

namespace seedpoint::source {

using namespace clang;

/// SP_REF_ADDRESS_SPACE or SP_VALUE_ADDRESS_SPACE if T has it, or else 0.
inline unsigned managedSpace(QualType T) {
  if (!isTargetAddressSpace(T.getAddressSpace()))
    return 0;
  unsigned Space = toTargetAddressSpace(T.getAddressSpace());
  return Space == SP_REF_ADDRESS_SPACE || Space == SP_VALUE_ADDRESS_SPACE
             ? Space
             : 0;
}

/// The same for what T points at: not 0 when a T is a slot.
inline unsigned slotSpace(QualType T) {
  return T->isPointerType() || T->isReferenceType()
             ? managedSpace(T->getPointeeType())
             : 0;
}

/// T without arrays, _Atomic and sugar.
inline QualType innermost(QualType T) {
  for (;;) {
    T = QualType(T->getBaseElementTypeUnsafe(), 0).getCanonicalType();
    const auto *Atomic = T->getAs<AtomicType>();
    if (!Atomic)
      return T;
    T = Atomic->getValueType();
  }
}

/// The complete, instantiated record that T or its elements are, if any.
inline const RecordDecl *recordOf(QualType T) {
  const RecordDecl *Record = innermost(T)->getAsRecordDecl();
  Record = Record ? Record->getDefinition() : nullptr;
  return Record && !Record->isInvalidDecl() && !Record->isDependentType()
             ? Record
             : nullptr;
}

/// The types of a record's bases and fields.
inline SmallVector<QualType> partsOf(const RecordDecl *Record) {
  SmallVector<QualType> Parts;
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
    for (const CXXBaseSpecifier &Base : Class->bases())
      Parts.push_back(Base.getType());
  for (const FieldDecl *Field : Record->fields())
    Parts.push_back(Field->getType());
  return Parts;
}

inline StringRef nameOf(const NamedDecl *D) {
  return D && D->getIdentifier() ? D->getName() : "";
}

inline bool isOneOf(StringRef Name, std::initializer_list<StringRef> Names) {
  return llvm::is_contained(Names, Name);
}

inline bool isNative(const FunctionDecl *Function) {
  for (const auto *Note :
       Function->getMostRecentDecl()->specific_attrs<AnnotateAttr>())
    if (Note->getAnnotation() == "seedpoint-native")
      return true;
  return false;
}

/// Visits what Root evaluates, parents first and in source order. A lambda's
/// body is a function of its own, and is left out.
template <class Function> void forEachStmt(const Stmt *Root, Function Visit) {
  SmallVector<const Stmt *, 64> Pending = {Root};
  while (!Pending.empty()) {
    const Stmt *S = Pending.pop_back_val();
    if (!S || isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(S))
      continue;
    Visit(S);
    size_t First = Pending.size();
    if (const auto *Lambda = dyn_cast<LambdaExpr>(S))
      Pending.append(Lambda->capture_init_begin(), Lambda->capture_init_end());
    else if (const auto *Generic = dyn_cast<GenericSelectionExpr>(S))
      Pending.push_back(Generic->getResultExpr());
    else
      for (const Stmt *Child : S->children())
        Pending.push_back(Child);
    std::reverse(Pending.begin() + First, Pending.end());
  }
}

/// One translation unit.
class Source {
public:
  explicit Source(ASTContext &Context) : Context(Context) {}

  /// Whether an object of this type has a reference or an sp_value in it.
  bool holdsSlots(QualType T) {
    const RecordDecl *Record = recordOf(T);
    if (!Record)
      return slotSpace(innermost(T)) != 0;
    if (auto Known = Records.find(Record); Known != Records.end())
      return Known->second;
    bool Holds = llvm::any_of(partsOf(Record),
                              [&](QualType Part) { return holdsSlots(Part); });
    return Records[Record] = Holds;
  }

  bool isSystem(SourceLocation Where) const {
    const SourceManager &Files = Context.getSourceManager();
    return Where.isInvalid() ||
           Files.isInSystemHeader(Files.getExpansionLoc(Where));
  }

  /// False if this place has been reported, perhaps for another instantiation.
  bool isFirstReport(SourceLocation Where) {
    return Reported.insert(Where).second;
  }

  template <unsigned N>
  DiagnosticBuilder error(SourceLocation Where, const char (&Format)[N]) {
    return report(DiagnosticsEngine::Error, Where, Format);
  }
  template <unsigned N>
  DiagnosticBuilder note(SourceLocation Where, const char (&Format)[N]) {
    return report(DiagnosticsEngine::Note, Where, Format);
  }

  ASTContext &Context;

private:
  template <unsigned N>
  DiagnosticBuilder report(DiagnosticsEngine::Level Level, SourceLocation Where,
                           const char (&Format)[N]) {
    DiagnosticsEngine &Engine = Context.getDiagnostics();
    return Engine.Report(Where, Engine.getCustomDiagID(Level, Format));
  }

  llvm::DenseMap<const RecordDecl *, bool> Records;
  llvm::DenseSet<SourceLocation> Reported;
};

} // namespace seedpoint::source

#endif
