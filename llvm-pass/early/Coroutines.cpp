// What a coroutine keeps across a suspension lives in its frame, on the C heap.
// The optimiser could put any value there, and let variables share a field. So
// coroutines are split before it runs. Then each field has one type, the
// frame's type says where the references are, and the parts are ordinary
// functions. The runtime holds the frame as a root from llvm.coro.begin until
// llvm.coro.free.
#include "early/Coroutines.h"

#include "early/Early.h"
#include "support/Callees.h"
#include "support/Locals.h"
#include "support/Managed.h"
#include "support/Refusal.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Coroutines/CoroCleanup.h"
#include "llvm/Transforms/Coroutines/CoroEarly.h"
#include "llvm/Transforms/Coroutines/CoroSplit.h"

namespace seedpoint {
namespace {

void runPasses(Module &M, ModulePassManager Passes) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Cycles;
  ModuleAnalysisManager Modules;
  PassBuilder Builder;
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Cycles);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Cycles, Modules);
  Passes.run(M, Modules);
}

SmallVector<IntrinsicInst *> callsOf(Function &F, Intrinsic::ID Which) {
  SmallVector<IntrinsicInst *> Calls;
  for (IntrinsicInst *Call : collect<IntrinsicInst>(F))
    if (Call->getIntrinsicID() == Which)
      Calls.push_back(Call);
  return Calls;
}

/// The offset of each slot, in order.
SmallVector<uint64_t> offsetsOf(const Slots &Layout) {
  SmallVector<uint64_t> Offsets;
  for (const sp_run &Run : Layout.runs())
    for (uint64_t I = 0; I < Run.count; ++I)
      Offsets.push_back(Run.offset + I * Run.stride);
  sort(Offsets);
  return Offsets;
}

uint64_t countSlots(const Slots &Layout) {
  uint64_t Count = 0;
  for (const sp_run &Run : Layout.runs())
    Count += Run.count;
  return Count;
}

/// Gives plain bytes that are used for references a type that says so.
void declareSlots(AllocaInst &Alloca, const Slots &Layout) {
  LLVMContext &Context = Alloca.getContext();
  SmallVector<Type *> Fields;
  uint64_t End = 0;
  auto PadTo = [&](uint64_t Offset) {
    Fields.push_back(ArrayType::get(Type::getInt8Ty(Context), Offset - End));
    End = Offset + 8;
  };
  for (uint64_t Offset : offsetsOf(Layout)) {
    PadTo(Offset);
    Fields.push_back(slotType(Context, *Layout.kindAt(Offset)));
  }
  PadTo(*Alloca.getAllocationSize(Alloca.getDataLayout()));
  Alloca.setAllocatedType(StructType::get(Context, Fields, /*isPacked=*/true));
  Alloca.setOperand(0, ConstantInt::get(Alloca.getArraySize()->getType(), 1));
  Alloca.setAlignment(std::max(Alloca.getAlign(), Align(8)));
}

/// The blocks that may run when the frame is gone, or another thread has it.
SmallPtrSet<BasicBlock *, 16> blocksWithoutFrame(Function &F) {
  SmallVector<BasicBlock *> Work;
  for (IntrinsicInst *Call : collect<IntrinsicInst>(F)) {
    if (Call->getIntrinsicID() == Intrinsic::coro_free ||
        Call->getIntrinsicID() == Intrinsic::coro_end)
      Work.push_back(Call->getParent());
    if (Call->getIntrinsicID() == Intrinsic::coro_suspend)
      for (User *U : Call->users())
        if (auto *Switch = dyn_cast<SwitchInst>(U))
          Work.push_back(
              Switch->findCaseValue(IRBuilder<>(Switch).getInt8(UINT8_MAX))
                  ->getCaseSuccessor());
  }
  SmallPtrSet<BasicBlock *, 16> Found;
  while (!Work.empty())
    if (BasicBlock *Block = Work.pop_back_val(); Found.insert(Block).second)
      append_range(Work, successors(Block));
  return Found;
}

