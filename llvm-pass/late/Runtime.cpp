#include "late/Runtime.h"

#include "late/Late.h"
#include "support/Callees.h"
#include "support/Managed.h"

namespace seedpoint {

GlobalVariable *Runtime::mutator() {
  GlobalVariable *Known = M.getNamedGlobal(SP_MUTATOR_SYMBOL);
  bool InExecutable = M.getPIELevel() != PIELevel::Default;
  if (Known && !(InExecutable && Known->isDeclaration()))
    return Known;
  IRBuilder<> B(M.getContext());
  Type *Word = B.getInt64Ty();
  auto *T = StructType::get(Word, Word, B.getInt32Ty(), B.getInt32Ty(),
                            B.getPtrTy(), Word);
  static_assert(sizeof(sp_mutator) == 40 &&
                offsetof(sp_mutator, block_states) == 24);
  auto *Variable = new GlobalVariable(M, T, false, GlobalValue::ExternalLinkage,
                                      nullptr, SP_MUTATOR_SYMBOL, nullptr,
                                      GlobalValue::InitialExecTLSModel);
  Variable->setAlignment(Align(8));
  if (!InExecutable)
    return Variable;
  // The program has declared it too.
  if (Known) {
    Variable->takeName(Known);
    Known->replaceAllUsesWith(Variable);
    Known->eraseFromParent();
  }
  // An executable that defines the variable reaches it at a fixed offset, with
  // no load from the GOT and no register.
  Constant *Zero = B.getInt64(0);
  Variable->setInitializer(ConstantStruct::get(
      T, Zero, Zero, B.getInt32(0), B.getInt32(SP_OUTSIDE_OTHERWISE),
      M.getOrInsertGlobal(SP_DETACHED_STATE_SYMBOL, B.getInt8Ty()), Zero));
  Variable->setLinkage(GlobalValue::WeakAnyLinkage);
  Variable->setComdat(M.getOrInsertComdat(SP_MUTATOR_SYMBOL));
  Variable->setThreadLocalMode(GlobalValue::LocalExecTLSModel);
  Variable->setDSOLocal(true);
  Variable->setNoSanitizeMetadata();
  return Variable;
}

/// Code generation takes the thread pointer for a constant of the function. So
/// assembly with a side effect reads it, anew at each use.
Value *Runtime::findOnAArch64(IRBuilder<> &B) {
  auto Assembly = [&](Type *Result, StringRef Text, bool HasEffect) {
    return B.CreateCall(InlineAsm::get(FunctionType::get(Result, false), Text,
                                       "=r", HasEffect));
  };
  if (!MutatorOffset && mutator()->isDSOLocal())
    return Assembly(B.getPtrTy(),
                    "mrs $0, tpidr_el0\n"
                    "add $0, $0, :tprel_hi12:" SP_MUTATOR_SYMBOL "\n"
                    "add $0, $0, :tprel_lo12_nc:" SP_MUTATOR_SYMBOL,
                    true);
  Value *Distance =
      MutatorOffset
          ? static_cast<Value *>(B.getInt64(*MutatorOffset))
          : Assembly(B.getInt64Ty(),
                     "adrp $0, :gottprel:" SP_MUTATOR_SYMBOL "\n"
                     "ldr $0, [$0, :gottprel_lo12:" SP_MUTATOR_SYMBOL "]",
                     false);
  return B.CreatePtrAdd(Assembly(B.getPtrTy(), "mrs $0, tpidr_el0", true),
                        Distance);
}

Value *Runtime::field(IRBuilder<> &B, uint64_t Offset) {
  if (Triple(M.getTargetTriple()).isAArch64()) {
    // No call lies between two fields that are read one after the other.
    if (!Recent || !isStillCurrent(B))
      Recent = findOnAArch64(B);
    return B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Recent, Offset);
  }
  // On x86-64 each access names the thread's segment, unless this forbids it.
  B.GetInsertBlock()->getParent()->removeFnAttr("indirect-tls-seg-refs");
  if (!MutatorOffset)
    return B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), mutator(), Offset);
  constexpr unsigned SegmentFS = 257;
  return B.CreateIntToPtr(B.getInt64(*MutatorOffset + Offset),
                          B.getPtrTy(SegmentFS));
}

bool Runtime::isStillCurrent(const IRBuilder<> &B) const {
  BasicBlock::iterator At = B.GetInsertPoint();
  for (unsigned Left = 16; Left && At != B.GetInsertBlock()->begin(); --Left) {
    if (&*--At == Recent)
      return true;
    if (isa<CallBase>(*At))
      break;
  }
  return false;
}

FunctionCallee Runtime::slowPath(EntryPoint Entry, Type *Result,
                                 ArrayRef<Type *> Parameters) {
  FunctionCallee Callee =
      declareEntryPoint(M, Entry, FunctionType::get(Result, Parameters, false));
  auto *F = cast<Function>(Callee.getCallee());
  F->setCallingConv(CallingConv::PreserveMost);
  F->addFnAttr(Attribute::Cold);
  // The dynamic linker's lazy resolver does not preserve those registers.
  F->addFnAttr(Attribute::NonLazyBind);

  // A jump would need a register for its target, and has none to spare.
  if (M.getCodeModel() == CodeModel::Large)
    return Callee;

  // Called through the GOT, the address would be hoisted out of each loop into
  // a register. A jump near the caller keeps the call direct.
  std::string NearName = (NearPrefix + symbolOf(Entry)).str();
  if (Function *Known = M.getFunction(NearName))
    return Known;
  Function *Near = createHelper(M, Callee.getFunctionType(), NearName);
  Near->setCallingConv(CallingConv::PreserveMost);
  Near->addFnAttr(Attribute::Cold);
  Near->addFnAttr("frame-pointer", "none");
  IRBuilder<> B(&Near->getEntryBlock());
  CallInst *Jump = B.CreateCall(
      Callee, to_vector_of<Value *>(make_pointer_range(Near->args())));
  Jump->setCallingConv(CallingConv::PreserveMost);
  Jump->setTailCallKind(CallInst::TCK_MustTail);
  if (Result->isVoidTy())
    B.CreateRetVoid();
  else
    B.CreateRet(Jump);
  return Near;
}

