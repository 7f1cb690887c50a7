// A raw address that is passed to a call stays valid until that call ends. The
// optimiser may inline the call, so an opaque copy of the address lives from
// where the call began to where it ended.
#include "early/Early.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Opaque.h"
#include "support/RawArguments.h"
#include "support/Refusal.h"

namespace seedpoint {

/// The argument that a function of the C library uses after it has returned.
static std::optional<unsigned> keptArgument(StringRef Name) {
  return StringSwitch<std::optional<unsigned>>(Name)
      .Case("pthread_create", 3)
      .Case("thrd_create", 2)
      .Case("setvbuf", 1)
      .Case("setbuf", 1)
      .Case("setbuffer", 1)
      .Case("fmemopen", 0)
      .Case("putenv", 0)
      .Case("strtok", 0)
      .Default(std::nullopt);
}

/// makecontext keeps its arguments until the fiber starts.
static ArrayRef<Use> keptArguments(const CallBase &Call) {
  ArrayRef<Use> All(Call.arg_begin(), Call.arg_end());
  if (externalName(Call) == "makecontext" && All.size() > 3)
    return All.drop_front(3);
  std::optional<unsigned> Kept = keptArgument(externalName(Call));
  return Kept && *Kept < All.size() ? All.slice(*Kept, 1) : ArrayRef<Use>();
}

/// A function that pins has probably pinned the object whose address it passes.
static void checkKept(CallBase &Call, const RawArguments &Raw) {
  auto IsAddress = [&](Value *Argument) {
    return Raw.mayBeAddress(Argument) || isManaged(Argument->getType());
  };
  if (any_of(keptArguments(Call), IsAddress) &&
      none_of(instructions(*Call.getFunction()),
              [](Instruction &I) { return isCallTo(&I, EntryPoint::sp_pin); }))
    refuse(&Call,
           quoted(externalName(Call)) +
               " keeps the address of a managed object after it returns, and "
               "the object may then move",
           "pass a handle from sp_handle_new, or the address that sp_pin "
           "returns");
}

static void hold(CallBase &Call, Value *Address) {
  if (Call.isMustTailCall())
    return refuse(&Call,
                  "a 'musttail' call is passed a raw address, and leaves no "
                  "frame to keep its object in place",
                  "pass the managed pointer, or make it an ordinary call");
  if (Call.getFunction()->hasOptNone() || Address->getType()->isAggregateType())
    return;
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call))
    isolateNormalEdge(Invoke);
  IRBuilder<> Before(&Call);
  BuilderAfter After(&Call);
  createOpaque(After, Opaque::Hold, After.getVoidTy(),
               createOpaque(Before, Opaque::Hold, Address->getType(), Address));
}

static void holdAddresses(Function &F) {
  RawArguments Raw(F, givesAddress);
  for (CallBase *Call : collect<CallBase>(F))
    checkKept(*Call, Raw);
  if (Raw.empty())
    return;
  for (ReturnInst *Return : collect<ReturnInst>(F))
    if (Raw.mayBeAddress(Return->getReturnValue()))
      F.addFnAttr(ReturnsAddressAttribute);
  for (CallBase *Call : collect<CallBase>(F)) {
    if (mayCollect(*Call) && !isSafepointCall(*Call))
      for (Value *Argument : Call->args())
        // The bits of a tagged word are mostly an immediate.
        if (Raw.mayBeAddress(Argument) &&
            (Argument->getType()->isPointerTy() || !Call->isMustTailCall()))
          hold(*Call, Argument);
  }
}

void holdAddresses(Module &M, const SmallPtrSetImpl<Function *> &Functions) {
  if (Functions.empty())
    return;
  for (auto &Cycle : bottomUp(M))
    for (Function *F : Cycle)
      if (Functions.contains(F)) {
        holdAddresses(*F);
        discardIfRefused(*F);
      }
}

} // namespace seedpoint
