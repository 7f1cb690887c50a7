// Follows plain pointers between the variables, fields and functions of a file.
// It takes no notice of order, and a field stands for all of its instances.
#ifndef SEEDPOINT_CLANG_POINTERS_H
#define SEEDPOINT_CLANG_POINTERS_H

#include "SizedCasts.h"
#include "Source.h"

#include "llvm/ADT/SetVector.h"

namespace seedpoint::source {

inline const ValueDecl *declOf(const Stmt *S) {
  const ValueDecl *D = nullptr;
  if (const auto *Name = dyn_cast<DeclRefExpr>(S))
    D = Name->getDecl();
  else if (const auto *Member = dyn_cast<MemberExpr>(S))
    D = Member->getMemberDecl();
  return D ? cast<ValueDecl>(D->getCanonicalDecl()) : nullptr;
}

/// A pointer without its casts and its arithmetic.
inline const Expr *withoutSteps(const Expr *E) {
  for (;;) {
    E = E->IgnoreParenCasts();
    const auto *Binary = dyn_cast<BinaryOperator>(E);
    const auto *Unary = dyn_cast<UnaryOperator>(E);
    if (Binary && (Binary->isAdditiveOp() || Binary->isAssignmentOp()))
      E = Binary->getLHS();
    else if (Unary && Unary->isIncrementDecrementOp())
      E = Unary->getSubExpr();
    else
      return E;
  }
}

/// The pointer through which an lvalue is reached, or null for a variable.
inline const Expr *pointerOf(const Expr *E) {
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
    E = withoutSteps(E);
    if (!E->getType()->isArrayType())
      return E;
  }
}

inline bool isLibraryAllocation(const CallExpr *Call) {
  return isOneOf(nameOf(Call->getDirectCallee()),
                 {"malloc", "calloc", "realloc", "reallocarray",
                  "aligned_alloc", "memalign", "mmap"});
}

class PointerFlow {
public:
  /// Where some memory came from.
  struct Origin {
    const CallExpr *Call = nullptr;
    const FunctionDecl *Caller = nullptr;
    /// It is what looks like another file's allocator, which may register it.
    bool IsGuess = false;
  };

  explicit PointerFlow(Source &Unit) : Unit(Unit) {}

  // These only keep what they are shown, since few files are asked about.

  void note(const Stmt *S, const FunctionDecl *Function) {
    if (isa<BinaryOperator, CallExpr, CXXConstructExpr, InitListExpr,
            ReturnStmt>(S))
      Statements.emplace_back(S, Function);
  }
  void noteValue(const ValueDecl *To, const Expr *From,
                 const FunctionDecl *Function) {
    Copies.push_back({cast<ValueDecl>(To->getCanonicalDecl()), From, Function});
  }

  /// Call once, before the questions.
  void solve() {
    for (auto [S, Function] : Statements)
      read(S, Function);
    for (const Copy &C : Copies)
      findSources(C, C.From);
    for (size_t Next = 0; Next < Allocated.size(); ++Next)
      for (const Reader &R : Readers.lookup(Allocated[Next])) {
        Origin Known = Origins[Allocated[Next]];
        addOrigin(R.To,
                  R.Call ? Origin{R.Call, R.Function, Known.IsGuess} : Known);
      }
    for (const Copy &C : Copies)
      forEachHolder(C.From, [&](const ValueDecl *From) {
        Links[C.To].push_back(From);
        Links[From].push_back(C.To);
      });
    for (auto [Argument, Callee] : Arguments)
      if (!isHarmless(Callee))
        forEachHolder(Argument, [&](const ValueDecl *D) { Given.insert(D); });
  }

  /// The allocation that a pointer may be, if the file shows one.
  Origin originOf(const Expr *Pointer, const FunctionDecl *Function) const {
    const auto *Call = dyn_cast<CallExpr>(Pointer);
    if (!Call)
      return Origins.lookup(declOf(Pointer));
    const FunctionDecl *Callee = Call->getDirectCallee();
    Origin Known =
        Origins.lookup(Callee ? Callee->getCanonicalDecl() : nullptr);
    return Known.Call || isLibraryAllocation(Call) || looksLikeAllocation(Call)
               ? Origin{Call, Function, Known.IsGuess || !Known.Call}
               : Origin();
  }

