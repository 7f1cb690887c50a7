// The signs that a file tells the collector about memory of its own.
#ifndef SEEDPOINT_CLANG_REGISTRATIONS_H
#define SEEDPOINT_CLANG_REGISTRATIONS_H

#include "Pointers.h"
#include "Source.h"

namespace seedpoint::source {

class Registrations {
public:
  /// Sees every statement, also in native functions, which may register.
  void note(const Stmt *S, const FunctionDecl *Function) {
    if (Function != Last)
      LastTraces = takesTracer(Last = Function);
    if (const ValueDecl *D = LastTraces ? declOf(S) : nullptr)
      Traced.insert(D);
    if (const auto *Call = dyn_cast<CallExpr>(S))
      noteCall(Call, Function);
  }

  /// Whether sp_root_add was seen with a variable, field, function or class.
  bool isAdded(const Decl *D) const {
    return D && Added.contains(D->getCanonicalDecl());
  }
  /// Whether a scanner or a trace callback names a variable or a field.
  bool isTraced(const Decl *D) const { return Traced.contains(D); }

  /// Whether a function pins objects or inhibits collection.
  bool holdsStill(const FunctionDecl *F) const { return Holding.contains(F); }

  bool addsRoots() const { return !Added.empty(); }
  bool scans() const { return Scans; }
  /// Whether it pins objects, or writes to them by hand.
  bool holdsAddresses() const { return HoldsAddresses; }

private:
  static bool takesTracer(const FunctionDecl *Function) {
    return Function &&
           llvm::any_of(Function->parameters(), [](const ParmVarDecl *Each) {
             QualType Target = Each->getType()->getPointeeType();
             return !Target.isNull() &&
                    nameOf(Target->getAsRecordDecl()) == "sp_tracer";
           });
  }

  static void addNames(const Stmt *Code, llvm::DenseSet<const Decl *> &Names) {
    forEachStmt(Code, [&](const Stmt *S) {
      if (const ValueDecl *D = declOf(S))
        Names.insert(D);
    });
  }

  void noteCall(const CallExpr *Call, const FunctionDecl *Caller) {
    using enum EntryPoint;
    EntryPoint Entry = entryPointNamed(nameOf(Call->getDirectCallee()));
    if (Caller && llvm::is_contained({sp_pin, sp_inhibit_begin}, Entry))
      Holding.insert(Caller);
    HoldsAddresses |=
        llvm::is_contained({sp_pin, sp_anchor, sp_remember}, Entry);
    if (llvm::is_contained({sp_scanner_add, sp_trace_ref, sp_trace_value},
                           Entry)) {
      Scans = true;
      addNames(Call, Traced);
    }
    if (!llvm::is_contained({sp_root_add, sp_root_add_values}, Entry) ||
        Call->getNumArgs() == 0)
      return;
    if (Caller)
      Added.insert(Caller->getCanonicalDecl());
    if (const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Caller))
      Added.insert(Method->getParent()->getCanonicalDecl());
    addNames(Call->getArg(0), Added);
  }

  llvm::DenseSet<const Decl *> Added, Traced, Holding;
  const FunctionDecl *Last = nullptr;
  bool LastTraces = false, Scans = false, HoldsAddresses = false;
};

} // namespace seedpoint::source

#endif
