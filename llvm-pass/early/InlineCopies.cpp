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

/// Keeps another image's copy from replacing a shared library's own. A function
/// whose address is compared must have one address in all instrumented images.
/// So its name stays open, and this returns a copy to use if the name has been
/// bound to code without the plugin.
static Function *keepLibraryCopy(Function &F) {
  bool IsAnonymous = F.hasGlobalUnnamedAddr();
  if (F.hasLinkOnceODRLinkage() && (IsAnonymous || !F.hasAddressTaken())) {
    F.setVisibility(GlobalValue::ProtectedVisibility);
    return nullptr;
  }
  if (F.use_empty())
    return nullptr;
  ValueToValueMapTy Map;
  Function *Own = CloneFunction(&F, Map);
  shareOnlyAs(*Own, F.getName() + OwnCopySuffix);
  F.replaceUsesWithIf(
      Own, [&](const Use &U) { return IsAnonymous || isDirectCall(U); });
  return F.hasAddressTaken() ? Own : nullptr;
}

/// A strong symbol wins over any weak one, in whatever order they come. Its
/// group has a name that only instrumented copies have, so they still merge.
static void makePrevail(Function &F) {
  Comdat *Old = F.getComdat();
  Comdat *Own =
      F.getParent()->getOrInsertComdat((F.getName() + ".seedpoint").str());
  for (GlobalObject *Member : to_vector(Old->getUsers()))
    Member->setComdat(Own);
  F.setLinkage(GlobalValue::ExternalLinkage);
}

/// Lists each entry of a virtual table that holds such a method, and then the
/// method. dynamic_cast may compare tables, so their names stay open too.
static void listEntries(GlobalVariable &Table, Constant &Part, uint64_t Offset,
                        function_ref<bool(Function *)> IsMethod,
                        SmallVectorImpl<Constant *> &Pairs) {
  IRBuilder<> B(Table.getContext());
  if (auto *F = dyn_cast<Function>(&Part); F && IsMethod(F))
    Pairs.append(
        {cast<Constant>(B.CreatePtrAdd(&Table, B.getInt64(Offset))), F});
  if (!isa<ConstantAggregate>(Part))
    return;
  for (Value *Element : Part.operands()) {
    listEntries(Table, *cast<Constant>(Element), Offset, IsMethod, Pairs);
    Offset += Table.getDataLayout().getTypeAllocSize(Element->getType());
  }
}

/// Gives the runtime these pairs, before the program's own constructors run.
static void announce(Module &M, EntryPoint Entry, ArrayRef<Constant *> Pairs) {
  if (Pairs.empty())
    return;
  IRBuilder<> B(M.getContext());
  auto *Type = ArrayType::get(B.getPtrTy(), Pairs.size());
  auto *Table =
      new GlobalVariable(M, Type, true, GlobalValue::PrivateLinkage,
                         ConstantArray::get(Type, Pairs), "seedpoint.copies");
  callAtStart(M, Entry, {Table, B.getInt64(Pairs.size() / 2)}, /*Priority=*/2);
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
  SmallVector<Constant *> Copies, Methods;
  for (Function *F : Matter) {
    if (!F->hasComdat() || F->getComdat()->getName() != F->getName() ||
        HasOwnName(*F))
      continue;
    if (Function *Own = F->isDSOLocal() ? nullptr : keepLibraryCopy(*F))
      Copies.append({F, Own});
    makePrevail(*F);
  }
  auto Matters = [&](Function *F) {
    StringRef Name = F->getName();
    Name.consume_back(OwnCopySuffix);
    return Matter.contains(F) || Matter.contains(M.getFunction(Name));
  };
  for (GlobalVariable &Table : M.globals())
    if (!Table.isDSOLocal() && Table.isWeakForLinker() &&
        Table.hasInitializer() && Table.getName().starts_with("_ZT"))
      listEntries(Table, *Table.getInitializer(), 0, Matters, Methods);
  announce(M, EntryPoint::sp_prefer_copies, Copies);
  announce(M, EntryPoint::sp_prefer_methods, Methods);
}

} // namespace seedpoint
