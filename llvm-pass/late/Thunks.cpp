#include "late/Thunks.h"

#include "late/Runtime.h"
#include "support/Conventions.h"
#include "support/Records.h"

namespace seedpoint {

/// A result that comes back in at most two ordinary registers. A statepoint
/// miscompiles one that code generation decides to return through memory.
static bool fitsRegisters(Type *T) {
  auto IsScalar = [](Type *Part) {
    return Part->isPointerTy() || Part->isFloatTy() || Part->isDoubleTy() ||
           (Part->isIntegerTy() && Part->getIntegerBitWidth() <= 64);
  };
  if (auto *Struct = dyn_cast<StructType>(T))
    return is_contained({1u, 2u}, Struct->getNumElements()) &&
           all_of(Struct->elements(), IsScalar);
  return T->isVoidTy() || IsScalar(T);
}

bool Thunks::isPlain(const CallBase &Call) {
  // A thunk has the C convention, so it saves them where the walk finds them.
  if (!keepsFrameRegisters(Call.getCallingConv()))
    return false;
  // LLVM cannot lower a statepoint that calls through a hardened branch.
  StringRef Features =
      Call.getFunction()->getFnAttribute("target-features").getValueAsString();
  Function *Callee = Call.getCalledFunction();
  if ((Features.contains("+retpoline") || Features.contains("+lvi-cfi")) &&
      !(Callee && Callee->isDSOLocal()) && !isSite(Call))
    return false;
  // A variadic statepoint fails the verifier, or on x86-64 leaves %al unset.
  return !Call.getFunctionType()->isVarArg() && fitsRegisters(Call.getType());
}

static bool isDirect(const CallBase &Call) {
  return isa<Constant>(Call.getCalledOperand());
}

Function *Thunks::create(CallBase &Call, FunctionType *Signature,
                         AttributeList Attributes) {
  Function &Caller = *Call.getFunction();
  Function *Thunk = createHelper(
      M, Signature,
      "seedpoint.call." +
          (isDirect(Call) ? Call.getCalledOperand()->getName() : "indirect"));
  for (unsigned I = 0; I < Call.arg_size(); ++I)
    Thunk->addParamAttrs(
        I, AttrBuilder(M.getContext(), Attributes.getParamAttrs(I)));
  // These decide which registers carry vectors.
  for (StringRef Name :
       {"target-cpu", "target-features", "min-legal-vector-width"})
    if (Caller.hasFnAttribute(Name))
      Thunk->addFnAttr(Caller.getFnAttribute(Name));
  if (!keepsFrameRegisters(Call.getCallingConv())) {
    Thunk->addFnAttr("frame-pointer", "none");
    // AArch64 takes a callee that returns its first argument to preserve what
    // a C function does.
    Attributes =
        Attributes.removeParamAttribute(M.getContext(), 0, Attribute::Returned);
    if (Function *Known = Call.getCalledFunction())
      Known->removeParamAttr(0, Attribute::Returned);
  }

  IRBuilder<> B(&Thunk->getEntryBlock());
  SmallVector<Value *> Arguments(make_pointer_range(Thunk->args()));
  Value *Out =
      fitsRegisters(Call.getType()) ? nullptr : Arguments.pop_back_val();
  Value *Callee =
      isDirect(Call) ? Call.getCalledOperand() : Arguments.pop_back_val();
  CallInst *Inner = B.CreateCall(Call.getFunctionType(), Callee, Arguments);
  Inner->setTailCall(!Out && !Call.hasByValArgument());
  Inner->setCallingConv(Call.getCallingConv());
  Inner->setAttributes(Attributes);
  if (Out)
    B.CreateStore(Inner, Out);
  if (Signature->getReturnType()->isVoidTy())
    B.CreateRetVoid();
  else
    B.CreateRet(Inner);
  return Thunk;
}

CallBase &Thunks::wrap(CallBase &Call) {
  LLVMContext &Context = M.getContext();
  Function &Caller = *Call.getFunction();
  IRBuilder<> B(&Call);
  SmallVector<Value *> Arguments(Call.args());
  if (!isDirect(Call))
    Arguments.push_back(Call.getCalledOperand());
  AllocaInst *Out = nullptr;
  if (!fitsRegisters(Call.getType())) {
    const DataLayout &DL = M.getDataLayout();
    Out = createEntryAlloca(
        Caller,
        Call.getType()->isScalableTy()
            ? Call.getType()
            : ArrayType::get(B.getInt8Ty(),
                             DL.getTypeAllocSize(Call.getType())),
        "result");
    Out->setAlignment(std::max(Align(16), DL.getPrefTypeAlign(Call.getType())));
    Arguments.push_back(Out);
  }
  SmallVector<Type *> Types;
  for (Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  auto *Signature =
      FunctionType::get(Out ? B.getVoidTy() : Call.getType(), Types, false);
  AttributeList Attributes =
      Call.getAttributes().removeFnAttributes(Context).removeAttributesAtIndex(
          Context, AttributeList::ReturnIndex);

  Function *&Thunk =
      Made[{isDirect(Call) ? Call.getCalledOperand() : nullptr,
            Call.getFunctionType(), Signature, Attributes.getRawPointer(),
            Caller.getFnAttribute("target-features").getRawPointer(),
            reinterpret_cast<void *>(uintptr_t(Call.getCallingConv()))}];
  if (!Thunk)
    Thunk = create(Call, Signature, Attributes);

  if (auto *Invoke = dyn_cast<InvokeInst>(&Call))
    isolateNormalEdge(Invoke);
  CallBase *New = recreateCall(Call, Thunk, Arguments);
  New->setAttributes(Attributes);
  Call.replaceAllUsesWith(
      Out ? cast<Value>(BuilderAfter(New).CreateLoad(Call.getType(), Out))
          : New);
  Call.eraseFromParent();
  return *New;
}

} // namespace seedpoint
