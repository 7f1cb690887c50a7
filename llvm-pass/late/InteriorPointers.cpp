// Finding the object around an address costs the collector a search, which it
// skips until the program has said that a heap slot may point into an object.
// This step makes the program say so in time.
//
// An interior pointer is made by arithmetic or by a cast. It cannot reach the
// heap without being stored, returned, or passed to code that may store it. So
// the function that made it calls sp_note_interior before the first of those.
// A value that a function loads or is given was announced by its maker.
//
// Most pointers to fields are only passed to functions that read and write
// through them. Such a function in another file says so by defining a symbol,
// which the caller refers to weakly.
#include "late/Boundary.h"
#include "late/Late.h"
#include "late/Runtime.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/ModuleOptions.h"
#include "support/Opaque.h"
#include "support/Slots.h"

namespace seedpoint {
namespace {

/// A tagged word always points at a start, so it carries nothing.
bool holdsReference(const Type *T) {
  return isInSpace(T, SP_REF_ADDRESS_SPACE) ||
         (T->isAggregateType() && any_of(T->subtypes(), holdsReference));
}

bool makesInteriorPointer(Instruction &I) {
  if (!holdsReference(I.getType()))
    return false;
  if (auto *Step = dyn_cast<GetElementPtrInst>(&I))
    return !Step->hasAllZeroIndices();
  if (auto *Call = dyn_cast<CallBase>(&I))
    return Call->isInlineAsm() || opaqueKind(Call) == Opaque::Cast ||
           Call->getIntrinsicID() == Intrinsic::ptrmask;
  return isa<IntToPtrInst, AddrSpaceCastInst>(I);
}

/// Whether the result of `I` may be one of the references that it is given.
bool passesOn(const Instruction &I) {
  if (!holdsReference(I.getType()))
    return false;
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Call->getIntrinsicID() != Intrinsic::masked_gather;
  return !isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst, CallBase>(I);
}

/// The parameter that receives an argument, if its body is the one that runs.
Argument *parameterFor(const Use &U) {
  auto *Call = dyn_cast<CallBase>(U.getUser());
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && isFinalDefinition(*Callee) && !isAssembly(*Callee) &&
                 !Callee->hasFnAttribute(LoweredAttribute) &&
                 U.getOperandNo() < Callee->arg_size()
             ? Callee->getArg(U.getOperandNo())
             : nullptr;
}

/// Whether a use puts its reference where this step cannot follow it.
bool leavesSight(const Use &U) {
  User *By = U.getUser();
  if (isa<StoreInst>(By))
    return U.getOperandNo() == 0;
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(By))
    return U.getOperandNo() == By->getNumOperands() - 1;
  auto *Call = dyn_cast<CallBase>(By);
  if (!Call)
    return isa<ReturnInst>(By);
  if (isa<IntrinsicInst>(Call))
    return U->getType()->isVectorTy() && Call->mayWriteToMemory() &&
           U.getOperandNo() == 0;
  // A weak reference makes its own announcement.
  if (isRuntimeCall(*Call))
    return isCallTo(Call, EntryPoint::sp_handle_new) ||
           isCallTo(Call, EntryPoint::sp_handle_set) ||
           kindOf(entryPointOf(*Call)) == EntryKind::MayCollect;
  // What goes into a union may come out of it anywhere.
  return isAmbiguous(Call->getType()) ||
         (opaqueKind(Call) == Opaque::None && !parameterFor(U));
}

/// The values that may leave sight, in their own function or in a callee.
class Escapes {
public:
  explicit Escapes(ArrayRef<Function *> Functions) {
    for (Function *F : Functions)
      for (Instruction &I : instructions(*F))
        for (const Use &U : I.operands())
          if (holdsReference(U->getType()) && leavesSight(U))
            Values.insert(U.get());
    for (size_t Next = 0; Next < Values.size(); ++Next)
      addOrigins(Values[Next]);
  }