  /// Everything that may point into the same memory as Holder.
  llvm::SmallSetVector<const Decl *, 8> aliasesOf(const Decl *Holder) const {
    llvm::SmallSetVector<const Decl *, 8> Aliases;
    Aliases.insert(Holder->getCanonicalDecl());
    for (size_t Next = 0; Next < Aliases.size(); ++Next)
      if (auto Found = Links.find(Aliases[Next]); Found != Links.end())
        Aliases.insert(Found->second.begin(), Found->second.end());
    return Aliases;
  }

  /// Whether the pointer goes where this does not follow it.
  bool isGivenAway(const Decl *D) const { return Given.contains(D); }

private:
  struct Copy {
    const ValueDecl *To;
    const Expr *From;
    const FunctionDecl *Function;
  };
  struct Reader {
    const ValueDecl *To;
    /// Set if it reads a function's result.
    const CallExpr *Call;
    const FunctionDecl *Function;
  };

  void read(const Stmt *S, const FunctionDecl *Function) {
    if (const auto *Assign = dyn_cast<BinaryOperator>(S)) {
      if (Assign->getOpcode() != BO_Assign)
        return;
      if (const ValueDecl *To = declOf(Assign->getLHS()->IgnoreParens()))
        noteValue(To, Assign->getRHS(), Function);
      else
        Arguments.emplace_back(Assign->getRHS(), nullptr);
    } else if (const auto *Return = dyn_cast<ReturnStmt>(S)) {
      if (Function && Return->getRetValue())
        noteValue(Function, Return->getRetValue(), Function);
    } else if (const auto *List = dyn_cast<InitListExpr>(S)) {
      readList(List, Function);
    } else if (const auto *Construct = dyn_cast<CXXConstructExpr>(S)) {
      for (const Expr *Argument : Construct->arguments())
        Arguments.emplace_back(Argument, nullptr);
    } else {
      const auto *Call = cast<CallExpr>(S);
      const FunctionDecl *Callee = Call->getDirectCallee();
      // A container of the library's gives itself to nobody.
      bool IsLibrarys = isa_and_nonnull<CXXMethodDecl>(Callee) &&
                        Unit.isSystem(Callee->getLocation());
      for (unsigned I = IsLibrarys && isa<CXXOperatorCallExpr>(Call);
           I < Call->getNumArgs(); ++I)
        Arguments.emplace_back(Call->getArg(I), Callee);
      if (const auto *Method = dyn_cast<CXXMemberCallExpr>(Call);
          Method && (!IsLibrarys || nameOf(Callee) == "swap"))
        Arguments.emplace_back(Method->getImplicitObjectArgument(), Callee);
    }
  }

  void readList(const InitListExpr *List, const FunctionDecl *Function) {
    const RecordDecl *Record = List->getType()->getAsRecordDecl();
    SmallVector<const FieldDecl *> Fields;
    if (Record && !Record->isUnion())
      Fields.append(Record->field_begin(), Record->field_end());
    for (unsigned I = 0; I < List->getNumInits(); ++I)
      if (Fields.size() == List->getNumInits() && List->getInit(I))
        noteValue(Fields[I], List->getInit(I), Function);
      else
        Arguments.emplace_back(List->getInit(I), nullptr);
  }

  static bool isPlainPointer(QualType T) {
    return T->isPointerType() && !slotSpace(T);
  }

  bool looksLikeAllocation(const CallExpr *Call) const {
    const FunctionDecl *Callee = Call->getDirectCallee();
    QualType T = Call->getType();
    return Callee && !Callee->hasBody() && !Callee->getBuiltinID() &&
           isPlainPointer(T) && T->isVoidPointerType() &&
           !nameOf(Callee).starts_with("sp_") &&
           (nameOf(Callee).contains_insensitive("alloc") ||
            Callee->hasAttr<RestrictAttr>() ||
            Callee->hasAttr<AllocSizeAttr>() ||
            takesSizeOf(Call, [](QualType) { return true; }));
  }

