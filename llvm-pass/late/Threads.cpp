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
    if (Name == "pthread_create" || Name == "thrd_create")
      Call->setCalledFunction(F.getParent()->getOrInsertFunction(
          ("sp_" + Name).str(), Call->getFunctionType()));
    else if (isBlockingName(Name) && mayCollect(*Call) &&
             !Call->isMustTailCall() && !F.hasFnAttribute(LeafAttribute))
      Wrappers.wrap(*Call, true);
  }
}

} // namespace seedpoint
