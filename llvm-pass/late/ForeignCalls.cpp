// A declaration or a pointer does not say what kind of code it leads to. So the
// call looks for the marker that the plugin puts before its own functions, and
// if there is none leaves the question to the runtime's stub.
#include "late/Boundary.h"
#include "late/QuickCall.h"
#include "late/Runtime.h"
#include "late/Switches.h"
#include "support/Callees.h"
#include "support/Conventions.h"
#include "support/Managed.h"
#include "support/Refusal.h"

namespace seedpoint {

bool isLibraryCall(const CallBase &Call, const TargetLibraryInfo &Library) {
  StringRef Name = externalName(Call);
  LibFunc Known;
  return !Name.empty() &&
         (Library.getLibFunc(Name, Known) ||
          any_of(ArrayRef<StringRef>{"__", "pthread_", "_ZSt", "_ZNS", "_ZNKS"},
                 [&](StringRef Prefix) { return Name.starts_with(Prefix); }));
}

bool stubCanForward(CallingConv::ID Convention, FunctionType *Signature,
                    AttributeList Attributes) {
  using namespace CallingConv;
  return is_contained({C, Fast, Swift, Tail, SwiftTail, Win64, X86_64_SysV},
                      Convention) &&
         !Attributes.hasAttrSomewhere(Attribute::Nest) &&
         !Attributes.hasAttrSomewhere(Attribute::SwiftError) &&
         none_of(Signature->subtypes(),
                 [](Type *T) { return T->isScalableTy(); });
}

/// Code that takes or gives a reference knows of the heap.
static bool passesReferences(const CallBase &Call) {
  for (unsigned I = 0; I < Call.getFunctionType()->getNumParams(); ++I)
    for (Type *T : {Call.getParamByValType(I), Call.getParamStructRetType(I)})
      if (T && containsManaged(T))
        return true;
  return any_of(Call.getFunctionType()->subtypes(), containsManaged);
}

/// These work on glibc's list of cleanups, and must find no record of ours at
/// its head. None of them waits.
static bool usesCleanupList(StringRef Name) {
  return Name.starts_with("__pthread_register_cancel") ||
         Name.starts_with("_pthread_cleanup_") ||
         is_contained({"longjmp", "_longjmp", "siglongjmp", "__longjmp_chk"},
                      Name);
}

static bool mayBeForeign(const CallBase &Call) {
  Function *Callee = calleeOf(Call);
  bool IsOurs = Callee && !Callee->isDeclarationForLinker() &&
                !Callee->isInterposable() &&
                !Callee->hasFnAttribute(ForeignAttribute) &&
                !maySwitchUnseen(Call);
  // The callers of a function that promises not to collect have no record.
  return !IsOurs && !isRuntimeCall(Call) && !passesReferences(Call) &&
         !Call.getFunction()->hasFnAttribute(LeafAttribute) &&
         !usesCleanupList(externalName(Call)) &&
         !(Call.isMustTailCall() && Call.getFunctionType()->isVarArg()) &&
         stubCanForward(Call.getCallingConv(), Call.getFunctionType(),
                        Call.getAttributes());
}

/// The dynamic loader takes its caller's search path and scope from the return
/// address, which must therefore be in this image and not in the stub.
static Function *callFromThisImage(Function &Loader) {
  Module &M = *Loader.getParent();
  std::string Name = ("seedpoint.from-image." + Loader.getName()).str();
  if (Function *Known = M.getFunction(Name))
    return Known;
  Function *Helper = createHelper(M, Loader.getFunctionType(), Name);
  IRBuilder<> B(&Helper->getEntryBlock());
  CallInst *Call = B.CreateCall(
      &Loader, to_vector_of<Value *>(make_pointer_range(Helper->args())));
  Call->setTailCallKind(CallInst::TCK_NoTail);
  B.CreateRet(Call);
  return Helper;
}

static Value *addressOfStub(IRBuilder<> &B, EntryPoint Stub, bool CopiesStack) {
  Module &M = *B.GetInsertBlock()->getModule();
  using enum EntryPoint;
  bool InX18 =
      LLVM_VERSION_MAJOR < 21 && Triple(M.getTargetTriple()).isAArch64();
  constexpr EntryPoint Stubs[2][2][2] = {
      {{sp_call, sp_call_x18}, {sp_call_stack, sp_call_stack_x18}},
      {{sp_callback, sp_callback_x18},
       {sp_callback_stack, sp_callback_stack_x18}}};
  auto *F = cast<Function>(
      declareEntryPoint(
          M, Stubs[Stub == sp_callback][CopiesStack][InX18],
          FunctionType::get(Type::getVoidTy(M.getContext()), false))
          .getCallee());
  // The dynamic linker's lazy resolver would lose the target.
  F->addFnAttr(Attribute::NonLazyBind);
  if (M.getCodeModel() != CodeModel::Large)
    return F;
  // Such code ignores that attribute, but the loader binds data at once.
  std::string Name = ("seedpoint.address." + F->getName()).str();
  GlobalVariable *Address = M.getNamedGlobal(Name);
  if (!Address)
    Address = new GlobalVariable(M, F->getType(), false,
                                 GlobalValue::InternalLinkage, F, Name);
  return B.CreateLoad(F->getType(), Address);
}

CallBase *callThroughStub(CallBase &Call, EntryPoint Stub, uint64_t Flags,
                          Value *Direct) {
  IRBuilder<> B(&Call);
  uint64_t Words = stackArgumentWords(Call);
  if (Words > SP_TARGET_MAX_WORDS)
    refuse(&Call, "a call passes more than 256 KiB of arguments by value",
           "pass a pointer to them");
  Flags |= Words << SP_TARGET_WORDS_SHIFT;
  Value *Target = Call.getCalledOperand();
  Value *Callee = addressOfStub(B, Stub, Words);
  if (Stub == EntryPoint::sp_call && !Flags && isa<Function>(Callee) &&
      Call.getCallingConv() == CallingConv::C)
    Callee = nearestCallStub(*cast<Function>(Callee));
  // The call itself is predicted, so a branch here would only add jumps.
  if (Direct) {
    Callee = B.CreateSelect(Direct, Target, Callee);
    cast<Instruction>(Callee)->setMetadata(
        LLVMContext::MD_unpredictable,
        MDBuilder(B.getContext()).createUnpredictable());
  }
  // A constant this large fits in no relocation.
  if (Flags)
    Target = B.CreatePtrAdd(createOpaqueCopy(B, Target), B.getInt64(Flags));

  FunctionType *Old = Call.getFunctionType();
  unsigned Fixed = Old->getNumParams();
  SmallVector<Type *> Types(Old->params());
  Types.push_back(Target->getType());
  SmallVector<Value *> Arguments(Call.args());
  Arguments.insert(Arguments.begin() + Fixed, Target);
  CallBase *New = recreateCall(
      Call, {FunctionType::get(Call.getType(), Types, Old->isVarArg()), Callee},
      Arguments);

  AttributeList Had = Call.getAttributes();
  SmallVector<AttributeSet> Parameters;
  for (unsigned I = 0; I < Call.arg_size(); ++I)
    Parameters.push_back(Had.getParamAttrs(I));
  Parameters.insert(Parameters.begin() + Fixed,
                    AttributeSet()
                        .addAttribute(B.getContext(), Attribute::Nest)
                        .addAttribute(B.getContext(), StubTargetAttribute));
  New->setAttributes(AttributeList::get(B.getContext(), Had.getFnAttrs(),
                                        Had.getRetAttrs(), Parameters));
  New->setCallingConv(Call.getCallingConv());
  if (auto *Plain = dyn_cast<CallInst>(New))
    Plain->setTailCall(Call.isTailCall() && !Call.hasByValArgument());
  return New;
}

Value *hasMarker(CallBase &Call) {
  IRBuilder<> B(&Call);
  Value *At =
      B.CreateAnd(B.CreatePtrToInt(Call.getCalledOperand(), B.getInt64Ty()),
                  ~uint64_t(SP_MARKER_DISTANCE));
  LoadInst *Word = B.CreateAlignedLoad(
      B.getInt32Ty(), B.CreateIntToPtr(At, B.getPtrTy()), Align(1), "marker");
  Word->setNoSanitizeMetadata();
  return B.CreateICmpEQ(Word, B.getInt32(SP_MARKER));
}

/// The prototypes of a `musttail` call must match, which leaves no room for the
/// stub's target. So the call to the stub is an ordinary tail call beside it.
static void routeMustTail(CallBase &Call) {
  Instruction *End = SplitBlockAndInsertIfThen(
      IRBuilder<>(&Call).CreateNot(hasMarker(Call)), Call.getIterator(),
      /*Unreachable=*/true,
      MDBuilder(Call.getContext()).createBranchWeights(1, 64));
  auto *Copy = cast<CallInst>(Call.clone());
  Copy->insertBefore(*End->getParent(), End->getIterator());
  CallBase *Routed = callThroughStub(*Copy, EntryPoint::sp_call);
  createReturn(Routed, End);
  Copy->eraseFromParent();
}

CallBase &routeForeignCall(CallBase &Call, const TargetLibraryInfo &Library) {
  if (switchesStacks(Call))
    return routeSwitch(Call);
  if (!mayBeForeign(Call))
    return Call;
  Function &F = *Call.getFunction();
  Function *Callee = Call.getCalledFunction();
  // A program that is not position-independent would take a stub's address.
  if (Callee && Callee->isDeclaration() && Callee->hasDefaultVisibility())
    Callee->setDSOLocal(false);
  if (Call.isMustTailCall()) {
    routeMustTail(Call);
    return Call;
  }

  bool ProbablyForeign = isLibraryCall(Call, Library);
  if (Callee && Call.getType()->isPointerTy() &&
      is_contained({"dlopen", "dlmopen", "dlsym", "dlvsym"},
                   externalName(Call))) {
    Call.setCalledFunction(callFromThisImage(*Callee));
    ProbablyForeign = true;
  }
  // The stub gives the same answer as the inline test, only later.
  bool Inline = !ProbablyForeign && !F.hasOptNone() && !F.hasMinSize() &&
                !Call.doesNotReturn() && !Call.hasFnAttr(Attribute::Cold);
  CallBase *New = callThroughStub(Call, EntryPoint::sp_call, 0,
                                  Inline ? hasMarker(Call) : nullptr);
  takePlaceOf(Call, *New);
  return *New;
}

} // namespace seedpoint
