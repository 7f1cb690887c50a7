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

static EntryPoint replacementFor(StringRef Name) {
  return StringSwitch<EntryPoint>(Name)
      .Case("pthread_create", EntryPoint::sp_pthread_create)
      .Case("thrd_create", EntryPoint::sp_thrd_create)
      .Case("pthread_once", EntryPoint::sp_pthread_once)
      .Case("call_once", EntryPoint::sp_call_once)
      .Default(EntryPoint::None);
}

void cooperateWithThreads(Function &F, Thunks &Wrappers) {
  if (isThreadBody(F)) {
    IRBuilder<> B(afterAllocas(F));
    B.CreateCall(declareEntryPoint(
                     *F.getParent(), EntryPoint::sp_thread_adopt_announced,
                     FunctionType::get(B.getVoidTy(), B.getPtrTy(), false)),
                 F.getArg(0));
  }
  for (CallBase *Call : collect<CallBase>(F)) {
    StringRef Name = externalName(*Call);
    // The creator numbers the thread. It passes a unique_ptr to the state, by
    // address, and that state is the `this` of _M_run.
    if (Name.starts_with("_ZNSt6thread15_M_start_threadESt10unique_ptr") &&
        Call->arg_size() > 1) {
      IRBuilder<> B(Call);
      callLeaf(B, EntryPoint::sp_thread_announce,
               B.CreateLoad(B.getPtrTy(), Call->getArgOperand(1)));
    }
    if (EntryPoint Own = replacementFor(Name); Own != EntryPoint::None)
      Call->setCalledFunction(
          declareEntryPoint(*F.getParent(), Own, Call->getFunctionType()));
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
