// Refuses a reference that is visibly kept in memory that the collector does
// not scan. It follows no data flow, and keeps quiet at any sign of
// registration.
#ifndef SEEDPOINT_CLANG_UNREGISTERED_H
#define SEEDPOINT_CLANG_UNREGISTERED_H

#include "Containers.h"
#include "Source.h"

#include "clang/AST/DeclTemplate.h"

namespace seedpoint::source {

class UnregisteredCheck {
public:
  explicit UnregisteredCheck(Source &Unit) : Unit(Unit), Containers(Unit) {}

  /// Sees every call, also in native functions, which may do the registering.
  void noteRegistration(const CallExpr *Call, const FunctionDecl *Caller) {
    EntryPoint Entry = entryPointNamed(nameOf(Call->getDirectCallee()));
    HoldsAddresses |= llvm::is_contained(
        {EntryPoint::sp_pin, EntryPoint::sp_anchor, EntryPoint::sp_remember},
        Entry);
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
    if (isa<ParmVarDecl>(D))
      return; // Whoever made the argument is checked.
    if (const auto *Variable = dyn_cast<VarDecl>(D);
        Variable && Variable->getInit())
      forEachStmt(Variable->getInit(), [&](const Stmt *S) {
        if (const auto *E = dyn_cast<Expr>(S);
            E &&
            Unit.Context.hasSameUnqualifiedType(E->getType(), D->getType()))
          Declared.insert(E);
      });
    checkContainer(D->getType(), D->getLocation(), D, Function);
    Containers.checkDecl(D);
  }

  void checkStmt(const Stmt *S, const FunctionDecl *Function) {
    if (const auto *Made = dyn_cast<CXXBindTemporaryExpr>(S);
        Made && !Declared.contains(Made))
      checkContainer(Made->getType(), Made->getExprLoc(), nullptr, Function);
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
      checkContainer(New->getAllocatedType(), New->getBeginLoc(),
                     Receivers.lookup(New), Function);
      checkNew(New, Function);
    } else if (const auto *Cast = dyn_cast<ExplicitCastExpr>(S)) {
      checkBytes(Cast, Function);
    } else if (const auto *Construct = dyn_cast<CXXConstructExpr>(S)) {
      checkCopies(Construct, classOf(Construct->getType()), Function);
    } else if (const auto *Call = dyn_cast<CallExpr>(S)) {
      Containers.noteCall(Call);
      checkCopies(Call, Call->getDirectCallee(), Function);
      checkAlgorithm(Call, Function);
    } else if (const auto *Throw = dyn_cast<CXXThrowExpr>(S);
               Throw && Throw->getSubExpr()) {
      if (QualType Thrown = Throw->getSubExpr()->getType();
          Unit.holdsSlots(Thrown))
        suspect({Throw->getThrowLoc(), "an exception object", nullptr, Function,
                 recordOf(Thrown),
                 "put the value in an object from seedpoint::make, and throw a "
                 "seedpoint::Handle to that"});
    }
  }

