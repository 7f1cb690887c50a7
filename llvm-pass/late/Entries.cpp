// Foreign code can call any function that is exported or whose address is
// taken. Such a function first tests whether its thread is outside. If so, the
// runtime's stub brings the thread in, and calls the function again.
#include "late/Boundary.h"
#include "late/DebugValues.h"
#include "late/Runtime.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Opaque.h"

namespace seedpoint {

/// Resolvers and the like are native only because they run before a thread has
/// thread-local storage, or have no frame.
bool mayUseRuntime(const Function &F) {
  auto Resolves = [&](const GlobalIFunc &Indirect) {
    return Indirect.getResolverFunction() == &F;
  };
  return !F.hasFnAttribute(ForeignAttribute) &&
         !F.hasFnAttribute(Attribute::Naked) &&
         !F.getName().starts_with("__llvm_") &&
         !F.getName().starts_with("seedpoint.") &&
         none_of(F.getParent()->ifuncs(), Resolves);
}

static bool hasGuardedEntry(const Function &F) {
  return (!F.hasLocalLinkage() || F.hasAddressTaken() ||
          F.hasFnAttribute(NativeCallerAttribute)) &&
         mayUseRuntime(F);
}

static bool cannotReachHeap(Function &F, unsigned Depth);

/// A poll does nothing while its thread is outside.
static bool cannotReachHeap(Instruction &I, unsigned Depth) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || Call->isInlineAsm() || isCallTo(Call, EntryPoint::sp_safepoint))
    return true;
  if (isa<IntrinsicInst>(Call))
    return !returnsTwice(*Call) && !isa<GCStatepointInst>(Call);
  // A function that switches stacks by assembly must not bring its thread in.
  if (Function *Callee = calleeOf(*Call); Callee && isFinalDefinition(*Callee))
    return Depth && (isInstrumented(*Callee) || isAssembly(*Callee)) &&
           cannotReachHeap(*Callee, Depth - 1);
  return !isRuntimeCall(*Call) && !libraryCopy(*Call) &&
         isKnownLeaf(externalName(*Call), Call->getFunctionType());
}

static bool cannotReachHeap(Function &F, unsigned Depth) {
  return !mentionsManaged(F) && all_of(instructions(F), [&](Instruction &I) {
    return cannotReachHeap(I, Depth);
  });
}

bool needsEntryTest(Function &F) {
  return hasGuardedEntry(F) && (!isInstrumented(F) || !cannotReachHeap(F, 1));
}

static void addMarker(Function &F) {
  if (F.hasPrefixData() || F.hasFnAttribute("patchable-function-prefix"))
    return;
  // A function that asks for an alignment keeps it, and its callers find the
  // marker through the stub.
  uint64_t Bytes =
      std::max<uint64_t>(SP_MARKER_DISTANCE, F.getAlign().valueOrOne().value());
  if (Bytes == SP_MARKER_DISTANCE)
    F.setAlignment(Align(2 * SP_MARKER_DISTANCE));
  SmallVector<uint32_t> Words(Bytes / 4);
  Words[(Bytes - SP_MARKER_DISTANCE) / 4] = SP_MARKER;
  // -fsanitize=function puts two words of its own after these.
  if (F.hasMetadata(LLVMContext::MD_func_sanitize))
    Words.pop_back_n(2);
  F.setPrefixData(ConstantDataArray::get(F.getContext(), Words));
}

static bool returnsReference(const Function &F) {
  return containsManaged(F.getReturnType()) ||
         any_of(F.args(), [](const Argument &Parameter) {
           return Parameter.hasStructRetAttr() &&
                  containsManaged(Parameter.getParamStructRetType());
         });
}

