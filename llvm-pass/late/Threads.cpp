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
         F.getName().ends_with("E6_M_runEv") && F.arg_size() == 1;
}

void cooperateWithThreads(Function &F, Thunks &Wrappers) {
  if (isThreadBody(F)) {
    IRBuilder<> B(afterAllocas(F));
    B.CreateCall(F.getParent()->getOrInsertFunction(
                     "sp_thread_adopt_announced", B.getVoidTy(), B.getPtrTy()),
                 F.getArg(0));
  }
  for (CallBase *Call : collect<CallBase>(F)) {
    StringRef Name = externalName(*Call);
    // The creator numbers the thread. It passes a unique_ptr to the state, by
    // address, and that state is the `this` of _M_run.
    if (Name.starts_with("_ZNSt6thread15_M_start_threadESt10unique_ptr") &&
        Call->arg_size() > 1) {
      IRBuilder<> B(Call);
      callLeaf(B, "sp_thread_announce",
               B.CreateLoad(B.getPtrTy(), Call->getArgOperand(1)));
    }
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
