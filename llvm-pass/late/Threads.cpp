#include "late/Late.h"
#include "late/Runtime.h"
#include "late/Thunks.h"
#include "support/Callees.h"
#include "support/Managed.h"

namespace seedpoint {

/// libstdc++ starts a thread from its own compiled code, and the first
/// instrumented function on it is `std::thread::_State_impl<...>::_M_run()`.
static bool isThreadBody(const Function &F) {
  return F.getName().starts_with("_ZNSt6thread11_State_implI") &&
         F.getName().contains("E6_M_runEv");
}

void cooperateWithThreads(Function &F, Thunks &Wrappers) {
  if (isThreadBody(F)) {
    IRBuilder<> B(afterAllocas(F));
    B.CreateCall(
        F.getParent()->getOrInsertFunction("sp_thread_adopt", B.getVoidTy()));
  }
  for (CallBase *Call : collect<CallBase>(F)) {
    StringRef Name = externalName(*Call);
    if (is_contained(
            {"pthread_create", "thrd_create", "pthread_once", "call_once"},
            Name))
      Call->setCalledFunction(F.getParent()->getOrInsertFunction(
          ("sp_" + Name).str(), Call->getFunctionType()));
    else if (isKnownBlocking(Name, Call->getFunctionType()) &&
             mayCollect(*Call) && !Call->isMustTailCall() &&
             !F.hasFnAttribute(LeafAttribute))
      Wrappers.wrap(*Call, true);
  }
}

// std::async and std::future join through a pointer to the member function.
void cooperateInIndirectJoins(Module &M, Thunks &Wrappers) {
  Function *Join = M.getFunction("_ZNSt6thread4joinEv");
  if (!Join || !Join->isDeclaration() || !Join->hasAddressTaken())
    return;
  Function *Stand = createHelper(M, Join->getFunctionType(), "seedpoint.join");
  Join->replaceUsesWithIf(Stand, [](Use &U) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    return !Call || !Call->isCallee(&U);
  });
  IRBuilder<> B(&Stand->getEntryBlock());
  CallInst *Call = B.CreateCall(Join, Stand->getArg(0));
  B.CreateRetVoid();
  Wrappers.wrap(*Call, true);
}

} // namespace seedpoint
