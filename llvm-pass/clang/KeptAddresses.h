// An address that is passed to a call is good until the call ends. This refuses
// one that goes to a function of the file that keeps it for longer, as the
// `push` of a container of `void *` does.
#ifndef SEEDPOINT_CLANG_KEPTADDRESSES_H
#define SEEDPOINT_CLANG_KEPTADDRESSES_H

#include "Pointers.h"
#include "Source.h"

namespace seedpoint::source {

class KeptAddressCheck {
public:
  explicit KeptAddressCheck(Source &Unit) : Unit(Unit) {}

  void checkStmt(const Stmt *S) {
    if (const auto *Cast = dyn_cast<ExplicitCastExpr>(S))
      CastsBack |= isCastBack(Cast);
    const auto *Call = dyn_cast<CallExpr>(S);
    if (!Call || !Call->getDirectCallee() || isa<CXXOperatorCallExpr>(Call))
      return;
    Inhibits |= isCallTo(Call, EntryPoint::sp_inhibit_begin);
    for (unsigned I = 0; I < Call->getNumArgs(); ++I)
      if (isAddress(Call->getArg(I)))
        Passed.emplace_back(Call, I);
  }

  /// Call unless the file keeps objects in place.
  void finish() {
    for (auto [Call, Index] : Passed) {
      const Expr *Store = findKeeper(Call->getDirectCallee(), Index, MostCalls);
      SourceLocation Where = Call->getArg(Index)->getExprLoc();
      // Other memory may hold an address until the next point that may collect,
      // or only to compare it.
      if (!Store || Inhibits ||
          !(CastsBack || managedSpace(Store->getType())) ||
          !Unit.isFirstReport(Where))
        continue;
      Unit.error(Where, "%0 keeps this address of a managed object after it "
                        "returns, and the object may then move or die")
          << Call->getDirectCallee();
      Unit.note(Store->getExprLoc(), "it is stored here");
      Unit.note({}, "give the parameter and that place a type with SP_GC, such "
                    "as sp_ref for 'void *', or pass a handle (sp_handle_new) "
                    "or the address that sp_pin returns");
    }
  }

private:
  static constexpr unsigned MostCalls = 4;

  static bool isCallTo(const Expr *E, EntryPoint Entry) {
    const auto *Call = dyn_cast<CallExpr>(E);
    return Call && entryPointNamed(nameOf(Call->getDirectCallee())) == Entry;
  }

  static bool isReference(QualType T) {
    return T->isPointerType() && slotSpace(T) == SP_REF_ADDRESS_SPACE;
  }

  static bool isAddress(const Expr *E) {
    const Expr *Inner = E->IgnoreParenCasts();
    return E->getType()->isPointerType() && !slotSpace(E->getType()) &&
           (isReference(Inner->getType()) ||
            isCallTo(Inner, EntryPoint::sp_raw));
  }

  /// Whether it makes a reference of a `void *` that was not just passed in.
  static bool isCastBack(const ExplicitCastExpr *Cast) {
    const Expr *From = Cast->IgnoreParenCasts();
    return isReference(Cast->getType()) &&
           From->getType()->isVoidPointerType() &&
           !slotSpace(From->getType()) &&
           !isa_and_nonnull<ParmVarDecl>(declOf(From));
  }

  /// What a parameter points straight at may be its caller's local.
  static bool isLasting(const Expr *Place) {
    if (const Expr *Pointer = pointerOf(Place))
      return managedSpace(Place->getType()) ||
             !(isa<CXXThisExpr>(Pointer) ||
               isa_and_nonnull<ParmVarDecl>(declOf(Pointer)));
    bool IsGlobal = false;
    forEachStmt(Place, [&, First = true](const Stmt *S) mutable {
      if (const auto *Variable = dyn_cast_or_null<VarDecl>(declOf(S));
          Variable && std::exchange(First, false))
        IsGlobal = Variable->hasGlobalStorage();
    });
    return IsGlobal;
  }

  /// The place in which a function leaves its argument. One that goes on to
  /// call other code of the program may have put it there only for that.
  const Expr *findKeeper(const FunctionDecl *Function, unsigned Index,
                         unsigned Depth) {
    Function = Function ? Function->getDefinition() : nullptr;
    if (!Function || !Depth || !Function->getBody() || isNative(Function) ||
        Index >= Function->getNumParams())
      return nullptr;
    const ParmVarDecl *Parameter = Function->getParamDecl(Index);
    if (auto Known = Keepers.find(Parameter); Known != Keepers.end())
      return Known->second;
    auto IsParameter = [&](const Expr *E) {
      return E->getType()->isPointerType() && !slotSpace(E->getType()) &&
             declOf(E->IgnoreParenCasts()) == Parameter;
    };
    const Expr *Kept = nullptr;
    forEachStmt(Function->getBody(), [&](const Stmt *S) {
      if (const auto *Assign = dyn_cast<BinaryOperator>(S);
          Assign && Assign->getOpcode() == BO_Assign &&
          IsParameter(Assign->getRHS()) && isLasting(Assign->getLHS()))
        Kept = Assign->getLHS();
      const auto *Call = dyn_cast<CallExpr>(S);
      const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
      if (!Call || (Callee && Unit.isSystem(Callee->getLocation())))
        return;
      Kept = nullptr;
      for (unsigned I = 0; I < Call->getNumArgs() && !Kept; ++I)
        if (IsParameter(Call->getArg(I)) && !isa<CXXOperatorCallExpr>(Call))
          Kept = findKeeper(Callee, I, Depth - 1);
    });
    return Keepers[Parameter] = Kept;
  }

  Source &Unit;
  std::vector<std::pair<const CallExpr *, unsigned>> Passed;
  llvm::DenseMap<const ParmVarDecl *, const Expr *> Keepers;
  bool CastsBack = false, Inhibits = false;
};

} // namespace seedpoint::source

#endif