  bool contains(Value *V) const { return Values.contains(V); }
  bool happensAt(const Use &U) const {
    return leavesSight(U) || Values.contains(parameterFor(U));
  }

private:
  void addOrigins(Value *V) {
    if (auto *I = dyn_cast<Instruction>(V); I && passesOn(*I))
      for (Value *Operand : I->operands())
        if (holdsReference(Operand->getType()))
          Values.insert(Operand);
    if (auto *Parameter = dyn_cast<Argument>(V))
      for (const Use &Callee : Parameter->getParent()->uses())
        if (auto *Call = dyn_cast<CallBase>(Callee.getUser());
            Call && Call->getCalledFunction() == Parameter->getParent())
          Values.insert(Call->getArgOperand(Parameter->getArgNo()));
  }

  SetVector<Value *> Values;
};

/// Each file calls the runtime once, and then only tests a flag of its own.
GlobalVariable *notedFlag(Module &M) {
  constexpr StringLiteral Name = "seedpoint.interior-noted";
  if (GlobalVariable *Known = M.getNamedGlobal(Name))
    return Known;
  Type *Byte = Type::getInt8Ty(M.getContext());
  auto *Flag = new GlobalVariable(M, Byte, false, GlobalValue::InternalLinkage,
                                  Constant::getNullValue(Byte), Name);
  Flag->setNoSanitizeMetadata();
  return Flag;
}

/// The function that makes the call, and keeps the caller's registers.
Function *noteFunction(Module &M, bool AsksOfCallee) {
  StringRef Name =
      AsksOfCallee ? "seedpoint.note-callee" : "seedpoint.note-interior";
  if (Function *Known = M.getFunction(Name))
    return Known;
  IRBuilder<> B(M.getContext());
  SmallVector<Type *, 1> Parameters(AsksOfCallee, B.getPtrTy());
  Function *F = createHelper(
      M, FunctionType::get(B.getVoidTy(), Parameters, false), Name);
  F->setCallingConv(CallingConv::PreserveMost);
  F->addFnAttr(Attribute::Cold);
  F->addFnAttr(LeafAttribute);
  F->setDoesNotThrow();
  B.SetInsertPoint(&F->getEntryBlock());
  Value *Noted = B.getInt8(1);
  if (AsksOfCallee)
    Noted =
        callLeaf(B, EntryPoint::sp_note_callee, F->getArg(0), B.getInt8Ty());
  else
    callLeaf(B, EntryPoint::sp_note_interior);
  B.CreateAlignedStore(Noted, notedFlag(M), Align(1))
      ->setAtomic(AtomicOrdering::Monotonic);
  B.CreateRetVoid();
  return F;
}

Value *isNotYetNoted(IRBuilder<> &B) {
  LoadInst *Noted = B.CreateAlignedLoad(
      B.getInt8Ty(), notedFlag(*B.GetInsertBlock()->getModule()), Align(1));
  Noted->setAtomic(AtomicOrdering::Unordered);
  return B.CreateIsNull(Noted);
}

/// A function promises by a symbol that it `keeps-no.N` of its parameter N, or
/// that it `announces` the pointers that it makes.
std::string promiseName(const Function &F, const Twine &What) {
  return ("seedpoint." + What + "." +
          GlobalValue::dropLLVMManglingEscape(F.getName()))
      .str();
}

/// A JIT has no linker to ask, and a symbol's version has a meaning to one.
bool canPromise(const Function &F) {
  return !F.hasLocalLinkage() && !F.getName().contains('@') &&
         !loadOptions(*F.getParent()).MutatorOffset;
}

/// Whether it may be given a reference, or the address of one.
bool takesPointer(const Function &F) {
  return any_of(F.args(), [](const Argument &Parameter) {
    return Parameter.getType()->isPointerTy() ||
           holdsReference(Parameter.getType());
  });
}

bool isReferenceVariable(Value *Argument) {
  Type *Declared = Argument->getType()->isPointerTy()
                       ? declaredType(getUnderlyingObject(Argument))
                       : nullptr;
  return Declared && holdsReference(Declared);
}

/// Whether an argument is an object, or a variable that holds a reference.
bool reachesSlots(Value *Argument) {
  if (holdsReference(Argument->getType()))
    return !isa<Constant>(Argument);
  return isReferenceVariable(Argument) ||
         (Argument->getType()->isPointerTy() &&
          addressTakenFrom(getUnderlyingObject(Argument)));
}

/// Whether the callee could return or store a pointer into an object. Of the C
/// library, only the functions with an `endptr` or a `saveptr` store one.
bool mayAdvance(CallBase &Call, const TargetLibraryInfo &Library) {
  if (!isLibraryCall(Call, Library) || holdsReference(Call.getType()))
    return any_of(Call.args(), reachesSlots);
  StringRef Name = externalName(Call);
  return (Name.contains("strto") || Name.contains("wcsto")) &&
         any_of(drop_begin(Call.args()), reachesSlots);
}

/// A file that has no references does not know which pointers are some.
void definePromises(Function &F, const Escapes &Known, bool UsesHeap) {
  if (isAssembly(F) || !canPromise(F))
    return;
  auto Promise = [&](const Twine &What) {
    GlobalAlias::create(GlobalValue::WeakAnyLinkage, promiseName(F, What),
                        notedFlag(*F.getParent()))
        ->setVisibility(GlobalValue::HiddenVisibility);
  };
  if (UsesHeap && takesPointer(F) && !F.hasLinkOnceLinkage())
    Promise("announces");
  for (Argument &Parameter : F.args())
    if (isFinalDefinition(F) && holdsReference(Parameter.getType()) &&
        !Known.contains(&Parameter))
      Promise("keeps-no." + Twine(Parameter.getArgNo()));
}

bool isInOtherFile(const Function *F) {
  return F && F->isDeclaration() && !F->isIntrinsic() &&
         entryPointOf(F) == EntryPoint::None &&
         !F->getName().starts_with("seedpoint.") && canPromise(*F);
}

/// The address of a promise, which is null if the function did not make it.
Constant *findPromise(Function &F, const Twine &What) {
  auto *Symbol = cast<GlobalVariable>(F.getParent()->getOrInsertGlobal(
      promiseName(F, What), Type::getInt8Ty(F.getContext())));
  Symbol->setLinkage(GlobalValue::ExternalWeakLinkage);
  Symbol->setVisibility(GlobalValue::HiddenVisibility);
  return Symbol;
}

/// The promise that would make a use harmless, if there can be one.
Constant *promiseFor(const Use &U) {
  auto *Call = dyn_cast<CallBase>(U.getUser());
  return Call && isInOtherFile(Call->getCalledFunction())
             ? findPromise(*Call->getCalledFunction(),
                           "keeps-no." + Twine(U.getOperandNo()))
             : nullptr;
}

/// Assembly, and C that never includes our header, announces nothing. So a
/// constructor does, if the file may get a pointer from such code.
void noteUnknownCallees(Module &M) {
  TargetLibraryInfoImpl Names{Triple(M.getTargetTriple())};
  TargetLibraryInfo Library(Names);
  auto Advances = [&](const Use &U) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    if (Call && Call->isCallee(&U))
      return mayAdvance(*Call, Library);
    // It may be called through a pointer.
    return any_of(cast<Function>(U.get())->getFunctionType()->params(),
                  holdsReference);
  };
  SmallVector<Constant *> Promises;
  for (Function &F : M)
    if (!F.use_empty() && isInOtherFile(&F) && takesPointer(F) &&
        any_of(F.uses(), Advances))
      Promises.push_back(findPromise(F, "announces"));
  if (Promises.empty())
    return;
  IRBuilder<> B(M.getContext());
  Function *Check = createHelper(M, FunctionType::get(B.getVoidTy(), false),
                                 "seedpoint.check-callees");
  B.SetInsertPoint(&Check->getEntryBlock());
  B.SetInsertPoint(B.CreateRetVoid());
  Value *Missing = B.getFalse();
  for (Constant *Promise : Promises)
    Missing = B.CreateOr(B.CreateIsNull(Promise), Missing);
  B.SetInsertPoint(ifRarely(Missing, &*B.GetInsertPoint()));
  callLeaf(B, EntryPoint::sp_note_interior);
  appendToGlobalCtors(M, Check, /*Priority=*/1);
}

