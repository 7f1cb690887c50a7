// What C++ types say of the memory that they own, and of the objects in it.
#ifndef SEEDPOINT_CLANG_CONTAINERS_H
#define SEEDPOINT_CLANG_CONTAINERS_H

#include "Source.h"

#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/SetVector.h"

namespace seedpoint::source {

/// The types that a class template was given, if T is an instance of one.
inline SmallVector<QualType> typeArgumentsOf(QualType T) {
  SmallVector<QualType> Types;
  const auto *Instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      innermost(T)->getAsRecordDecl());
  if (!Instance)
    return Types;
  for (const TemplateArgument &Argument : Instance->getTemplateArgs().asArray())
    for (const TemplateArgument &Part :
         Argument.getKind() == TemplateArgument::Pack ? Argument.pack_elements()
                                                      : ArrayRef(Argument))
      if (Part.getKind() == TemplateArgument::Type)
        Types.push_back(Part.getAsType());
  return Types;
}

/// Whether D has one of these names, somewhere inside that namespace.
inline bool isNamed(const NamedDecl *D, StringRef Namespace,
                    std::initializer_list<StringRef> Names) {
  if (!D || !isOneOf(nameOf(D), Names))
    return false;
  for (const DeclContext *Scope = D->getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (nameOf(dyn_cast<NamespaceDecl>(Scope)) == Namespace)
      return true;
  return false;
}

class ContainerCheck {
public:
  explicit ContainerCheck(Source &Unit) : Unit(Unit) {}

  /// A type with slots that a T keeps in memory from `new`, if there is one.
  /// Any library's container shows that by its allocator.
  QualType unscannedElement(QualType T) {
    return findInArguments(T, [&](QualType Owner) {
      SmallVector<QualType> Arguments = typeArgumentsOf(Owner);
      bool Owns = isNamed(classOf(Owner), "std",
                          {"allocator", "polymorphic_allocator", "unique_ptr",
                           "shared_ptr", "promise", "future", "shared_future"});
      return Owns && !Arguments.empty() && holdsSlots(Arguments.front())
                 ? Arguments.front()
                 : QualType();
    });
  }

  void checkDecl(const ValueDecl *D) {
    if (!findInArguments(D->getType(), keyedByAddress).isNull() &&
        Unit.isFirstReport(D->getLocation())) {
      Unit.error(
          D->getLocation(),
          "%0 is ordered or hashed by addresses, which change as objects "
          "move")
          << D;
      Unit.note({}, "make the key a seedpoint::Ptr, which goes by sp_hash");
    }
    const auto *Variable = dyn_cast<VarDecl>(D);
    if (!Variable || Variable->hasGlobalStorage() ||
        !typeArgumentsOf(D->getType()).empty())
      Lasting.push_back(D);
    if (Variable && Variable->hasLocalStorage() && isFunction(D->getType()))
      excuseCaptures(Variable->getInit());
  }

  void noteCall(const CallExpr *Call) {
    if (isNamed(Call->getDirectCallee(), "seedpoint", {"make"}))
      for (QualType Made : typeArgumentsOf(Call->getType()))
        addManaged(Made);
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (!Callee || Unit.isSystem(Callee->getLocation()))
      return;
    for (const Expr *Argument : Call->arguments())
      if (Argument->isLValue() && isFunction(Argument->getType()))
        excuseCaptures(Argument);
  }

  void noteAssignment(const CXXOperatorCallExpr *Call) {
    const Expr *To = Call->getArg(0)->IgnoreParenImpCasts();
    const auto *Member = dyn_cast<MemberExpr>(To);
    const auto *Name = dyn_cast<DeclRefExpr>(To);
    const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
    const auto *Arrow = Member ? dyn_cast<CXXOperatorCallExpr>(
                                     Member->getBase()->IgnoreParenImpCasts())
                               : nullptr;
    if (Arrow ? isNamed(classOf(Arrow->getArg(0)->getType()), "seedpoint",
                        {"Ptr"})
              : Variable && Variable->hasLocalStorage() &&
                    isFunction(Variable->getType()))
      excuseCaptures(Call->getArg(1));
  }

  /// The library keeps a copy of `Argument` on its own heap.
  void noteCopy(const Expr *Argument) {
    if (const CXXRecordDecl *Closure =
            Argument->getType()->getAsCXXRecordDecl();
        Closure && Closure->isLambda())
      Copied.push_back(Argument);
  }

  /// A plain pointer to an object that make<T> gives is good only in a local.
  void finish() {
    for (const ValueDecl *D : Lasting) {
      const auto *Field = dyn_cast<FieldDecl>(D);
      bool Lasts = Field ? Managed.contains(Field->getParent())
                         : cast<VarDecl>(D)->hasGlobalStorage();
      QualType Target = Lasts ? managedTarget(D->getType()) : QualType();
      if (Target.isNull())
        Target = findInArguments(D->getType(), [&](QualType Owner) {
          return isNamed(classOf(Owner), "std", {"allocator"}) ||
                         isNamed(classOf(Owner), "seedpoint", {"Allocator"})
                     ? managedTarget(typeArgumentsOf(Owner).front())
                     : QualType();
        });
      if (Target.isNull() || !Unit.isFirstReport(D->getLocation()))
        continue;
      Unit.error(D->getLocation(),
                 "%0 keeps a plain pointer or reference to %1, and the "
                 "collector may move or free such an object")
          << D << Target;
      Unit.note({}, "keep a seedpoint::Ptr, which also takes 'this'");
    }
    for (const Expr *Closure : Copied)
      if (!Excused.contains(Closure))
        checkCaptures(Closure->getType()->getAsCXXRecordDecl());
  }

private:
  static const RecordDecl *classOf(QualType T) {
    return innermost(T)->getAsRecordDecl();
  }

  static bool isFunction(QualType T) {
    return isNamed(classOf(T), "std", {"function", "move_only_function"});
  }

  /// A capture anchors its object, but does not keep it alive. The frame does
  /// that for a local or a temporary, and an object can have a Ptr beside it.
  void excuseCaptures(const Expr *Value) {
    forEachStmt(Value, [&](const Stmt *S) { Excused.insert(S); });
  }

  /// An object with a destructor stays in place, and may well own the closure.
  void checkCaptures(const CXXRecordDecl *Closure) {
    for (const FieldDecl *Capture : Closure->fields())
      if (QualType Target = managedTarget(Capture->getType());
          !Target.isNull() && !Target.isDestructedType() &&
          Unit.isFirstReport(Closure->getLocation())) {
        Unit.error(Closure->getLocation(),
                   "this lambda keeps a plain pointer or reference to %0, and "
                   "the collector may free such an object")
            << Target;
        Unit.note({}, "capture a seedpoint::Handle");
      }
  }

  /// The first answer for T or, however deep, one of its template arguments. A
  /// Ptr or a Handle owns nothing of what it refers to.
  template <class Function>
  static QualType findInArguments(QualType T, Function Ask) {
    llvm::SmallSetVector<const Type *, 8> Types;
    Types.insert(innermost(T).getTypePtr());
    for (size_t I = 0; I < Types.size(); ++I) {
      QualType Next(Types[I], 0);
      if (QualType Answer = Ask(Next); !Answer.isNull())
        return Answer;
      if (!isNamed(classOf(Next), "seedpoint", {"Ptr", "Handle", "Pin"}) &&
          !nameOf(classOf(Next)).contains_insensitive("iterator"))
        for (QualType Argument : typeArgumentsOf(Next))
          Types.insert(innermost(Argument).getTypePtr());
    }
    return {};
  }

  /// A map's pair may never have been instantiated.
  bool holdsSlots(QualType T) {
    if (recordOf(T) || !isNamed(classOf(T), "std", {"pair"}))
      return Unit.holdsSlots(T);
    return llvm::any_of(typeArgumentsOf(T),
                        [&](QualType Part) { return holdsSlots(Part); });
  }

  static QualType keyedByAddress(QualType Container) {
    SmallVector<QualType> Arguments = typeArgumentsOf(Container);
    bool ByAddress = llvm::any_of(Arguments, [](QualType Order) {
      return isNamed(classOf(Order), "std", {"less", "greater", "hash"});
    });
    // A tagged word may well be an immediate.
    return ByAddress && slotSpace(Arguments.front()) == SP_REF_ADDRESS_SPACE
               ? Container
               : QualType();
  }

  void addManaged(QualType T) {
    const auto *Class = dyn_cast_or_null<CXXRecordDecl>(recordOf(T));
    if (!Class || Unit.isSystem(Class->getLocation()) ||
        !Managed.insert(Class).second)
      return;
    for (const CXXBaseSpecifier &Base : Class->bases())
      addManaged(Base.getType());
  }

  /// The managed class that a T, or its half of a pair, plainly points at.
  QualType managedTarget(QualType T) const {
    if (isNamed(classOf(T), "std", {"pair"}))
      for (QualType Part : typeArgumentsOf(T))
        if (QualType Target = managedTarget(Part); !Target.isNull())
          return Target;
    QualType Target = innermost(T)->getPointeeType();
    return !Target.isNull() && !managedSpace(Target) &&
                   Managed.contains(recordOf(Target))
               ? Target
               : QualType();
  }

  Source &Unit;
  /// The classes that make<T> is called for, and their bases.
  llvm::DenseSet<const RecordDecl *> Managed;
  /// Fields, globals and containers.
  std::vector<const ValueDecl *> Lasting;
  std::vector<const Expr *> Copied;
  llvm::DenseSet<const Stmt *> Excused;
};

} // namespace seedpoint::source

#endif