/// A frame outlives its variables, which must keep nothing alive after that.
void clearAtEndOfScope(AllocaInst &Alloca, const Slots &Layout,
                       const SmallPtrSetImpl<BasicBlock *> &Except) {
  constexpr uint64_t MostStores = 64;
  if (countSlots(Layout) > MostStores)
    return;
  for (User *U : to_vector(Alloca.users())) {
    auto *End = dyn_cast<IntrinsicInst>(U);
    if (!End || End->getIntrinsicID() != Intrinsic::lifetime_end ||
        Except.contains(End->getParent()))
      continue;
    IRBuilder<> B(End);
    for (uint64_t Offset : offsetsOf(Layout))
      B.CreateStore(
          Constant::getNullValue(
              slotType(B.getContext(), *Layout.kindAt(Offset))),
          B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), &Alloca, Offset));
  }
}

CallInst *callRuntime(IRBuilder<> &B, EntryPoint Entry,
                      ArrayRef<Value *> Arguments) {
  SmallVector<Type *, 2> Pointers(Arguments.size(), B.getPtrTy());
  CallInst *Call = B.CreateCall(
      declareEntryPoint(*B.GetInsertBlock()->getModule(), Entry,
                        FunctionType::get(B.getVoidTy(), Pointers, false)),
      Arguments);
  Call->setDoesNotThrow();
  return Call;
}

struct Coroutine {
  Function *Ramp;
  /// For LLVM's usual lowering: a call that keeps track of the frame's address.
  CallInst *Marker = nullptr;
  bool FreesFrame = false;
};

Coroutine prepare(Function &F) {
  for (CallBase *Call : collect<CallBase>(F))
    if (externalName(*Call) == "llvm.coro.begin.custom.abi")
      refuse(Call, "a coroutine has a lowering of the front end's own",
             "use llvm.coro.begin");
  const DataLayout &DL = F.getDataLayout();
  auto WithoutFrame = blocksWithoutFrame(F);
  for (AllocaInst *Alloca : collect<AllocaInst>(F)) {
    if (!Alloca->isStaticAlloca())
      continue;
    Slots Layout = analyseLocal(*Alloca).Layout;
    if (Layout.empty())
      continue;
    Type *Declared = Alloca->getAllocatedType();
    if (Alloca->isArrayAllocation())
      Declared = ArrayType::get(
          Declared, cast<ConstantInt>(Alloca->getArraySize())->getZExtValue());
    if (!(Layout == Slots(Declared, DL)))
      declareSlots(*Alloca, Layout);
    clearAtEndOfScope(*Alloca, Layout, WithoutFrame);
  }

  if (!F.hasName())
    F.setName("coroutine");
  Coroutine Result{&F};
  if (callsOf(F, Intrinsic::coro_id).empty())
    return Result;
  for (IntrinsicInst *Begin : callsOf(F, Intrinsic::coro_begin)) {
    BuilderAfter B(Begin);
    Result.Marker = callRuntime(B, EntryPoint::sp_frame_remove, Begin);
  }
  // These are copied into each part, and must say whose frame they end.
  for (IntrinsicInst *Free : callsOf(F, Intrinsic::coro_free)) {
    IRBuilder<> B(Free);
    callRuntime(B, EntryPoint::sp_frame_remove, Free->getArgOperand(1))
        ->addFnAttr(Attribute::get(F.getContext(), "coroutine", F.getName()));
    Result.FreesFrame = true;
  }
  return Result;
}

/// LLVM names a frame's type after its coroutine.
void findFrameTypes(Function &Part, StringMap<StructType *> &Types) {
  for (GetElementPtrInst *Field : collect<GetElementPtrInst>(Part))
    if (auto *T = dyn_cast<StructType>(Field->getSourceElementType());
        T && T->hasName() && T->getName().contains(".Frame"))
      Types[T->getName().rsplit(".Frame").first] = T;
}

Slots plainPointersIn(Type *T, const DataLayout &DL) {
  Slots Found;
  if (isInSpace(T, 0) && T->isPointerTy())
    Found.add({0, 1, 8, SP_SLOT_AMBIGUOUS});
  if (auto *Array = dyn_cast<ArrayType>(T))
    Found = plainPointersIn(Array->getElementType(), DL)
                .repeated(Array->getNumElements(),
                          DL.getTypeAllocSize(Array->getElementType()));
  if (auto *Struct = dyn_cast<StructType>(T))
    for (auto [Index, Field] : enumerate(Struct->elements()))
      if (uint64_t At = DL.getStructLayout(Struct)->getElementOffset(Index);
          At % 8 == 0)
        Found.append(plainPointersIn(Field, DL), At);
  return Found;
}

