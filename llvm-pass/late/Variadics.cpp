// An argument that goes through `...` waits in the callee's register save area
// or on the stack, and only va_arg learns its type. So nothing can update it,
// and the caller pins it instead. That serves whatever the callee does with its
// va_list. A hand-managed caller has no records, so its callee pins all the
// words in which arguments may be.
#include "late/Boundary.h"
#include "late/Pins.h"
#include "late/Runtime.h"
#include "support/Callees.h"
#include "support/LiveRanges.h"
#include "support/Managed.h"
#include "support/Opaque.h"
#include "support/Refusal.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace seedpoint {
namespace {

auto unnamedArguments(CallBase &Call) {
  return drop_begin(Call.args(), Call.getFunctionType()->getNumParams());
}

bool passesManaged(const Use &Argument) {
  Type *InMemory = cast<CallBase>(Argument.getUser())
                       ->getParamByValType(Argument.getOperandNo());
  return InMemory ? containsManaged(InMemory)
                  : containsManaged(Argument->getType()) &&
                        !isa<Constant>(Argument.get());
}

/// A small struct or union travels as integers, so any of those may be one.
bool mayPassReference(const Use &Argument, bool InIntegers) {
  Type *T = Argument->getType();
  bool IsWords = T->isIntegerTy(64) || T->isIntegerTy(128) || T->isArrayTy();
  return passesManaged(Argument) || opaqueKind(Argument) == Opaque::Carry ||
         (InIntegers && IsWords && !isa<Constant>(Argument.get()));
}

/// Even printf counts, since it reads a managed string for a `%s`.
bool mayReadReferences(CallBase &Call) {
  return Call.getFunctionType()->isVarArg() && mayCollect(Call);
}

void pinArgument(CallBase &Call, const Use &Argument, CallPins &Pinned) {
  IRBuilder<> B(&Call);
  if (Type *InMemory = Call.getParamByValType(Argument.getOperandNo())) {
    // The original may change during the call.
    uint64_t Bytes = Call.getDataLayout().getTypeAllocSize(InMemory);
    AllocaInst *Copy = createEntryAlloca(
        *Call.getFunction(), ArrayType::get(B.getInt8Ty(), Bytes), "passed");
    Copy->setAlignment(Align(8));
    B.CreateMemCpy(Copy, Align(8), Argument, Align(1), Bytes);
    Pinned.Locals.insert(Copy);
    return;
  }
  if (!containsManaged(Argument->getType()))
    return (void)Pinned.Words.insert(Argument);
  for (Value *Managed : extractManaged(B, Argument)) {
    Value *Bits = B.CreatePtrToInt(Managed, B.getInt64Ty());
    // With its low tag, a word could lie past an empty object.
    Pinned.Words.insert(
        isTagged(Managed->getType()) ? B.CreateAnd(Bits, ~uint64_t(7)) : Bits);
  }
}

void pinReceivedArguments(Function &F, PinsByCall &Pins) {
  auto Calls = collectingCalls(F);
  if (!F.isVarArg() || F.getCallingConv() != CallingConv::C || Calls.empty() ||
      !isCalledByUnknown(F) || collect<VAStartInst>(F).empty())
    return;
  constexpr unsigned ListWords = 4, BoundCount = 4;
  Type *Pointer = PointerType::getUnqual(F.getContext());
  AllocaInst *List =
      createEntryAlloca(F, ArrayType::get(Pointer, ListWords), "arguments");
  AllocaInst *Found =
      createEntryAlloca(F, ArrayType::get(Pointer, BoundCount), "bounds");
  IRBuilder<> B(afterAllocas(F));
  B.CreateIntrinsic(Intrinsic::vastart, Pointer, List);
  Value *ReturnAddress =
      B.CreateIntrinsic(Pointer, Intrinsic::returnaddress, B.getInt32(0));
  callLeaf(B, EntryPoint::sp_find_arguments, {List, ReturnAddress, Found});
  Value *Bounds[BoundCount];
  for (unsigned I = 0; I < BoundCount; ++I)
    Bounds[I] = B.CreateLoad(Pointer, B.CreateConstGEP1_64(Pointer, Found, I));
  for (Instruction *Point : Calls)
    if (auto *Call = cast<CallBase>(Point); !Call->isMustTailCall())
      Pins[Call].Ranges = {{Bounds[0], Bounds[1]}, {Bounds[2], Bounds[3]}};
}

} // namespace

void forwardVariadicCalls(Function &F, const TargetLibraryInfo &Library) {
  for (CallBase *Call : collect<CallBase>(F)) {
    Function *Callee = calleeOf(*Call);
    if (!mayReadReferences(*Call) || Call->isMustTailCall() ||
        isLibraryCall(*Call, Library) ||
        (Callee && Callee->hasFnAttribute(NativeAttribute)) ||
        none_of(unnamedArguments(*Call), [&](const Use &Argument) {
          return mayPassReference(Argument, mentionsManaged(F));
        }))
      continue;
    SmallVector<Value *> Arguments(Call->args());
    Arguments.push_back(Call->getCalledOperand());
    auto Types =
        map_to_vector(Arguments, [](Value *V) { return V->getType(); });
    Function *Forward = createHelper(
        *F.getParent(), FunctionType::get(Call->getType(), Types, false),
        "seedpoint.variadic");
    AttributeList Attributes =
        Call->getAttributes().removeFnAttributes(F.getContext());
    Forward->setAttributes(Attributes);
    for (StringRef Name : {"target-cpu", "target-features"})
      if (F.hasFnAttribute(Name))
        Forward->addFnAttr(F.getFnAttribute(Name));
    Forward->addFnAttr(PreparedAttribute);
    Forward->setUWTableKind(UWTableKind::Async);

    IRBuilder<> B(&Forward->getEntryBlock());
    SmallVector<Value *> Passed(make_pointer_range(Forward->args()));
    Value *Target = Passed.pop_back_val();
    CallInst *Inner = B.CreateCall(Call->getFunctionType(), Target, Passed);
    Inner->setCallingConv(Call->getCallingConv());
    Inner->setAttributes(Attributes);
    Inner->getType()->isVoidTy() ? B.CreateRetVoid() : B.CreateRet(Inner);

    CallBase *New = recreateCall(*Call, Forward, Arguments);
    New->setAttributes(Attributes);
    Call->replaceAllUsesWith(New);
    Call->eraseFromParent();
  }
}

void pinVariadicArguments(Function &F, const TargetLibraryInfo &Library,
                          bool ModuleUsesHeap, PinsByCall &Pins) {
  for (CallBase *Call : collect<CallBase>(F)) {
    if (!mayReadReferences(*Call))
      continue;
    if (Call->isMustTailCall()) {
      if (any_of(unnamedArguments(*Call), passesManaged))
        refuse(Call,
               "a 'musttail' call passes a reference through '...', and leaves "
               "no frame to keep its object in place",
               "make it an ordinary call");
      continue;
    }
    for (const Use &Argument : unnamedArguments(*Call))
      if (mayPassReference(Argument,
                           ModuleUsesHeap && !isLibraryCall(*Call, Library)))
        pinArgument(*Call, Argument, Pins[Call]);
  }
  if (ModuleUsesHeap)
    pinReceivedArguments(F, Pins);
}

} // namespace seedpoint