  void finish() {
    Containers.finish();
    if (HasScanner)
      return;
    for (Suspect &S : Suspects) {
      if (S.MayBeHeld && HoldsAddresses)
        continue;
      if (S.NeedsAllocation) {
        auto Found = Allocations.find(S.Holder);
        if (Found == Allocations.end() || isRegistered(Found->second.Function))
          continue;
        S.Allocation = Found->second.Call;
      }
      if (!isRegistered(S.Holder) && !isRegistered(S.Function) &&
          !isRegistered(S.Record) && Unit.isFirstReport(S.Where))
        refuse(S);
    }
  }

private:
  struct Suspect {
    SourceLocation Where;
    const char *Memory;
    const Decl *Holder;
    const FunctionDecl *Function;
    const RecordDecl *Record = nullptr;
    /// Null for the usual one.
    const char *Cure = nullptr;
    /// The memory may be pinned, or written by hand, if the file does that.
    bool MayBeHeld = false;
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
    if (const auto *Cast =
            dyn_cast<ExplicitCastExpr>(From->IgnoreParenImpCasts());
        Cast && managedSpace(To->getType()) && To->getType()->isPointerType() &&
        !slotSpace(To->getType()) &&
        slotSpace(Cast->getSubExprAsWritten()->getType()) ==
            SP_REF_ADDRESS_SPACE)
      suspect({To->getExprLoc(), "a plain pointer in a managed object", nullptr,
               Function, nullptr,
               "give the field a type with SP_GC, such as sp_ref for 'void *'",
               true});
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
               nullptr, nullptr, false, !Direct, Direct});
  }

  /// An address that has the object's own type was checked where it was cast.
  void checkNew(const CXXNewExpr *New, const FunctionDecl *Function) {
    const FunctionDecl *Operator = New->getOperatorNew();
    QualType Made = New->getAllocatedType();
    if (!Operator || !Unit.holdsSlots(Made))
      return;
    if (Operator->isReplaceableGlobalAllocationFunction())
      return suspect({New->getBeginLoc(), "memory from 'new'",
                      Receivers.lookup(New), Function, recordOf(Made)});
    if (Operator->isReservedGlobalPlacementOperator()) {
      const Expr *Place = New->getPlacementArg(0)->IgnoreParenCasts();
      const auto *Call = dyn_cast<CallExpr>(Place);
      QualType There = Place->getType()->isPointerType()
                           ? Place->getType()->getPointeeType()
                           : Place->getType();
      if (Unit.holdsSlots(There) || isLocalBuffer(Place) ||
          (Call && entryPointNamed(nameOf(Call->getDirectCallee())) !=
                       EntryPoint::None))
        return;
    }
    suspect({New->getBeginLoc(), "plain bytes", nullptr, Function,
             recordOf(Made), TypedStorage, true});
  }

  /// A small vector or a hand-written optional keeps its elements in bytes.
  void checkBytes(const ExplicitCastExpr *Cast, const FunctionDecl *Function) {
    QualType To = Cast->getType();
    if (!To->isPointerType() || !Unit.holdsSlots(To->getPointeeType()))
      return;
    const Expr *From = Cast->IgnoreParenCasts();
    if (const auto *Address = dyn_cast<UnaryOperator>(From);
        Address && Address->getOpcode() == UO_AddrOf)
      From = Address->getSubExpr()->IgnoreParens();
    const auto *Member = dyn_cast<MemberExpr>(From);
    bool IsBytes =
        Member &&
        ((Member->getType()->isArrayType() &&
          Unit.Context.getTypeSize(innermost(Member->getType())) == 8) ||
         isAlignedStorage(Member->getType()));
    // In C, a descriptor that was written by hand may list the slots.
    if (IsBytes && Unit.Context.getLangOpts().CPlusPlus)
      suspect({Cast->getExprLoc(), "plain bytes", Member->getMemberDecl(),
               Function, recordOf(To->getPointeeType()), TypedStorage, true});
  }

  static bool isAlignedStorage(QualType T) {
    const RecordDecl *Record = recordOf(T);
    return Record && isNamed(dyn_cast<NamedDecl>(Record->getDeclContext()),
                             "std", {"aligned_storage", "aligned_union"});
  }

  /// The passes work out what a local holds from how it is used.
  static bool isLocalBuffer(const Expr *Place) {
    const auto *Variable = dyn_cast_or_null<VarDecl>(declOf(Place));
    return Variable && Variable->hasLocalStorage() &&
           Variable->getType()->isArrayType();
  }

  static constexpr const char *TypedStorage =
      "declare the storage with the element's type, as in 'union { T items[4]; "
      "};', or allocate with seedpoint::make";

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
      if (!Unit.holdsSlots(Argument->getType()))
        Containers.noteCopy(Argument);
      else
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
    // A library's iterator names its element's pointer type as an argument.
    SmallVector<QualType> Types = typeArgumentsOf(Call->getArg(0)->getType());
    Types.push_back(Call->getArg(0)->getType());
    if (llvm::any_of(Types, [&](QualType T) {
          return T->isPointerType() && Unit.holdsSlots(T->getPointeeType());
        }))
      suspect({Call->getBeginLoc(), "this algorithm's temporary buffer",
               nullptr, Function, nullptr,
               "use an algorithm that needs no buffer, such as std::sort or "
               "std::partition, or seedpoint::list::sort, which is stable"});
  }

  void checkContainer(QualType T, SourceLocation Where, const Decl *Holder,
                      const FunctionDecl *Function) {
    if (QualType Element = Containers.unscannedElement(T); !Element.isNull())
      suspect({Where, "this container's storage", Holder, Function,
               recordOf(Element)});
  }

  void refuse(const Suspect &S) {
    Unit.error(S.Where, "reference is kept in unregistered memory: the "
                        "collector does not scan %0")
        << S.Memory;
    if (S.Allocation)
      Unit.note(S.Allocation->getBeginLoc(), "allocated here");
    if (S.Cure)
      Unit.note({}, "%0") << S.Cure;
    else if (Unit.Context.getLangOpts().CPlusPlus)
      Unit.note({}, "<seedpoint/gc.hpp> has seedpoint::vector, map and the "
                    "like, and seedpoint::make in place of 'new'; a "
                    "seedpoint::Handle may be kept anywhere");
    else
      Unit.note({},
                "use a managed object or array (SP_NEW, SP_NEW_ARRAY), keep "
                "a handle (sp_handle_new), or register the slots "
                "(sp_root_add)");
    Unit.note({}, "if another file registers this memory, pass "
                  "-fplugin-arg-seedpoint-quiet");
  }

  Source &Unit;
  ContainerCheck Containers;
  /// Values that a declaration is checked for.
  llvm::DenseSet<const Expr *> Declared;
  std::vector<Suspect> Suspects;
  llvm::DenseMap<const Decl *, Allocation> Allocations;
  llvm::DenseMap<const CXXNewExpr *, const Decl *> Receivers;
  /// Variables, fields, functions and classes that sp_root_add was seen with.
  llvm::DenseSet<const Decl *> Registered;
  bool HasScanner = false, HoldsAddresses = false;
};

} // namespace seedpoint::source

#endif