/// A pointer may lead to code that no file names, as one from dlsym does. If
/// that stores a reference in the heap it must call sp_remember, which
/// announces. What it hands back is announced here.
void notePointerCallees(Function &F) {
  for (CallBase *Call : collect<CallBase>(F)) {
    if (!Call->isIndirectCall() || !(holdsReference(Call->getType()) ||
                                     any_of(Call->args(), isReferenceVariable)))
      continue;
    IRBuilder<> B(Call);
    B.SetInsertPoint(ifRarely(B.CreateNot(hasMarker(*Call)), Call));
    B.SetInsertPoint(ifRarely(isNotYetNoted(B), &*B.GetInsertPoint()));
    B.SetCurrentDebugLocation(Call->getDebugLoc());
    B.CreateCall(noteFunction(*F.getParent(), /*AsksOfCallee=*/true),
                 Call->getCalledOperand())
        ->setCallingConv(CallingConv::PreserveMost);
  }
}

struct Escape {
  Instruction *At;
  Constant *Promise = nullptr;
};

void noteBefore(Escape Where) {
  Instruction *At = Where.At;
  // Nothing may come between a tail call that must be one, and its return.
  if (CallInst *Tail = At->getParent()->getTerminatingMustTailCall();
      Tail && Tail->comesBefore(At))
    At = Tail;
  Module &M = *At->getModule();
  IRBuilder<> B(At);
  Value *IsNew = isNotYetNoted(B);
  if (Where.Promise)
    IsNew = B.CreateAnd(B.CreateIsNull(Where.Promise), IsNew);
  B.SetInsertPoint(ifRarely(IsNew, At));
  B.SetCurrentDebugLocation(At->getDebugLoc());
  B.CreateCall(noteFunction(M, /*AsksOfCallee=*/false))
      ->setCallingConv(CallingConv::PreserveMost);
}

