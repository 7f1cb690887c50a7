// The calls into the C and C++ libraries that the runtime must hear of. Each
// would be safe as an ordinary foreign call, but for the reason given with it.
#include "late/Boundary.h"
#include "late/Runtime.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Slots.h"

namespace seedpoint {

/// The runtime's version takes the same arguments, and then `More`.
static void redirect(CallBase &Call, EntryPoint To,
                     ArrayRef<Value *> More = {}) {
  SmallVector<Value *> Arguments(Call.args());
  append_range(Arguments, More);
  SmallVector<Type *> Types;
  for (Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  CallBase *New = recreateCall(
      Call,
      declareEntryPoint(*Call.getModule(), To,
                        FunctionType::get(Call.getType(), Types, false)),
      Arguments);
  takePlaceOf(Call, *New);
}

/// Whether the arguments are the library's, by `i` for an int, `l` for a long
/// and `p` for a plain pointer. A program may use the name for something else.
static bool takes(const CallBase &Call, StringRef Kinds) {
  return Call.arg_size() == Kinds.size() && !Call.isMustTailCall() &&
         all_of(zip(Call.args(), Kinds), [](auto Pair) {
           auto [Argument, Kind] = Pair;
           Type *T = Argument->getType();
           return Kind == 'p' ? isInSpace(T, 0)
                              : T->isIntegerTy(Kind == 'i' ? 32 : 64);
         });
}

static void redirect(CallBase &Call) {
  StringRef Name = externalName(Call);
  IRBuilder<> B(&Call);
  auto Sigaction = [&] {
    return Call.getModule()
        ->getOrInsertFunction("sigaction", B.getInt32Ty(), B.getInt32Ty(),
                              B.getPtrTy(), B.getPtrTy())
        .getCallee();
  };

  // A thread's creator numbers it, so that a schedule replays. std::thread
  // passes a unique_ptr to its state, by address, and that state is the `this`
  // of the function that the thread starts in.
  if (Name == "pthread_create" && takes(Call, "pppp"))
    redirect(Call, EntryPoint::sp_pthread_create);
  else if (Name == "thrd_create" && takes(Call, "ppp"))
    redirect(Call, EntryPoint::sp_thrd_create);
  else if (Name.starts_with("_ZNSt6thread15_M_start_threadESt10unique_ptr") &&
           Call.arg_size() > 1)
    callLeaf(B, EntryPoint::sp_thread_announce,
             B.CreateLoad(B.getPtrTy(), Call.getArgOperand(1)));
  // A handler must not run in the middle of an allocation unannounced.
  else if (Name == "sigaction" && takes(Call, "ipp"))
    redirect(Call, EntryPoint::sp_sigaction, Sigaction());
  else if (is_contained(
               {"signal", "bsd_signal", "sysv_signal", "__sysv_signal"},
               Name) &&
           takes(Call, "ip") && Call.getType()->isPointerTy())
    redirect(Call, EntryPoint::sp_signal,
             {Call.getCalledOperand(), Sigaction()});
  // The library's sort keeps elements where the collector cannot see them.
  else if (((Name == "qsort" && takes(Call, "pllp")) ||
            (Name == "qsort_r" && takes(Call, "pllpp"))) &&
           !isReferenceFree(Call.getArgOperand(0)))
    redirect(Call,
             Name == "qsort" ? EntryPoint::sp_qsort : EntryPoint::sp_qsort_r);
}

static void markLanding(CallBase &Call) {
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call))
    isolateNormalEdge(Invoke);
  IRBuilder<> Before(&Call);
  BuilderAfter After(&Call);
  // The child runs on its parent's stack and record, so it must not go outside.
  if (externalName(Call) == "vfork") {
    callLeaf(Before, EntryPoint::sp_inhibit_begin);
    Value *InParent = After.CreateIsNotNull(&Call);
    After.SetInsertPoint(
        SplitBlockAndInsertIfThen(InParent, After.GetInsertPoint(), false));
    callLeaf(After, EntryPoint::sp_inhibit_end);
    return;
  }
  AllocaInst *State = createEntryAlloca(
      *Call.getFunction(),
      ArrayType::get(Before.getInt8Ty(), sizeof(sp_landing_state)), "landing");
  callLeaf(Before, EntryPoint::sp_landing_prepare, State);
  callLeaf(After, EntryPoint::sp_landing, State);
}

static bool isJump(const CallBase &Call) {
  return is_contained({"longjmp", "_longjmp", "siglongjmp", "__longjmp_chk"},
                      externalName(Call));
}

/// It may leave a fiber's stack, which must not be taken for an unseen switch.
static void markJump(CallBase &Call) {
  IRBuilder<> B(&Call);
  callLeaf(B, EntryPoint::sp_native_call, Constant::getNullValue(B.getPtrTy()));
}

void redirectLibraryCalls(Function &F) {
  for (CallBase *Call : collect<CallBase>(F))
    if (returnsTwice(*Call))
      markLanding(*Call);
    else if (isJump(*Call))
      markJump(*Call);
    else
      redirect(*Call);
}

} // namespace seedpoint
