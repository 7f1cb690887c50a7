#include "support/ThreadAddresses.h"

#include "support/Callees.h"
#include "support/Managed.h"

namespace seedpoint {

static constexpr StringLiteral FinderName = "seedpoint.thread.address";

static MemoryEffects readsThread() {
  return MemoryEffects::inaccessibleMemOnly(ModRefInfo::Ref);
}

static Value *createFind(IRBuilder<> &B, Value *Variable) {
  FunctionCallee Finder = B.GetInsertBlock()->getModule()->getOrInsertFunction(
      FinderName, B.getPtrTy(), B.getPtrTy());
  auto *F = cast<Function>(Finder.getCallee());
  F->setMemoryEffects(readsThread());
  F->addFnAttr(LeafAttribute);
  F->addFnAttr("call-inline-cost", "0");
  for (auto Kind :
       {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoCallback,
        Attribute::NoSync, Attribute::NoFree})
    F->addFnAttr(Kind);
  F->addRetAttr(Attribute::NonNull);
  CallInst *Find = B.CreateCall(Finder, Variable);
  // The operand must stay the variable itself.
  Find->addFnAttr(Attribute::NoMerge);
  return Find;
}

/// The C library's headers promise that these always give the same answer.
static bool dependsOnThread(StringRef Name) {
  return is_contained({"__errno_location", "__h_errno_location", "__res_state",
                       "__ctype_b_loc", "__ctype_tolower_loc",
                       "__ctype_toupper_loc", "__cxa_get_globals",
                       "pthread_self"},
                      Name);
}

void hideThreadAddresses(Function &F) {
  for (CallBase *Call : collect<CallBase>(F)) {
    if (Call->getIntrinsicID() == Intrinsic::threadlocal_address &&
        isInSpace(Call->getType(), 0)) {
      IRBuilder<> B(Call);
      replace(Call, createFind(B, Call->getArgOperand(0)));
    } else if (dependsOnThread(externalName(*Call))) {
      Call->removeFnAttr(Attribute::Memory);
      calleeOf(*Call)->setMemoryEffects(readsThread());
    }
  }
}

static bool maySwitch(const Instruction &I) {
  return mayCollect(I) ? !isSafepointCall(I)
                       : isa<CallBase>(I) && returnsTwice(cast<CallBase>(I));
}

/// Whether the address serves only loads and stores at fixed offsets, in Block
/// and before its next call. On x86-64 each of those names the thread's
/// segment.
static bool foldsIntoAccesses(Instruction &Address, Instruction &Find) {
  return all_of(Address.uses(), [&](Use &U) {
    auto *User = cast<Instruction>(U.getUser());
    if (User->getParent() != Find.getParent())
      return false;
    if (auto *Step = dyn_cast<GetElementPtrInst>(User))
      return Step->hasAllConstantIndices() && foldsIntoAccesses(*Step, Find);
    unsigned Budget = 32;
    Instruction *At = &Find;
    while (At && At != User && --Budget && !maySwitch(*At))
      At = At->getNextNode();
    return At == User && getLoadStorePointerOperand(User) == &Address &&
           U.getOperandNo() == User->getNumOperands() - 1;
  });
}

static bool hasFixedOffset(const GlobalValue &Variable) {
  const Module &M = *Variable.getParent();
  return Triple(M.getTargetTriple()).isX86() &&
         (M.getPIELevel() != PIELevel::Default ||
          M.getPICLevel() == PICLevel::NotPIC ||
          Variable.getThreadLocalMode() >= GlobalValue::InitialExecTLSModel);
}

void lowerThreadAddresses(Function &F,
                          function_ref<Function *(const Twine &)> MakeHelper) {
  Module &M = *F.getParent();
  Function *Finder = M.getFunction(FinderName);
  if (!Finder)
    return;
  bool MaySwitch = any_of(instructions(F), maySwitch);
  for (CallInst *Find : collect<CallInst>(F)) {
    if (Find->getCalledFunction() != Finder)
      continue;
    auto *Variable = dyn_cast<GlobalValue>(Find->getArgOperand(0));
    IRBuilder<> B(Find);
    if (!Variable || !Variable->isThreadLocal()) {
      replace(Find, Find->getArgOperand(0));
    } else if (!MaySwitch || (!F.hasOptNone() && hasFixedOffset(*Variable) &&
                              foldsIntoAccesses(*Find, *Find))) {
      F.removeFnAttr("indirect-tls-seg-refs");
      replace(Find, B.CreateThreadLocalAddress(Variable));
    } else {
      std::string Name = (FinderName + "." + Variable->getName()).str();
      Function *Helper = Variable->hasName() ? M.getFunction(Name) : nullptr;
      if (!Helper) {
        Helper = MakeHelper(Name);
        Helper->addFnAttr(LeafAttribute);
        Helper->setDoesNotThrow();
        IRBuilder<> Body(&Helper->getEntryBlock());
        Body.CreateRet(Body.CreateThreadLocalAddress(Variable));
      }
      replace(Find, B.CreateCall(Helper));
    }
  }
}

} // namespace seedpoint