/// Where a pointer made here escapes. A block needs only the first place that
/// no promise can excuse.
SmallVector<Escape> findEscapes(Function &F, const Escapes &Known) {
  SetVector<Instruction *> Made;
  for (Instruction &I : instructions(F))
    if (makesInteriorPointer(I))
      Made.insert(&I);
  SmallVector<Escape> Found;
  MapVector<BasicBlock *, Instruction *> First;
  for (size_t Next = 0; Next < Made.size(); ++Next)
    for (const Use &U : Made[Next]->uses()) {
      auto *By = cast<Instruction>(U.getUser());
      if (passesOn(*By))
        Made.insert(By);
      if (!Known.happensAt(U))
        continue;
      if (Constant *Promise = promiseFor(U)) {
        Found.push_back({By, Promise});
        continue;
      }
      Instruction *&Earliest = First[By->getParent()];
      if (!Earliest || By->comesBefore(Earliest))
        Earliest = By;
    }
  for (auto [Block, At] : First)
    Found.push_back({At});
  return Found;
}

} // namespace

void noteInteriorPointers(ArrayRef<Function *> Functions) {
  if (Functions.empty())
    return;
  Module &M = *Functions.front()->getParent();
  bool UsesHeap = any_of(M, mentionsManaged);
  Escapes Known(Functions);
  for (Function *F : Functions) {
    definePromises(*F, Known, UsesHeap);
    for (Escape Where : findEscapes(*F, Known))
      noteBefore(Where);
    notePointerCallees(*F);
  }
  if (UsesHeap)
    noteUnknownCallees(M);
}

} // namespace seedpoint
