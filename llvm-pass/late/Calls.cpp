#include "late/Boundary.h"
#include "late/Late.h"
#include "late/Runtime.h"
#include "late/Thunks.h"
#include "support/Callees.h"
#include "support/LiveRanges.h"
#include "support/Managed.h"
#include "support/Records.h"

namespace seedpoint {

bool isInTailPosition(CallBase &Call) {
  if (Call.isMustTailCall())
    return true;
  Function &F = *Call.getFunction();
  // The runtime names a safepoint by the address that it returns to.
  if (!Call.isTailCall() || F.hasStructRetAttr() || isRuntimeCall(Call) ||
      F.getFnAttribute("disable-tail-calls").getValueAsBool())
    return false;
  Instruction *Next = Call.getNextNode();
  if (auto *Branch = dyn_cast<BranchInst>(Next);
      Branch && Branch->isUnconditional())
    Next = &*Branch->getSuccessor(0)->getFirstNonPHIIt();
  while (Next->isLifetimeStartOrEnd() || Next->isDebugOrPseudoInst())
    Next = Next->getNextNode();
  auto *Return = dyn_cast<ReturnInst>(Next);
  if (!Return)
    return false;
  Value *Result = Return->getReturnValue();
  return !Result || (Return->getParent() == Call.getParent()
                         ? Result
                         : Result->DoPHITranslation(Return->getParent(),
                                                    Call.getParent())) == &Call;
}

/// A statepoint's callee is an operand, and its attributes are not consulted.
static void copyParameterConventions(CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  for (unsigned I = 0; Callee && I < Callee->arg_size(); ++I)
    for (auto Kind : {Attribute::SExt, Attribute::ZExt, Attribute::InReg,
                      Attribute::ByVal, Attribute::StructRet, Attribute::Nest,
                      Attribute::SwiftSelf, Attribute::SwiftAsync,
                      Attribute::Alignment, Attribute::StackAlignment})
      if (Callee->hasParamAttribute(I, Kind) &&
          !Call.getAttributes().hasParamAttr(I, Kind))
        Call.addParamAttr(I, Callee->getParamAttribute(I, Kind));
}

/// Statepoint lowering takes the first result of the node that computes the
/// callee, which is wrong for a field of a struct. A copy has only one.
static void isolateCallee(CallBase &Call) {
  Value *Callee = Call.getCalledOperand();
  if (isa<Constant, LoadInst, Argument>(Callee))
    return;
  IRBuilder<> B(&Call);
  Call.setCalledOperand(createOpaqueCopy(B, Callee));
}

/// A phi in a landing pad takes its operand from before the call that threw.
/// With a pad for each invoke, the operand is an ordinary use after the call.
static void separateLandingPads(BasicBlock &Shared) {
  LandingPadInst *Pad = Shared.getLandingPadInst();
  PHINode *Merged = IRBuilder<>(&Shared, Shared.begin())
                        .CreatePHI(Pad->getType(), pred_size(&Shared));
  DenseMap<BasicBlock *, BasicBlock *> OwnPad;
  for (BasicBlock *From : to_vector(predecessors(&Shared))) {
    auto *Own = BasicBlock::Create(Shared.getContext(), "pad",
                                   Shared.getParent(), &Shared);
    IRBuilder<> B(Own);
    Merged->addIncoming(B.Insert(Pad->clone()), Own);
    B.CreateBr(&Shared);
    cast<InvokeInst>(From->getTerminator())->setUnwindDest(Own);
    OwnPad[From] = Own;
  }
  for (PHINode &Phi : Shared.phis())
    for (unsigned I = 0; &Phi != Merged && I < Phi.getNumIncomingValues(); ++I)
      Phi.setIncomingBlock(I, OwnPad[Phi.getIncomingBlock(I)]);
  replace(Pad, Merged);
}

/// A statepoint sends its whole block to the slow instruction selector, which
/// takes twice as long over thousands of calls as over the same in short
/// blocks.
static void splitLongBlocks(Function &F) {
  constexpr unsigned CallsPerBlock = 128;
  BasicBlock *Block = nullptr;
  unsigned Calls = 0;
  // Last first: splitting a block moves its tail, and this keeps tails short.
  auto Points = collectingCalls(F);
  for (Instruction *Point : reverse(Points)) {
    if (std::exchange(Block, Point->getParent()) != Point->getParent())
      Calls = 0;
    if (++Calls % CallsPerBlock == 0)
      Block->splitBasicBlock(Point);
  }
}

void normaliseCalls(Function &F, ArrayRef<Function *> Cycle,
                    const TargetLibraryInfo &Library, Thunks &Wrappers) {
  // A statepoint takes a block off the fast instruction selector, which would
  // slow -O0 builds of code that has no reference to report.
  bool HoldsReferences = mentionsManaged(F);
  bool HasNoRoots = F.hasOptNone() && !HoldsReferences;
  bool Reentrant = HoldsReferences && isCalledByUnknown(F);
  for (Instruction *I : collectingCalls(F)) {
    auto &Call = *cast<CallBase>(I);
    // A stack gets deep only by recursion, so only such calls need a mark.
    Function *Callee = calleeOf(Call);
    bool Recursive =
        mayCallBack(Call, Library) &&
        (!Callee ||
         (Callee->isDeclaration() ? Reentrant : is_contained(Cycle, Callee)));
    bool Unrecorded =
        isInTailPosition(Call) || (HasNoRoots && !isSite(Call) && !Recursive &&
                                   !Call.getOperandBundle(PinsBundle));
    if (Unrecorded) {
      Call.addFnAttr(Attribute::get(F.getContext(), UnrecordedAttribute));
      F.addFnAttr(UnrecordedAttribute);
    }
    copyParameterConventions(Call);
    CallBase &Routed = routeForeignCall(Call, Library);
    if (Unrecorded)
      continue;
    CallBase &Plain = Thunks::isPlain(Routed) ? Routed : Wrappers.wrap(Routed);
    isolateCallee(Plain);
    if (Recursive)
      Plain.addFnAttr(Attribute::get(F.getContext(), MarkedAttribute));
  }
  if (F.hasOptNone() && HoldsReferences)
    splitLongBlocks(F);
  for (InvokeInst *Invoke : collect<InvokeInst>(F))
    isolateNormalEdge(Invoke);
  for (LandingPadInst *Pad : collect<LandingPadInst>(F))
    if (any_of(Pad->getParent()->phis(),
               [](PHINode &Phi) { return containsManaged(Phi.getType()); }))
      separateLandingPads(*Pad->getParent());
}

} // namespace seedpoint