/// Any plain pointer may be borrowed, as `this` is in a method of a managed
/// object. A frame's first two words are only its functions.
void addBorrowedAddresses(StructType *Frame, const DataLayout &DL,
                          Slots &Layout) {
  for (unsigned I = 2; I < Frame->getNumElements(); ++I)
    if (uint64_t At = DL.getStructLayout(Frame)->getElementOffset(I);
        At % 8 == 0)
      Layout.append(plainPointersIn(Frame->getElementType(I), DL), At);
}

/// Returns whether the frame is a root.
bool registerFrame(const Coroutine &C, StructType *Frame) {
  Function &F = *C.Ramp;
  Value *Address = C.Marker ? C.Marker->getArgOperand(0) : nullptr;
  if (C.Marker)
    C.Marker->eraseFromParent();
  if (!Frame && isa_and_nonnull<IntrinsicInst>(Address))
    refuse(F, "this LLVM does not give a coroutine's frame a type",
           "use a version that Seedpoint supports");
  Slots Layout = Frame ? Slots(Frame, F.getDataLayout()) : Slots();
  if (Frame && Address && !isa<AllocaInst>(Address) && C.FreesFrame &&
      findEntryPoint(*F.getParent(), EntryPoint::sp_borrow)) {
    addBorrowedAddresses(Frame, F.getDataLayout(), Layout);
    // Stores of plain pointers are reported only where that is still declared.
    appendToCompilerUsed(*F.getParent(),
                         findEntryPoint(*F.getParent(), EntryPoint::sp_borrow));
  }
  if (Layout.empty())
    return false;
  // With nothing to suspend, the frame may have become an ordinary local.
  if (auto *Local = dyn_cast_or_null<AllocaInst>(Address)) {
    Local->setAllocatedType(Frame);
    return false;
  }

  if (!Address)
    refuse(F,
           "a reference is live across a suspension of a coroutine whose "
           "lowering never says when its frame is freed",
           "use llvm.coro.id in place of llvm.coro.id.retcon, .retcon.once or "
           ".async, or keep the reference in a handle");
  else if (!C.FreesFrame)
    refuse(F, "a coroutine keeps references in a frame that it never frees",
           "call llvm.coro.free wherever it is destroyed, even if the memory "
           "stays");
  else if (Layout.problem())
    refuse(F, Twine("a coroutine's frame ") + Layout.problem(), LayoutCure);
  if (isRefused(F))
    return false;

  // The call zeroes the slots, so it comes before the parameters are copied in.
  auto *Defined = dyn_cast<Instruction>(Address);
  if (auto *Invoke = dyn_cast<InvokeInst>(Address))
    isolateNormalEdge(Invoke);
  IRBuilder<> B(Defined ? &*BuilderAfter(Defined).GetInsertPoint()
                        : afterAllocas(F));
  callRuntime(B, EntryPoint::sp_frame_add,
              {Address,
               Layout.emitLayoutGlobal(
                   *F.getParent(), F.getDataLayout().getTypeAllocSize(Frame))});
  // The runtime hears of stores to an idle frame from the barrier, which is
  // left out where memory is known to be outside the heap.
  if (auto *Begin = dyn_cast<IntrinsicInst>(Address);
      Begin && Begin->getIntrinsicID() == Intrinsic::coro_begin) {
    Type *T = Begin->getType();
    Begin->setArgOperand(1, IRBuilder<>(Begin).CreateCall(
                                InlineAsm::get(FunctionType::get(T, T, false),
                                               "", "=r,0", false),
                                Begin->getArgOperand(1)));
  }
  // A frame that LLVM moved into its caller's could end with no llvm.coro.free.
  for (IntrinsicInst *Allocates : callsOf(F, Intrinsic::coro_alloc))
    replace(Allocates, B.getTrue());
  // Splitting has added copies of what was written before the frame was made.
  protectCopies(F);
  return true;
}