static void callAgain(Function &F, Value *IsOutside, Instruction *At) {
  Instruction *End = SplitBlockAndInsertIfThen(
      IsOutside, At->getIterator(), /*Unreachable=*/true,
      MDBuilder(F.getContext()).createBranchWeights(1, 1 << 20));
  CallInst *Call =
      CallInst::Create(&F, to_vector_of<Value *>(make_pointer_range(F.args())),
                       "", End->getIterator());
  Call->setCallingConv(F.getCallingConv());
  Call->setAttributes(F.getAttributes().removeFnAttributes(F.getContext()));
  Call->addFnAttr(Attribute::get(F.getContext(), LeafAttribute));
  Call->setTailCall();
  createReturn(
      callThroughStub(*Call, EntryPoint::sp_callback,
                      returnsReference(F) ? SP_TARGET_RETURNS_REFERENCE : 0),
      End);
  Call->eraseFromParent();
}

/// For a function whose arguments no stub can pass on. If it is left by a jump
/// or a tail call, the thread stays in until the foreign call returns.
static void enterInPlace(Function &F, Value *IsOutside, Instruction *At) {
  BasicBlock *Inside = At->getParent();
  IRBuilder<> B(ifRarely(IsOutside, At));
  CallInst *Entered = callLeaf(B, EntryPoint::sp_enter, {}, B.getInt64Ty());
  auto Returns = collect<ReturnInst>(F);
  erase_if(Returns, [&](ReturnInst *Return) {
    return returnsReference(F) || !F.isVarArg() ||
           Return->getParent()->getTerminatingMustTailCall();
  });
  if (Returns.empty())
    return;
  B.SetInsertPoint(At);
  PHINode *Token = B.CreatePHI(B.getInt64Ty(), 2);
  Token->addIncoming(B.getInt64(0), Inside);
  Token->addIncoming(Entered, Entered->getParent());
  for (ReturnInst *Return : Returns) {
    B.SetInsertPoint(Return);
    B.SetInsertPoint(ifRarely(B.CreateIsNotNull(Token), Return));
    callLeaf(B, EntryPoint::sp_leave, Token);
  }
}

void guardEntry(Function &F, bool Test, Runtime &RT) {
  if (hasGuardedEntry(F))
    addMarker(F);
  if (!Test)
    return;
  gatherAllocas(F);
  Instruction *At = afterAllocas(F);
  IRBuilder<> B(At);
  B.SetCurrentDebugLocation({});
  auto LoadOutside = [&] {
    LoadInst *Where = B.CreateAlignedLoad(
        B.getInt32Ty(), RT.field(B, offsetof(sp_mutator, outside)), Align(4),
        "outside");
    Where->setNoSanitizeMetadata();
    return Where;
  };
  if (F.getName() == "main" && isInstrumented(F)) {
    // gdb finds the body only past a frame pointer, and with no call before the
    // first branch.
    F.addFnAttr("frame-pointer", "all");
    B.SetInsertPoint(ifRarely(B.CreateIsNull(LoadOutside()), At));
    callLeaf(B, EntryPoint::sp_leave, B.getInt64(0));
    B.SetInsertPoint(At);
  }
  // libstdc++ starts a thread from its own compiled code, and the first
  // instrumented function on it is `std::thread::_State_impl<...>::_M_run()`.
  if (F.getName().starts_with("_ZNSt6thread11_State_implI") &&
      F.getName().ends_with("E6_M_runEv") && F.arg_size() == 1)
    callLeaf(B, EntryPoint::sp_thread_adopt_announced, F.getArg(0));

  LoadInst *Where = LoadOutside();
  static_assert((SP_OUTSIDE_SWITCHING & 1) && !(SP_OUTSIDE_OTHERWISE & 1));
  Value *IsOutside =
      isInstrumented(F) ? B.CreateIsNotNull(Where)
      : mentionsManaged(F)
          ? B.CreateIsNotNull(B.CreateAnd(Where, 1))
          : B.CreateICmpEQ(Where, B.getInt32(SP_OUTSIDE_FOREIGN));
  if (!F.isVarArg() && stubCanForward(F.getCallingConv(), F.getFunctionType(),
                                      F.getAttributes()))
    callAgain(F, IsOutside, At);
  else
    enterInPlace(F, IsOutside, At);
  hideEntryTest(F, At);
}

} // namespace seedpoint
