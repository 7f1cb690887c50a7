// Refuses a reference that is visibly kept in memory that the collector does
// not scan. It keeps quiet at any sign that this memory is registered. Where
// only another file could tell, it leaves the question to the program's start.
#ifndef SEEDPOINT_CLANG_UNREGISTERED_H
#define SEEDPOINT_CLANG_UNREGISTERED_H

#include "Containers.h"
#include "KeptAddresses.h"
#include "Pointers.h"
#include "Registrations.h"
#include "Source.h"

#include "clang/AST/DeclTemplate.h"

namespace seedpoint::source {

class UnregisteredCheck {
public:
  explicit UnregisteredCheck(Source &Unit)
      : Unit(Unit), Containers(Unit), Kept(Unit), Flow(Unit) {}

  /// Sees all code, also that of native functions, which may register.
  void note(const Stmt *S, const FunctionDecl *Function) {
    Signs.note(S, Function);
    Flow.note(S, Function);
  }
  void noteValue(const ValueDecl *D, const Expr *Value,
                 const FunctionDecl *Function) {
    if (D && Value)
      Flow.noteValue(D, Value, Function);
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
    Kept.checkStmt(S);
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
      Containers.noteAssignment(Operator);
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
                 "seedpoint::Handle to that",
                 Suspect::Hidden});
    }
  }

  /// Returns a place whose memory some other file must register, if any.
  SourceLocation finish() {
    Containers.finish();
    if (!Signs.holdsAddresses())
      Kept.finish();
    if (!Suspects.empty())
      Flow.solve();
    SourceLocation Doubtful;
    for (Suspect &S : Suspects) {
      Verdict Found = judge(S);
      if (Found == Refuse && Unit.isFirstReport(S.Where))
        refuse(S);
      if (Found == Doubt && Doubtful.isInvalid())
        Doubtful = S.Where;
    }
    return Doubtful;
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
    enum KindType : uint8_t {
      Plain,
      /// The memory may be pinned, or written by hand, if the file does that.
      MayBeHeld,
      /// The library owns the memory, so no scanner can find it.
      Hidden
    } Kind = Plain;
    /// If this is set, it is suspect only if that comes from an allocator.
    const Expr *Pointer = nullptr;
    const CallExpr *Allocation = nullptr;
  };
  enum Verdict : uint8_t { Accept, Doubt, Refuse };
  struct Allocation {
    const CallExpr *Call;
    const FunctionDecl *Function;
  };

  void suspect(const Suspect &S) { Suspects.push_back(S); }

  Verdict judge(Suspect &S) {
    if (Signs.isAdded(S.Holder) || Signs.isAdded(S.Function) ||
        Signs.isAdded(S.Record) ||
        (S.Kind == Suspect::MayBeHeld &&
         (Signs.holdsAddresses() || Signs.scans())))
      return Accept;
    if (S.Pointer)
      return judgeAllocation(S);
    return Signs.scans() && mayBeScanned(S) ? Accept : Refuse;
  }

  Verdict judgeAllocation(Suspect &S) {
    Allocation Direct = Allocations.lookup(S.Holder);
    if (const CallExpr *Call = asAllocation(S.Pointer))
      Direct = {Call, S.Function};
    if ((S.Allocation = Direct.Call))
      return Signs.isAdded(Direct.Function) ||
                     (Signs.scans() && mayBeScanned(S))
                 ? Accept
                 : Refuse;
    PointerFlow::Origin From = Flow.originOf(S.Pointer, S.Function);
    S.Allocation = From.Call;
    if (!From.Call || Signs.isAdded(From.Caller) ||
        Signs.holdsStill(S.Function))
      return Accept;
    // A wrapper that hands its memory on may be the one that registers it.
    if (!From.IsGuess && S.Holder && !isSeenElsewhere(S.Holder) &&
        llvm::none_of(Flow.aliasesOf(From.Call->getDirectCallee()),
                      [&](const Decl *D) { return mayBeRegistered(D); }))
      return Refuse;
    return Signs.scans() || Signs.addsRoots() || Signs.holdsAddresses() ? Accept
                                                                        : Doubt;
  }

  bool mayBeRegistered(const Decl *D) const {
    return Signs.isAdded(D) || Signs.isTraced(D) || Flow.isGivenAway(D);
  }

  /// Whether other files or callers have it. A file that has a scanner is taken
  /// to scan its own globals.
  bool isShared(const Decl *D) const {
    const SourceManager &Files = Unit.Context.getSourceManager();
    bool MayBeExported =
        isa<FunctionDecl>(D) || (isa<VarDecl>(D) && !Signs.scans());
    return isa<ParmVarDecl>(D) ||
           !Files.isInMainFile(Files.getExpansionLoc(D->getLocation())) ||
           (MayBeExported && cast<NamedDecl>(D)->hasExternalFormalLinkage());
  }

  /// Whether registering code, or code out of sight, may have the pointer.
  bool isSeenElsewhere(const Decl *Holder) {
    if (auto Known = SeenElsewhere.find(Holder); Known != SeenElsewhere.end())
      return Known->second;
    auto Aliases = Flow.aliasesOf(Holder);
    bool Seen = llvm::any_of(Aliases, [&](const Decl *D) {
      return mayBeRegistered(D) || isShared(D);
    });
    for (const Decl *Alias : Aliases)
      SeenElsewhere[Alias] = Seen;
    return Seen;
  }

  /// An object with a constructor of its own may put itself on a list.
  bool mayBeScanned(const Suspect &S) {
    if (Signs.holdsStill(S.Function))
      return true;
    const auto *Class = dyn_cast_or_null<CXXRecordDecl>(S.Record);
    if (Class && (Class->hasNonTrivialDestructor() ||
                  (Class->hasUserDeclaredConstructor() &&
                   !Unit.isSystem(Class->getLocation()) &&
                   !isNamed(Class, "seedpoint", {"Ptr"}))))
      return true;
    return S.Kind != Suspect::Hidden &&
           (!S.Holder || isSeenElsewhere(S.Holder));
  }

  static const NamedDecl *classOf(QualType T) { return T->getAsRecordDecl(); }

  static const CallExpr *asAllocation(const Expr *E) {
    const auto *Call = dyn_cast<CallExpr>(E->IgnoreParenCasts());
    return Call && isLibraryAllocation(Call) ? Call : nullptr;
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
               Suspect::MayBeHeld});
    if (!Unit.holdsSlots(To->getType()) || managedSpace(To->getType()) ||
        From->IgnoreParenCasts()->isNullPointerConstant(
            Unit.Context, Expr::NPC_ValueDependentIsNotNull))
      return;
    if (const Expr *Pointer = pointerOf(To))
      suspect({To->getExprLoc(), "memory from malloc", declOf(Pointer),
               Function, nullptr, nullptr, Suspect::Plain, Pointer});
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
             recordOf(Made), TypedStorage, Suspect::MayBeHeld});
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
               Function, recordOf(To->getPointeeType()), TypedStorage,
               Suspect::MayBeHeld});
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
                 Function, recordOf(Argument->getType()), nullptr,
                 Suspect::Hidden});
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
               "std::partition, or seedpoint::list::sort, which is stable",
               Suspect::Hidden});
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
  KeptAddressCheck Kept;
  PointerFlow Flow;
  Registrations Signs;
  /// Values that a declaration is checked for.
  llvm::DenseSet<const Expr *> Declared;
  std::vector<Suspect> Suspects;
  llvm::DenseMap<const Decl *, Allocation> Allocations;
  llvm::DenseMap<const CXXNewExpr *, const Decl *> Receivers;
  llvm::DenseMap<const Decl *, bool> SeenElsewhere;
};

} // namespace seedpoint::source

#endif