/// A continuation takes its attributes from a prototype.
void markAsPrepared(Function &Part) {
  Part.addFnAttr(PreparedAttribute);
  if (!Part.hasGC())
    Part.addFnAttr(NativeAttribute);
  if (!Part.hasFnAttribute(Attribute::UWTable))
    Part.setUWTableKind(UWTableKind::Async);
}

} // namespace

void checkNotSplit(Function &F) {
  if (!F.getName().contains(".resume"))
    return;
  StringMap<StructType *> Types;
  findFrameTypes(F, Types);
  if (any_of(Types, [](auto &Frame) { return containsManaged(Frame.second); }))
    refuse(F,
           "a coroutine that holds references was split without Seedpoint, so "
           "its frame is no root",
           "give Seedpoint the front end's own IR, as from 'clang -Xclang "
           "-disable-llvm-passes'");
}

void splitCoroutines(Module &M, FunctionAnalysisManager &FAM) {
  auto IsWhole = [](Function &F) {
    return !F.isDeclaration() && F.isPresplitCoroutine();
  };
  if (none_of(M, IsWhole))
    return;
  SmallVector<Coroutine> Coroutines;
  SmallPtrSet<Function *, 32> Before;
  for (Function &F : M) {
    Before.insert(&F);
    if (IsWhole(F) && isInstrumented(F)) {
      Coroutine Prepared = prepare(F);
      if (!isRefused(F))
        Coroutines.push_back(Prepared);
      discardIfRefused(F);
    }
#if LLVM_VERSION_MAJOR >= 20
    // That would put the callee's frame in the caller's, which is split too.
    for (CallBase *Call : collect<CallBase>(F))
      Call->removeFnAttr(Attribute::CoroElideSafe);
#endif
  }

  FAM.clear();
  ModulePassManager Passes;
  Passes.addPass(CoroEarlyPass());
  Passes.addPass(createModuleToPostOrderCGSCCPassAdaptor(
      CoroSplitPass(/*OptimizeFrame=*/false)));
  // LLVM's walk of the call graph leaves out functions that nothing refers to.
  SmallVector<Constant *> Ramps;
  for (const Coroutine &C : Coroutines)
    Ramps.push_back(C.Ramp);
  Constant *List = ConstantStruct::getAnon(M.getContext(), Ramps);
  auto *Reaches = new GlobalVariable(M, List->getType(), /*isConstant=*/true,
                                     GlobalValue::PrivateLinkage, List);
  runPasses(M, std::move(Passes));
  Reaches->eraseFromParent();
  for (const Coroutine &C : Coroutines)
    C.Ramp->removeDeadConstantUsers();

  StringMap<StructType *> FrameTypes;
  for (Function &F : M)
    if (!F.isDeclaration() && !Before.contains(&F)) {
      markAsPrepared(F);
      findFrameTypes(F, FrameTypes);
    }
  StringSet<> Roots;
  for (const Coroutine &C : Coroutines) {
    findFrameTypes(*C.Ramp, FrameTypes);
    if (registerFrame(C, FrameTypes.lookup(C.Ramp->getName())))
      Roots.insert(C.Ramp->getName());
    discardIfRefused(*C.Ramp);
  }

  Function *Remove = findEntryPoint(M, EntryPoint::sp_frame_remove);
  if (!Remove)
    return;
  for (User *U : to_vector(Remove->users()))
    if (auto *Call = cast<CallInst>(U);
        Call->hasFnAttr("coroutine") &&
        !Roots.contains(Call->getFnAttr("coroutine").getValueAsString()))
      Call->eraseFromParent();
    else
      Call->removeFnAttr("coroutine");
  if (Remove->use_empty())
    Remove->eraseFromParent();
}

void finishCoroutines(Module &M, FunctionAnalysisManager &FAM) {
  if (none_of(M, [](Function &F) {
        return F.getName().starts_with("llvm.coro.") && !F.use_empty();
      }))
    return;
  FAM.clear();
  ModulePassManager Passes;
  Passes.addPass(CoroEarlyPass());
  Passes.addPass(CoroCleanupPass());
  runPasses(M, std::move(Passes));
}

} // namespace seedpoint
