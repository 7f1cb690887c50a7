// Warns where a reference is visibly kept in memory that the collector does not
// scan. It follows no data flow, and keeps quiet at any sign of registration.
#ifndef SEEDPOINT_CLANG_UNREGISTERED_H
#define SEEDPOINT_CLANG_UNREGISTERED_H

#include "Source.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtCXX.h"

namespace seedpoint::source {

class UnregisteredCheck {
public:
  explicit UnregisteredCheck(Source &Unit) : Unit(Unit) {}

  /// Sees every call, also in native functions, which may do the registering.
  void noteRegistration(const CallExpr *Call, const FunctionDecl *Caller) {
    EntryPoint Entry = entryPointNamed(nameOf(Call->getDirectCallee()));
    HasScanner |= llvm::is_contained({EntryPoint::sp_scanner_add,
                                      EntryPoint::sp_trace_ref,
                                      EntryPoint::sp_trace_value},
                                     Entry);
    if (!llvm::is_contained(
            {EntryPoint::sp_root_add, EntryPoint::sp_root_add_values}, Entry) ||
        Call->getNumArgs() == 0)
      return;
    Registered.insert(Caller);
    if (const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Caller))
      Registered.insert(Method->getParent());
    forEachStmt(Call->getArg(0), [&](const Stmt *S) {
      if (const ValueDecl *D = declOf(S))
        Registered.insert(D);
    });
  }

  void checkDecl(const ValueDecl *D, const FunctionDecl *Function) {
    if (const auto *Variable = dyn_cast<VarDecl>(D);
        Variable && !isa<ParmVarDecl>(D) && Variable->getInit())
      noteAssignment(D, Variable->getInit(), Function);
    if (Function && isa_and_nonnull<CoroutineBodyStmt>(Function->getBody()) &&
        isa<VarDecl>(D) && cast<VarDecl>(D)->hasLocalStorage() &&
        Unit.holdsSlots(D->getType()))
      suspect({D->getLocation(), "a suspended coroutine's frame", D, Function});
    if (isa<ParmVarDecl>(D))
      return; // Whoever made the argument was warned.
    if (QualType Element = containedSlots(D->getType()); !Element.isNull())
      suspect({D->getLocation(), "this container's storage", D, Function,
               recordOf(Element)});
  }

  void checkStmt(const Stmt *S, const FunctionDecl *Function) {
    if (const auto *Assign = dyn_cast<BinaryOperator>(S);
        Assign && Assign->getOpcode() == BO_Assign) {
      noteAssignment(declOf(Assign->getLHS()->IgnoreParens()), Assign->getRHS(),
                     Function);
      checkStore(Assign->getLHS(), Assign->getRHS(), Function);
    } else if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(S);
               Operator && Operator->getOperator() == OO_Equal) {
      checkStore(Operator->getArg(0), Operator->getArg(1), Function);
      checkCopies(Operator, classOf(Operator->getArg(0)->getType()), Function);
    } else if (const auto *New = dyn_cast<CXXNewExpr>(S)) {
      if (New->getOperatorNew() &&
          New->getOperatorNew()->isReplaceableGlobalAllocationFunction() &&
          Unit.holdsSlots(New->getAllocatedType()))
        suspect({New->getBeginLoc(), "memory from 'new'", Receivers.lookup(New),
                 Function, recordOf(New->getAllocatedType())});
    } else if (const auto *Construct = dyn_cast<CXXConstructExpr>(S)) {
      checkCopies(Construct, classOf(Construct->getType()), Function);
    } else if (const auto *Call = dyn_cast<CallExpr>(S)) {
      checkCopies(Call, Call->getDirectCallee(), Function);
      checkAlgorithm(Call, Function);
    } else if (const auto *Throw = dyn_cast<CXXThrowExpr>(S);
               Throw && Throw->getSubExpr()) {
      if (QualType Thrown = Throw->getSubExpr()->getType();
          Unit.holdsSlots(Thrown))
        suspect({Throw->getThrowLoc(), "an exception object", nullptr, Function,
                 recordOf(Thrown)});
    }
  }

  void finish() {
    if (HasScanner || Unit.Context.getDiagnostics().getIgnoreAllWarnings())
      return;
    for (Suspect &S : Suspects) {
      if (S.NeedsAllocation) {
        auto Found = Allocations.find(S.Holder);
        if (Found == Allocations.end() || isRegistered(Found->second.Function))
          continue;
        S.Allocation = Found->second.Call;
      }
      if (!isRegistered(S.Holder) && !isRegistered(S.Function) &&
          !isRegistered(S.Record) && Unit.isFirstReport(S.Where))
        warn(S);
    }
  }

