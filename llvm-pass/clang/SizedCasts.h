// `(T SP_GC *)allocate(sizeof(T))` says that the object is a T, but IR has no
// trace of the cast. If T holds references, this wraps the call in
// sp_check_cast, and late/SlotChecks.cpp has the runtime refuse plain bytes.
#ifndef SEEDPOINT_CLANG_SIZEDCASTS_H
#define SEEDPOINT_CLANG_SIZEDCASTS_H

#include "Source.h"

#include "clang/AST/DeclFriend.h"

namespace seedpoint::source {

/// Whether an argument of the call has a `sizeof` of a type that passes a test.
template <class Function> bool takesSizeOf(const Stmt *Call, Function Test) {
  return llvm::any_of(Call->children(), [&](const Stmt *Part) {
    const auto *Size = dyn_cast_or_null<UnaryExprOrTypeTraitExpr>(Part);
    return Size ? Size->getKind() == UETT_SizeOf &&
                      Test(Size->getTypeOfArgument())
                : Part && !isa<CallExpr>(Part) && takesSizeOf(Part, Test);
  });
}

class SizedCastMarker {
public:
  explicit SizedCastMarker(ASTContext &Context)
      : Context(Context), Unit(Context) {}

  /// Call before the declaration's code is generated.
  void mark(Decl *D) {
    if (!D || D->isInvalidDecl() || D->isTemplated() ||
        Context.getSourceManager().isInSystemHeader(D->getLocation()))
      return;
    if (auto *Friend = dyn_cast<FriendDecl>(D))
      return mark(Friend->getFriendDecl());
    auto *Function = dyn_cast<FunctionDecl>(D);
    if (Function && Function->doesThisDeclarationHaveABody() &&
        !Function->isConstexpr() && !isNative(Function))
      forEachStmt(Function->getBody(), [&](const Stmt *S) {
        if (isa<CastExpr>(S))
          markCast(const_cast<CastExpr *>(cast<CastExpr>(S)));
      });
    if (auto *Scope = dyn_cast<DeclContext>(D))
      for (Decl *Inner : Scope->decls())
        mark(Inner);
  }

private:
  static bool alwaysHoldsReference(QualType T) {
    const RecordDecl *Record = recordOf(T);
    return Record ? !Record->isUnion() &&
                        llvm::any_of(partsOf(Record), alwaysHoldsReference)
                  : slotSpace(innermost(T)) == SP_REF_ADDRESS_SPACE;
  }

  /// One value with a union may be allocated to hold a number. Many are not.
  bool meansSlots(const CallExpr *Call, QualType T) {
    auto IsType = [&](QualType Sized) {
      return Context.hasSameUnqualifiedType(Sized, T);
    };
    if (!takesSizeOf(Call, IsType) || !Unit.holdsSlots(T))
      return false;
    bool IsArray = false;
    forEachStmt(Call, [&](const Stmt *S) {
      const auto *Product = dyn_cast<BinaryOperator>(S);
      IsArray |= Product && Product->getOpcode() == BO_Mul &&
                 takesSizeOf(Product, IsType);
    });
    return IsArray || alwaysHoldsReference(T);
  }

  void markCast(CastExpr *Cast) {
    QualType To = Cast->getType();
    const auto *Call = dyn_cast<CallExpr>(Cast->getSubExpr()->IgnoreParens());
    if (Cast->getCastKind() != CK_BitCast || !Call || !To->isPointerType() ||
        slotSpace(To) != SP_REF_ADDRESS_SPACE ||
        !meansSlots(Call, To->getPointeeType()))
      return;
    FunctionDecl *Check = declareCheck();
    QualType Object = Check->getReturnType();
    auto Convert = [&](Expr *E, QualType T, CastKind Kind) {
      return ImplicitCastExpr::Create(Context, T, Kind, E, nullptr, VK_PRValue,
                                      {});
    };
    Expr *Name =
        DeclRefExpr::Create(Context, {}, {}, Check, false, Call->getBeginLoc(),
                            Check->getType(), VK_LValue);
    Cast->setSubExpr(
        CallExpr::Create(Context,
                         Convert(Name, Context.getPointerType(Check->getType()),
                                 CK_FunctionToPointerDecay),
                         {Convert(Cast->getSubExpr(), Object, CK_BitCast)},
                         Object, VK_PRValue, Call->getEndLoc(), {}));
  }

  FunctionDecl *declareCheck() {
    if (Declared)
      return Declared;
    DeclContext *Scope = Context.getTranslationUnitDecl();
    if (Context.getLangOpts().CPlusPlus)
      Scope = LinkageSpecDecl::Create(Context, Scope, {}, {},
                                      LinkageSpecLanguageIDs::C, false);
    QualType Object = Context.getPointerType(Context.getAddrSpaceQualType(
        Context.VoidTy, getLangASFromTargetAS(SP_REF_ADDRESS_SPACE)));
    Declared = FunctionDecl::Create(
        Context, Scope, {}, {},
        &Context.Idents.get(symbolOf(EntryPoint::sp_check_cast)),
        Context.getFunctionType(Object, {Object}, {}), nullptr, SC_Extern);
    Declared->setParams(
        {ParmVarDecl::Create(Context, Declared, {}, {}, nullptr, Object,
                             nullptr, SC_None, nullptr)});
    Declared->setImplicit();
    Declared->addAttr(NoThrowAttr::CreateImplicit(Context));
    Declared->addAttr(NoDebugAttr::CreateImplicit(Context));
    return Declared;
  }

  ASTContext &Context;
  Source Unit;
  FunctionDecl *Declared = nullptr;
};

} // namespace seedpoint::source

#endif