CallInst *callLeaf(IRBuilder<> &B, EntryPoint Entry,
                   ArrayRef<Value *> Arguments, Type *Result) {
  SmallVector<Type *, 2> Types;
  for (Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  CallInst *Call = B.CreateCall(
      declareEntryPoint(
          *B.GetInsertBlock()->getModule(), Entry,
          FunctionType::get(Result ? Result : B.getVoidTy(), Types, false)),
      Arguments);
  Call->addFnAttr(Attribute::get(B.getContext(), LeafAttribute));
  // The early phase says the same, so lowering twice changes nothing.
  if (Function *Callee = calleeOf(*Call); Callee && neverCollects(Entry))
    Callee->setDoesNotThrow();
  return Call;
}

Value *mayBeInHeap(IRBuilder<> &B, Runtime &RT, Value *Word) {
  Value *Mask = B.CreateLoad(B.getInt64Ty(),
                             RT.field(B, offsetof(sp_mutator, block_mask)));
  Value *States = B.CreateLoad(B.getPtrTy(),
                               RT.field(B, offsetof(sp_mutator, block_states)));
  Value *Index =
      B.CreateAnd(B.CreateLShr(B.CreateBitOrPointerCast(Word, B.getInt64Ty()),
                               SP_BLOCK_SHIFT),
                  Mask);
  return B.CreateIsNotNull(
      B.CreateLoad(B.getInt8Ty(), B.CreatePtrAdd(States, Index)));
}

Instruction *ifRarely(Value *Condition, Instruction *At) {
  return SplitBlockAndInsertIfThen(
      Condition, At->getIterator(), false,
      MDBuilder(At->getContext()).createBranchWeights(1, 1 << 20));
}

Function *createHelper(Module &M, FunctionType *Signature, const Twine &Name) {
  Function *F = Function::createWithDefaultAttr(
      Signature, GlobalValue::InternalLinkage, 0, Name, &M);
  for (StringRef Mark : {NativeAttribute, PreparedAttribute, LoweredAttribute})
    F->addFnAttr(Mark);
  F->addFnAttr(Attribute::NoInline);
  F->addFnAttr("nooutline");
  F->setUWTableKind(UWTableKind::Async);
  BasicBlock::Create(M.getContext(), "entry", F);
  return F;
}

void registerImage(Module &M, Runtime &RT) {
  // Every object of an image has the same copy, and the linker keeps one. An
  // object of another version brings its own, which the runtime refuses.
  std::string Prefix = "seedpoint.image.v" + utostr(SP_IMAGE_VERSION);
  if (M.getNamedGlobal(Prefix))
    return;
  IRBuilder<> B(M.getContext());
  Comdat *Group = M.getOrInsertComdat(Prefix);
  auto Share = [&](GlobalObject *Object) {
    Object->setLinkage(GlobalValue::LinkOnceODRLinkage);
    Object->setVisibility(GlobalValue::HiddenVisibility);
    Object->setComdat(Group);
  };
  auto Bound = [&](const Twine &Name) {
    auto *Symbol =
        new GlobalVariable(M, B.getInt8Ty(), true,
                           GlobalValue::ExternalWeakLinkage, nullptr, Name);
    Symbol->setVisibility(GlobalValue::HiddenVisibility);
    return Symbol;
  };
  Constant *Fields = ConstantStruct::getAnon(
      {B.getInt64(SP_IMAGE_VERSION), Bound("__start_" SP_MAPS_SECTION),
       Bound("__stop_" SP_MAPS_SECTION), Bound("__start_" SP_GLOBALS_SECTION),
       Bound("__stop_" SP_GLOBALS_SECTION)});
  auto *Image = new GlobalVariable(
      M, Fields->getType(), true, GlobalValue::ExternalLinkage, Fields, Prefix);
  Image->setAlignment(Align(8));
  Image->setNoSanitizeMetadata();
  Share(Image);

  auto Begin = [&](const char *Suffix) {
    Function *F = createHelper(M, FunctionType::get(B.getVoidTy(), false),
                               Prefix + Suffix);
    Share(F);
    B.SetInsertPoint(&F->getEntryBlock());
    B.SetInsertPoint(B.CreateRetVoid());
    return F;
  };
  constexpr int FirstPriority = 1;
  appendToGlobalCtors(M, Begin(".add"), FirstPriority, Image);
  callLeaf(B, EntryPoint::sp_image_add,
           {Image, B.CreateThreadLocalAddress(RT.mutator())});
  appendToGlobalDtors(M, Begin(".remove"), FirstPriority, Image);
  callLeaf(B, EntryPoint::sp_image_remove, Image);
}

} // namespace seedpoint