private:
  struct Suspect {
    SourceLocation Where;
    const char *Memory;
    const Decl *Holder;
    const FunctionDecl *Function;
    const RecordDecl *Record = nullptr;
    /// It is suspect only if Holder is given a malloc result somewhere.
    bool NeedsAllocation = false;
    const CallExpr *Allocation = nullptr;
  };
  struct Allocation {
    const CallExpr *Call;
    const FunctionDecl *Function;
  };

  void suspect(const Suspect &S) { Suspects.push_back(S); }
  bool isRegistered(const Decl *D) const { return D && Registered.contains(D); }

  static const ValueDecl *declOf(const Stmt *S) {
    const ValueDecl *D = nullptr;
    if (const auto *Name = dyn_cast<DeclRefExpr>(S))
      D = Name->getDecl();
    else if (const auto *Member = dyn_cast<MemberExpr>(S))
      D = Member->getMemberDecl();
    return D ? cast<ValueDecl>(D->getCanonicalDecl()) : nullptr;
  }

  static const NamedDecl *classOf(QualType T) { return T->getAsRecordDecl(); }

  static const CallExpr *asAllocation(const Expr *E) {
    const auto *Call = dyn_cast<CallExpr>(E->IgnoreParenCasts());
    return Call && isOneOf(nameOf(Call->getDirectCallee()),
                           {"malloc", "calloc", "realloc", "reallocarray",
                            "aligned_alloc", "memalign", "mmap"})
               ? Call
               : nullptr;
  }

  void noteAssignment(const ValueDecl *To, const Expr *From,
                      const FunctionDecl *Function) {
    if (!To)
      return;
    if (const CallExpr *Call = asAllocation(From))
      Allocations[To->getCanonicalDecl()] = {Call, Function};
    else if (const auto *New = dyn_cast<CXXNewExpr>(From->IgnoreParenCasts()))
      Receivers[New] = To->getCanonicalDecl();
  }

  /// The pointer through which an lvalue is reached, or null for a variable.
  static const Expr *pointerOf(const Expr *E) {
    for (;;) {
      E = E->IgnoreParenCasts();
      const auto *Member = dyn_cast<MemberExpr>(E);
      const auto *Unary = dyn_cast<UnaryOperator>(E);
      if (Member && !Member->isArrow()) {
        E = Member->getBase();
        continue;
      }
      if (Member)
        E = Member->getBase();
      else if (const auto *Index = dyn_cast<ArraySubscriptExpr>(E))
        E = Index->getBase();
      else if (Unary && Unary->getOpcode() == UO_Deref)
        E = Unary->getSubExpr();
      else
        return nullptr;
      E = E->IgnoreParenCasts();
      if (const auto *Sum = dyn_cast<BinaryOperator>(E);
          Sum && Sum->isAdditiveOp())
        E = Sum->getLHS()->IgnoreParenCasts();
      if (!E->getType()->isArrayType())
        return E;
    }
  }

  void checkStore(const Expr *To, const Expr *From,
                  const FunctionDecl *Function) {
    if (!Unit.holdsSlots(To->getType()) || managedSpace(To->getType()) ||
        From->IgnoreParenCasts()->isNullPointerConstant(
            Unit.Context, Expr::NPC_ValueDependentIsNotNull))
      return;
    const Expr *Pointer = pointerOf(To);
    if (!Pointer)
      return;
    const CallExpr *Direct = asAllocation(Pointer);
    if (const ValueDecl *Holder = declOf(Pointer); Holder || Direct)
      suspect({To->getExprLoc(), "memory from malloc", Holder, Function,
               nullptr, !Direct, Direct});
  }

  /// The element type, if T is a standard container that has slots on the heap.
  QualType containedSlots(QualType T) {
    const auto *Container = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
        classOf(innermost(T)));
    if (!Container || !Container->isInStdNamespace() ||
        !isOneOf(nameOf(Container), {"vector",
                                     "deque",
                                     "list",
                                     "forward_list",
                                     "set",
                                     "multiset",
                                     "map",
                                     "multimap",
                                     "unordered_set",
                                     "unordered_multiset",
                                     "unordered_map",
                                     "unordered_multimap",
                                     "stack",
                                     "queue",
                                     "priority_queue",
                                     "unique_ptr",
                                     "shared_ptr",
                                     "promise",
                                     "future",
                                     "shared_future"}))
      return {};
    // Later arguments are comparators and allocators, which hold no elements.
    ArrayRef<TemplateArgument> Arguments =
        Container->getTemplateArgs().asArray();
    for (const TemplateArgument &Argument :
         Arguments.take_front(nameOf(Container).ends_with("map") ? 2 : 1)) {
      if (Argument.getKind() != TemplateArgument::Type)
        continue;
      QualType Element = Argument.getAsType();
      if (!Unit.holdsSlots(Element))
        Element = containedSlots(Element);
      if (!Element.isNull())
        return Element;
    }
    return {};
  }

  /// These copy a callable and its arguments to the heap.
  template <class CallType>
  void checkCopies(const CallType *Call, const NamedDecl *Keeper,
                   const FunctionDecl *Function) {
    if (!Keeper || !Keeper->isInStdNamespace() ||
        !isOneOf(nameOf(Keeper),
                 {"function", "move_only_function", "any", "thread", "jthread",
                  "packaged_task", "async"}))
      return;
    for (const Expr *Argument : Call->arguments())
      if (Unit.holdsSlots(Argument->getType()))
        suspect({Argument->getBeginLoc(),
                 "the copy that the standard library makes of this", nullptr,
                 Function, recordOf(Argument->getType())});
  }

  /// These move elements through a buffer on the heap.
  void checkAlgorithm(const CallExpr *Call, const FunctionDecl *Function) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (!Callee || !Callee->isInStdNamespace() || Call->getNumArgs() == 0 ||
        !isOneOf(nameOf(Callee),
                 {"stable_sort", "stable_partition", "inplace_merge"}))
      return;
    if (QualType Iterator = Call->getArg(0)->getType();
        Iterator->isPointerType() &&
        Unit.holdsSlots(Iterator->getPointeeType()))
      suspect({Call->getBeginLoc(), "this algorithm's temporary buffer",
               nullptr, Function});
  }

  void warn(const Suspect &S) {
    Unit.warning(S.Where, "reference is kept in unregistered memory: the "
                          "collector does not scan %0")
        << S.Memory;
    if (S.Allocation)
      Unit.note(S.Allocation->getBeginLoc(), "allocated here");
    Unit.note({}, "keep a handle (sp_handle_new), use a managed object or "
                  "array (SP_NEW_ARRAY), or register the slots (sp_root_add)");
  }

  Source &Unit;
  std::vector<Suspect> Suspects;
  llvm::DenseMap<const Decl *, Allocation> Allocations;
  llvm::DenseMap<const CXXNewExpr *, const Decl *> Receivers;
  /// Variables, fields, functions and classes that sp_root_add was seen with.
  llvm::DenseSet<const Decl *> Registered;
  bool HasScanner = false;
};

} // namespace seedpoint::source

#endif
