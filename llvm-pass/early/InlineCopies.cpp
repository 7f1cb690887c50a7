// The linker keeps one copy of an inline function or template. Another file's
// may have been built at another level, where it is no leaf, or without the
// plugin, where it has no barriers and no roots. Hand-managed code in turn must
// not be given a copy that polls.
#include "early/Early.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Opaque.h"

#include "llvm/Transforms/Utils/Cloning.h"

namespace seedpoint {

static bool isDirectCall(const Use &U) {
  auto *Call = dyn_cast<CallBase>(U.getUser());
  return Call && Call->isCallee(&U);
}

/// A profile or a tracing hook takes an address only to name the function.
static bool servesAnyCopy(const Use &U) {
  User *Holder = U.getUser();
  if (auto *Call = dyn_cast<CallBase>(Holder))
    return Call->isCallee(&U) ||
           Call->getCalledOperand()->getName().starts_with(
               "__cyg_profile_func_");
  if (isa<GlobalVariable>(Holder))
    return Holder->getName().starts_with("__profd_");
  if (isa<GlobalValue>(Holder) && !Holder->getName().ends_with(".local"))
    return false;
  return isa<Constant>(Holder) && all_of(Holder->uses(), servesAnyCopy);
}

/// Whether nothing depends on the name of this file's copy.
static bool canRename(const Function &F) {
  return F.isDiscardableIfUnused() && all_of(F.uses(), servesAnyCopy) &&
         (!F.hasComdat() || F.getComdat()->getUsers().size() == 1);
}

static void shareOnlyAs(Function &F, const Twine &Name) {
  F.setName(Name.str());
  F.setLinkage(GlobalValue::LinkOnceODRLinkage);
  F.setVisibility(GlobalValue::HiddenVisibility);
  F.setComdat(F.getParent()->getOrInsertComdat(F.getName()));
}

Function *separateLeafCopy(Function &F) {
  Function *Leaf = &F;
  if (!canRename(F)) {
    ValueToValueMapTy Map;
    Leaf = CloneFunction(&F, Map);
    F.replaceUsesWithIf(Leaf, isDirectCall);
  }
  shareOnlyAs(*Leaf, F.getName() + LeafCopySuffix);
  return Leaf;
}

static bool movesUntypedBytes(Function &F) {
  return any_of(instructions(F), [](Instruction &I) {
    return is_contained({Opaque::Copy, Opaque::Move}, opaqueKind(&I));
  });
}

/// A strong symbol wins over any weak one, in whatever order they come. Its
/// group has a name that only instrumented copies have, so they still merge.
static void makePrevail(Function &F) {
  Comdat *Old = F.getComdat();
  Comdat *Own =
      F.getParent()->getOrInsertComdat((F.getName() + ".seedpoint").str());
  for (GlobalObject *Member : to_vector(Old->getUsers()))
    Member->setComdat(Own);
  // Nor may another image's copy replace a shared library's own.
  if (!F.isDSOLocal() && F.hasLinkOnceODRLinkage() && !F.hasAddressTaken())
    F.setVisibility(GlobalValue::ProtectedVisibility);
  F.setLinkage(GlobalValue::ExternalLinkage);
}

void preferInstrumentedCopies(Module &M) {
  auto IsShared = [](const Function &F) {
    return isInstrumented(F) && !F.hasFnAttribute(LoweredAttribute) &&
           (F.hasLinkOnceODRLinkage() || F.hasWeakODRLinkage());
  };
  auto HasOwnName = [](const Function &F) {
    return F.getName().ends_with(LeafCopySuffix) ||
           F.getName().ends_with(OwnCopySuffix);
  };
  for (Function &F : M)
    if (IsShared(F) && F.getName().starts_with("_Z") && !HasOwnName(F) &&
        canRename(F))
      shareOnlyAs(F, F.getName() + OwnCopySuffix);
  if (none_of(M, IsShared) || none_of(M, mentionsManaged))
    return;
  // A copy without the plugin may have inlined its callees, so a function
  // matters if any inline function below it does.
  SmallSetVector<Function *, 16> Matter;
  for (Function &F : M)
    if (IsShared(F) && (mentionsManaged(F) || movesUntypedBytes(F)))
      Matter.insert(&F);
  for (size_t I = 0; I < Matter.size(); ++I)
    for (Use &U : Matter[I]->uses())
      if (isDirectCall(U))
        if (Function *Caller = cast<CallBase>(U.getUser())->getFunction();
            IsShared(*Caller))
          Matter.insert(Caller);
  // An alias shares its target's group, and other files' groups may lack it.
  for (GlobalAlias &Alias : M.aliases())
    Matter.remove(dyn_cast_or_null<Function>(Alias.getAliaseeObject()));
  for (Function *F : Matter)
    if (F->hasComdat() && F->getComdat()->getName() == F->getName() &&
        !HasOwnName(*F))
      makePrevail(*F);
}

} // namespace seedpoint
