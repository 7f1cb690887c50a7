// Refuses references passed through `...` to a function that may collect. They
// wait in the register save area or on the stack, where no map describes them.
#ifndef SEEDPOINT_CLANG_VARIADICS_H
#define SEEDPOINT_CLANG_VARIADICS_H

#include "Source.h"

#include "clang/AST/StmtCXX.h"
#include "clang/Basic/Builtins.h"

namespace seedpoint::source {

class VariadicCheck {
public:
  explicit VariadicCheck(Source &Unit) : Unit(Unit) {}

  /// Call is a call or a construction.
  template <class CallType>
  void checkCall(const CallType *Call, const FunctionProtoType *Prototype,
                 const FunctionDecl *Callee, unsigned ImplicitArguments = 0) {
    if (!Prototype || !Prototype->isVariadic())
      return;
    for (unsigned I = Prototype->getNumParams() + ImplicitArguments;
         I < Call->getNumArgs(); ++I) {
      const Expr *Argument = Call->getArg(I);
      if (Unit.holdsSlots(Argument->getType()) && !isNull(Argument) &&
          !(Callee && isHarmless(Callee)))
        return refuseCall(Argument, Callee);
    }
  }

  /// The caller may be native, or in another file.
  void noteRead(const VAArgExpr *Read, const FunctionDecl *Function) {
    if (Function && Unit.holdsSlots(Read->getType()) && !isHarmless(Function))
      Reads.emplace_back(Read, Function);
  }

  void finish() {
    for (auto [Read, Function] : Reads)
      if (!Refused.contains(Function) &&
          Unit.isFirstReport(Read->getExprLoc())) {
        Unit.error(Read->getExprLoc(),
                   "reference is read from '...' in %0, which may collect "
                   "first and leave it stale")
            << Function;
        explain();
      }
  }

private:
  struct Body {
    bool Loops = false, Calls = false;
    bool PassesListOn = false;
    const VAArgExpr *PointerRead = nullptr;
  };

  bool isNull(const Expr *E) const {
    return E->IgnoreParenCasts()->isNullPointerConstant(
        Unit.Context, Expr::NPC_ValueDependentIsNotNull);
  }

  /// Printing an address does not use it.
  bool onlyPrints(const FunctionDecl *Function) const {
    StringRef Name = nameOf(Function);
    return Function->hasAttr<FormatAttr>() ||
           (Unit.isSystem(Function->getFirstDecl()->getLocation()) &&
            (Name.ends_with("printf") || Name.ends_with("printf_chk") ||
             isOneOf(Name, {"syslog", "warn", "warnx", "err", "errx"})));
  }

  /// Type-generic builtins are declared with `...`, and are not calls.
  bool isIntrinsic(const FunctionDecl *Function) const {
    unsigned ID = Function->getBuiltinID();
    return ID && !Unit.Context.BuiltinInfo.isPredefinedLibFunction(ID);
  }

  bool isList(const Expr *E) const {
    ASTContext &Context = Unit.Context;
    QualType T = E->getType();
    if (T->isPointerType())
      T = T->getPointeeType();
    return innermost(T) == innermost(Context.getBuiltinVaListType());
  }

  const Body &study(const FunctionDecl *Definition) {
    auto [Entry, IsNew] = Bodies.try_emplace(Definition);
    Body &Facts = Entry->second;
    if (!IsNew)
      return Facts;
    forEachStmt(Definition->getBody(), [&](const Stmt *S) {
      Facts.Loops |= isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, GotoStmt,
                         IndirectGotoStmt>(S);
      if (const auto *Read = dyn_cast<VAArgExpr>(S);
          Read && !Facts.PointerRead && Unit.holdsSlots(Read->getType()))
        Facts.PointerRead = Read;
      if (const auto *Construct = dyn_cast<CXXConstructExpr>(S))
        studyCall(Construct, Construct->getConstructor(), Facts);
      else if (const auto *Call = dyn_cast<CallExpr>(S))
        studyCall(Call, Call->getDirectCallee(), Facts);
      Facts.Calls |= isa<CXXNewExpr, CXXDeleteExpr>(S);
    });
    return Facts;
  }

  template <class CallType>
  void studyCall(const CallType *Call, const FunctionDecl *Callee,
                 Body &Facts) {
    if (Callee && (isIntrinsic(Callee) || Callee->isTrivial()))
      return;
    Facts.Calls = true;
    if (!Callee || !onlyPrints(Callee))
      Facts.PassesListOn |= llvm::any_of(
          Call->arguments(), [&](const Expr *E) { return isList(E); });
  }

  /// Whether the function cannot collect, or never takes a reference back out.
  bool isHarmless(const FunctionDecl *Function) {
    const FunctionDecl *Definition = Function->getDefinition();
    if (isIntrinsic(Function))
      return true;
    if (!Definition || !Definition->getBody())
      return onlyPrints(Function);
    const Body &Facts = study(Definition);
    if (!Facts.Calls && (!Facts.Loops || isNative(Definition)))
      return true;
    return !Facts.PointerRead && (!Facts.PassesListOn || onlyPrints(Function));
  }

  void refuseCall(const Expr *Argument, const FunctionDecl *Callee) {
    if (!Unit.isFirstReport(Argument->getExprLoc()))
      return;
    Unit.error(Argument->getExprLoc(),
               "reference is passed through '...' to %0, which may collect; "
               "variadic arguments are not roots")
        << (Callee ? "'" + Callee->getNameAsString() + "'"
                   : "an unknown function")
        << Argument->getSourceRange();
    const FunctionDecl *Definition = Callee ? Callee->getDefinition() : nullptr;
    if (Definition && Definition->getBody()) {
      Refused.insert(Definition);
      if (const VAArgExpr *Read = study(Definition).PointerRead)
        Unit.note(Read->getExprLoc(), "it may be stale when it is read here");
    }
    explain();
  }

  void explain() {
    Unit.note({}, "pass it as a named parameter, in an array of references or "
                  "of tagged words (sp_value), or as a handle (sp_handle_new)");
  }

  Source &Unit;
  llvm::DenseMap<const FunctionDecl *, Body> Bodies;
  llvm::DenseSet<const FunctionDecl *> Refused;
  std::vector<std::pair<const VAArgExpr *, const FunctionDecl *>> Reads;
};

} // namespace seedpoint::source

#endif
