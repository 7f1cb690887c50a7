// Native and instrumented code never mix: inlined into native code, a function
// would lose its roots, and native code inlined elsewhere would gain polls.
#include "early/Early.h"
#include "support/Callees.h"
#include "support/LiveRanges.h"
#include "support/Managed.h"
#include "support/Opaque.h"
#include "support/PollSites.h"
#include "support/Refusal.h"
#include "support/StackSwitches.h"

namespace seedpoint {

/// What only sp_stack_switch calls must stay outside, or a switch by inline
/// assembly or by a jump would go unseen.
static bool onlySwitches(Function &F) {
  auto IsHow = [](const Use &U) {
    return isCallTo(U.getUser(), EntryPoint::sp_stack_switch) &&
           U.getOperandNo() == 0;
  };
  return F.hasLocalLinkage() && !F.use_empty() &&
         !F.hasFnAttribute(PreparedAttribute) && all_of(F.uses(), IsHow) &&
         !mentionsManaged(F) &&
         none_of(collect<CallBase>(F),
                 [](CallBase *Call) { return isRuntimeCall(*Call); });
}

static void markNativeByRule(Module &M) {
  // Coverage and profiling code runs before the image is registered.
  for (Function &F : M)
    if (F.hasFnAttribute(Attribute::Naked) ||
        F.getName().starts_with("__llvm_") || onlySwitches(F))
      F.addFnAttr(NativeAttribute);
  // A resolver runs before its thread has thread-local storage.
  for (GlobalIFunc &Indirect : M.ifuncs())
    if (Function *Resolver = Indirect.getResolverFunction())
      Resolver->addFnAttr(NativeAttribute);

  GlobalVariable *List = M.getNamedGlobal("llvm.global.annotations");
  if (!List || !List->hasInitializer())
    return;
  for (Value *Entry : List->getInitializer()->operands()) {
    auto *Fields = cast<Constant>(Entry);
    auto *F = dyn_cast<Function>(Fields->getOperand(0)->stripPointerCasts());
    StringRef Text;
    if (F && getConstantStringInfo(Fields->getOperand(1), Text) &&
        Text == NativeAttribute)
      F->addFnAttr(NativeAttribute);
  }
}

/// A function that switches stacks by itself is called as foreign code is, so
/// the runtime knows where its caller's frames begin. Any other native one has
/// its switch checked when it runs.
static void classifySwitcher(Function &F) {
  auto Calls = collect<CallBase>(F);
  auto *Switch =
      find_if(Calls, [](CallBase *Call) { return loadsStackPointer(*Call); });
  if (Switch == Calls.end() || isAssembly(F))
    return;
  bool UsesHeap = mentionsManaged(F) || any_of(Calls, [](CallBase *Call) {
                    return isInstrumented(*Call->getFunction())
                               ? isRuntimeCall(*Call)
                               : mayCollect(*Call);
                  });
  if (!UsesHeap) {
    F.addFnAttr(NativeAttribute);
    F.addFnAttr(ForeignAttribute);
  } else if (isInstrumented(F)) {
    refuse(*Switch,
           "inline assembly changes stacks in a function that uses the heap, "
           "where no collection could find its frames",
           "move the switch to a function of its own, and call that by "
           "sp_stack_switch");
  }
}

/// A call with references is never taken for foreign, so nothing would see it.
static void refuseSwitchesWithReferences(Function &Callee) {
  if (none_of(Callee.getFunctionType()->subtypes(), containsManaged) ||
      !isSwitchInAssembly(Callee))
    return;
  for (User *U : Callee.users())
    if (auto *Call = dyn_cast<CallBase>(U);
        Call && calleeOf(*Call) == &Callee &&
        isInstrumented(*Call->getFunction()))
      refuse(Call,
             quoted(Callee.getName()) +
                 " changes stacks and takes or returns a reference, so no "
                 "collection could find the frames that it leaves",
             "hand the reference over in a global or a handle, and switch "
             "under sp_stack_switch");
}

void markNative(Module &M) {
  markNativeByRule(M);
  for (Function &F : M)
    if (!F.hasFnAttribute(PreparedAttribute))
      classifySwitcher(F);
  for_each(M, refuseSwitchesWithReferences);
}

static bool hasLoop(Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  return !BackEdges.empty();
}

static bool isInlineCopy(Function &F) {
  return (F.hasLinkOnceODRLinkage() || F.hasWeakODRLinkage() ||
          F.hasAvailableExternallyLinkage()) &&
         none_of(F, [](BasicBlock &Block) { return Block.hasAddressTaken(); });
}

/// A function with no loop that calls only leaves has no poll.
static bool isLeafInSource(Function &F) {
  return (isFinalDefinition(F) || isInlineCopy(F)) && !isAssembly(F) &&
         none_of(instructions(F), loadsStackPointer) &&
         !getsHooksAfterInlining(F) && none_of(instructions(F), returnsTwice) &&
         none_of(instructions(F), mayCollect) &&
         (!isInstrumented(F) || !hasLoop(F));
}

SmallVector<Function *> markLeaves(Module &M) {
  if (none_of(M,
              [](Function &F) { return F.hasFnAttribute(PreparedAttribute); }))
    for (Function &F : M)
      if (F.hasFnAttribute(LeafAttribute))
        F.addFnAttr(PromisedAttribute);
  SmallVector<Function *> Vast;
  DenseMap<Function *, uint64_t> Work;
  for (auto &Group : bottomUp(M))
    for (Function *F : Group) {
      if (F->hasFnAttribute(PreparedAttribute))
        continue;
      uint64_t Path = longestPath(
          *F, [&](Function *Callee) { return Work.lookup(Callee); });
      bool IsVast = Path > MaxUnpolledWork && Path > F->getInstructionCount() &&
                    isInstrumented(*F);
      if (IsVast)
        Vast.push_back(F);
      else
        Work[F] = Path;
      // Other files take a program's own strlen for a leaf, so it gets no poll.
      bool Assumed = !F->hasLocalLinkage() &&
                     isKnownLeaf(F->getName(), F->getFunctionType());
      auto Calls =
          Assumed ? collectingCalls(*F) : SmallVector<Instruction *, 16>();
      if (Assumed ? Calls.empty() : !IsVast && isLeafInSource(*F)) {
        if (!Assumed && !isFinalDefinition(*F) &&
            !F->hasFnAttribute(LeafAttribute))
          F = separateLeafCopy(*F);
        F->addFnAttr(LeafAttribute);
        Work[F] = Path;
      } else if (Assumed && !F->isDeclarationForLinker()) {
        warn(Calls[0],
             "this call may collect, but other files take " +
                 quoted(F->getName()) +
                 " for the C library's function, which never does",
             "rename the function, or make it static");
      }
      // Inlined, its loop would get the poll that it is promised not to have.
      if (F->hasFnAttribute(LeafAttribute) && hasLoop(*F)) {
        F->removeFnAttr(Attribute::AlwaysInline);
        F->addFnAttr(Attribute::NoInline);
      }
    }
  return Vast;
}

bool isolateNative(Function &F) {
  bool Changed = false;
  F.clearGC();
  F.removeFnAttr(Attribute::AlwaysInline);
  F.addFnAttr(Attribute::NoInline);
  // `noinline` on the calls would not do. The optimiser may find that a callee
  // returns its argument, or writes no memory, and then reuse an address from
  // before the callee collected.
  for (CallBase *Call : collect<CallBase>(F)) {
    Function *Callee = calleeOf(*Call);
    // Even a leaf has barriers to lose, unless it never meets a reference.
    bool Harmless = !mayCollect(*Call) &&
                    (!Callee || Callee->isDeclarationForLinker() ||
                     (Callee->hasFnAttribute(Attribute::AlwaysInline) &&
                      !mentionsManaged(*Callee)));
    if (Harmless || isRuntimeCall(*Call) ||
        opaqueKind(Call->getCalledOperand()) == Opaque::Callee)
      continue;
    // Such a callee may have no copy to call: headers use it for wrappers.
    if (Callee && Callee->hasAvailableExternallyLinkage() &&
        Callee->hasFnAttribute(Attribute::AlwaysInline))
      continue;
    if (Callee)
      for (unsigned I = 0;
           I < std::min<size_t>(Call->arg_size(), Callee->arg_size()); ++I)
        for (Attribute A : Callee->getAttributes().getParamAttrs(I))
          if (A.isTypeAttribute() || A.hasAttribute(Attribute::SExt) ||
              A.hasAttribute(Attribute::ZExt))
            Call->addParamAttr(I, A);
    // A profile may make a direct call of it again. That is not inlined, and is
    // hidden once more before the optimiser looks at the callee.
    Call->removeFnAttr(Attribute::AlwaysInline);
    Call->setIsNoInline();
    IRBuilder<> B(Call);
    Value *Target = Call->getCalledOperand();
    Call->setCalledOperand(
        createOpaque(B, Opaque::Callee, Target->getType(), Target));
    Changed = true;
  }
  return Changed;
}

} // namespace seedpoint
