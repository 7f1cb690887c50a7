// Native code has no barriers and makes no transitions. The runtime must still
// hear when it writes to an idle fiber or coroutine, and must be able to stop
// it when it switches stacks unannounced.
#include "late/Boundary.h"
#include "late/Runtime.h"
#include "late/Switches.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/StackSwitches.h"

#include "llvm/Transforms/Utils/CallPromotionUtils.h"

namespace seedpoint {

/// Native code may hold a reference in a pointer or an integer of any kind.
static Value *placeThatMayGetReference(Instruction &I) {
  Value *Address = nullptr, *Stored = nullptr;
  if (auto *Store = dyn_cast<StoreInst>(&I))
    Address = Store->getPointerOperand(), Stored = Store->getValueOperand();
  else if (auto *Swap = dyn_cast<AtomicRMWInst>(&I))
    Address = Swap->getPointerOperand(), Stored = Swap->getValOperand();
  else if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
    Address = Swap->getPointerOperand(), Stored = Swap->getNewValOperand();
  else if (auto *Copy = dyn_cast<AnyMemTransferInst>(&I))
    Address = Copy->getRawDest();
  else if (auto *Call = dyn_cast<CallBase>(&I); Call && libraryCopy(*Call))
    Address = libraryCopy(*Call)->Destination;
  if (!Address || !isInSpace(Address->getType(), 0) ||
      isa<AllocaInst, Constant>(getUnderlyingObject(Address)))
    return nullptr;
  if (Stored &&
      (isa<Constant>(Stored) || Stored->getType()->isFPOrFPVectorTy() ||
       I.getDataLayout()
               .getTypeStoreSize(Stored->getType())
               .getKnownMinValue() < 8))
    return nullptr;
  return Address;
}

/// No collection comes between the report and the store.
static void reportStore(Instruction &I, Value *Address, Runtime &RT) {
  IRBuilder<> B(&I);
  B.SetInsertPoint(ifRarely(mayBeInHeap(B, RT, Address), &I));
  callLeaf(B, EntryPoint::sp_native_stored, Address);
}

static bool needsChecks(const CallBase &Call,
                        const TargetLibraryInfo &Library) {
  if (Call.isInlineAsm())
    return loadsStackPointer(Call);
  StringRef Name = externalName(Call);
  if (Name.contains("setjmp") || Name.contains("longjmp"))
    return !isa<IntrinsicInst>(Call);
  Function *Callee = calleeOf(Call);
  return mayCollect(Call) && !isRuntimeCall(Call) &&
         !isa<IntrinsicInst>(Call) && !isLibraryCall(Call, Library) &&
         (!Callee || Callee->isDeclarationForLinker() || maySwitchUnseen(Call));
}

/// Code under sp_stack_switch is outside, and keeps its plain call. That may be
/// a jump, which makes a switch much cheaper.
static void checkCall(CallBase &Call, Runtime &RT) {
  IRBuilder<> B(&Call);
  LoadInst *Where = B.CreateAlignedLoad(
      B.getInt32Ty(), RT.field(B, offsetof(sp_mutator, outside)), Align(4));
  Where->setNoSanitizeMetadata();
  Value *IsInside = B.CreateICmpEQ(Where, B.getInt32(SP_INSIDE));
  BasicBlock *Head = Call.getParent();
  CallBase *Checked = &Call;
  // Assembly may define labels, and a jump may land only once.
  if (!Call.isInlineAsm()) {
    Checked = &versionCallSite(Call, Call.getCalledOperand(), nullptr);
    auto *Branch = cast<BranchInst>(Head->getTerminator());
    Value *Replaced = Branch->getCondition();
    Branch->setCondition(IsInside);
    RecursivelyDeleteTriviallyDeadInstructions(Replaced);
  }
  auto WhenInside = [&](Instruction *At) {
    B.SetInsertPoint(Checked == &Call ? ifRarely(IsInside, At) : At);
  };
  WhenInside(Checked);
  callLeaf(B, EntryPoint::sp_native_call,
           Call.isInlineAsm() ? Call.getFunction() : Call.getCalledOperand());
  if (Checked->isMustTailCall() || isa<CallBrInst>(Checked))
    return;
  if (auto *Invoke = dyn_cast<InvokeInst>(Checked))
    isolateNormalEdge(Invoke);
  else
    cast<CallInst>(Checked)->setTailCall(false);
  WhenInside(&*BuilderAfter(Checked).GetInsertPoint());
  callLeaf(B, EntryPoint::sp_native_returned);
}

void checkNativeCode(Function &F, const TargetLibraryInfo &Library,
                     Runtime &RT) {
  if (!mayUseRuntime(F))
    return;
  gatherAllocas(F);
  for (Instruction *I : to_vector(make_pointer_range(instructions(F))))
    if (Value *Address = placeThatMayGetReference(*I))
      reportStore(*I, Address, RT);
    else if (auto *Call = dyn_cast<CallBase>(I);
             Call && needsChecks(*Call, Library))
      checkCall(*Call, RT);
}

} // namespace seedpoint