  void addOrigin(const ValueDecl *To, const Origin &From) {
    if (Origins.try_emplace(To, From).second)
      Allocated.push_back(To);
  }

  void findSources(const Copy &C, const Expr *From) {
    if (!isPlainPointer(From->getType()))
      return;
    From = withoutSteps(From);
    const auto *Call = dyn_cast<CallExpr>(From);
    const auto *Address = dyn_cast<UnaryOperator>(From);
    if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(From)) {
      findSources(C, Choice->getTrueExpr());
      findSources(C, Choice->getFalseExpr());
    } else if (Address && Address->getOpcode() == UO_AddrOf) {
      if (const Expr *Pointer = pointerOf(Address->getSubExpr()))
        findSources(C, Pointer);
    } else if (const ValueDecl *Holder = declOf(From)) {
      Readers[Holder].push_back({C.To, nullptr, nullptr});
    } else if (Call &&
               (isLibraryAllocation(Call) || looksLikeAllocation(Call))) {
      addOrigin(C.To, {Call, C.Function, !isLibraryAllocation(Call)});
    } else if (Call && Call->getDirectCallee()) {
      Readers[Call->getDirectCallee()->getCanonicalDecl()].push_back(
          {C.To, Call, C.Function});
    }
  }

  /// Whether a function is given pointers only to use or to free the memory.
  bool isHarmless(const FunctionDecl *Callee) const {
    StringRef Name = nameOf(Callee);
    return Callee && (Name.contains_insensitive("alloc") ||
                      Name.contains_insensitive("free") ||
                      (Unit.isSystem(Callee->getLocation()) &&
                       (Name.starts_with("mem") || Name == "qsort")));
  }

  /// The variables, fields and functions that a value may share memory with.
  /// An allocator's results share none with each other.
  template <class Function> void forEachHolder(const Expr *E, Function Visit) {
    if (!E || E->getType().isNull() ||
        (!E->isGLValue() && !isPlainPointer(E->getType()) &&
         !E->getType()->isRecordType()))
      return;
    SmallVector<const Stmt *> Pending = {E};
    while (!Pending.empty()) {
      const auto *Part = dyn_cast_or_null<Expr>(Pending.pop_back_val());
      if (!Part || isa<UnaryExprOrTypeTraitExpr>(Part) ||
          Part->getType().isNull() || isValue(Part))
        continue;
      const auto *Call = dyn_cast<CallExpr>(Part);
      if (Call && isHarmless(Call->getDirectCallee()) &&
          originOf(Call, nullptr).Call)
        continue;
      const ValueDecl *D = declOf(Part);
      bool IsLibrarys = D && Unit.isSystem(D->getLocation());
      if (D && !IsLibrarys)
        Visit(D);
      // A field that is a pointer leads out of the object that it is in.
      if (!D || IsLibrarys || !isPlainPointer(D->getType()))
        Pending.append(Part->child_begin(), Part->child_end());
    }
  }

  /// Whether it is a number or an element that has been read from memory.
  bool isValue(const Expr *E) {
    QualType T = E->getType();
    return !E->isGLValue() && !isa<LambdaExpr>(E) &&
           (T->isArithmeticType() || slotSpace(T) ||
            (T->isRecordType() && Unit.holdsSlots(T) &&
             T.isTriviallyCopyableType(Unit.Context) &&
             isa<ImplicitCastExpr>(E)));
  }

  Source &Unit;
  std::vector<std::pair<const Stmt *, const FunctionDecl *>> Statements;
  std::vector<Copy> Copies;
  /// What is passed to a function, or with none, put where this cannot follow.
  std::vector<std::pair<const Expr *, const FunctionDecl *>> Arguments;
  llvm::DenseMap<const Decl *, SmallVector<Reader, 1>> Readers;
  llvm::DenseMap<const Decl *, Origin> Origins;
  /// The keys of Origins, in the order found.
  std::vector<const Decl *> Allocated;
  llvm::DenseMap<const Decl *, SmallVector<const Decl *, 2>> Links;
  llvm::DenseSet<const Decl *> Given;
};

} // namespace seedpoint::source

#endif
