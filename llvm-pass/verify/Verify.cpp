// Checks lowered IR from what it says alone. It shares no analysis with the
// lowering, so one mistake cannot be made in both, and it can check IR that
// other passes lowered.
#include "verify/Verify.h"

#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Refusal.h"
#include "support/ShortLoops.h"
#include "verify/Checks.h"

#include "llvm/IR/Verifier.h"

namespace seedpoint {
namespace {

/// Whether it is made of constants alone, and so points at nothing that moves.
bool isConstantBased(Value *V) {
  SmallSetVector<Value *, 8> Seen;
  Seen.insert(V);
  for (size_t I = 0; I < Seen.size(); ++I) {
    if (isa<Constant>(Seen[I]))
      continue;
    if (!isa<GetElementPtrInst, PHINode, SelectInst, FreezeInst,
             InsertElementInst, ExtractElementInst, ShuffleVectorInst>(Seen[I]))
      return false;
    for (Value *Operand : cast<Instruction>(Seen[I])->operands())
      if (isManaged(Operand->getType()))
        Seen.insert(Operand);
  }
  return true;
}

void verifyValue(Value &V, const Epochs &Collections) {
  SmallPtrSet<BasicBlock *, 16> Clean;
  for (const Use &U : V.uses()) {
    // A move does not change whether a pointer is null.
    if (auto *Compare = dyn_cast<ICmpInst>(U.getUser()))
      if (isa<ConstantPointerNull>(Compare->getOperand(1 - U.getOperandNo())))
        continue;
    Instruction *Point =
        Collections.between(dyn_cast<Instruction>(&V), placeOfUse(U),
                            isa<PHINode>(U.getUser()), Clean);
    if (!Point)
      continue;
    if (!isConstantBased(&V))
      refuse(placeOfUse(U),
             "managed value '" + V.getName() +
                 "' is used unrelocated after a safepoint",
             VerifyCure, {{Point, "the object can move here"}});
    return;
  }
}

void verifyAlloca(AllocaInst &Alloca, const Epochs &Collections) {
  SmallVector<Instruction *> Uses;
  SmallSetVector<Value *, 4> Addresses;
  Addresses.insert(&Alloca);
  Instruction *Store = nullptr;
  for (size_t I = 0; I < Addresses.size(); ++I)
    for (Use &U : Addresses[I]->uses()) {
      auto *User = cast<Instruction>(U.getUser());
      auto *Write = dyn_cast<StoreInst>(User);
      if (auto *Point = dyn_cast<GCStatepointInst>(User);
          Point && Point->isBundleOperand(&U))
        return;
      // Some memory is reported by linking it into the chain.
      if (Write && Write->isVolatile() && Write->getValueOperand() == &Alloca &&
          (!Alloca.isStaticAlloca() ||
           containsAmbiguous(Alloca.getAllocatedType())))
        return;
      if (isa<GetElementPtrInst>(User))
        Addresses.insert(User);
      else if (!Write && !User->isLifetimeStartOrEnd())
        Uses.push_back(User);
      else if (Write && containsManaged(Write->getValueOperand()->getType()) &&
               !isa<Constant>(Write->getValueOperand()))
        Store = Write;
    }
  SmallPtrSet<BasicBlock *, 16> Clean;
  for (Instruction *Use : Store ? ArrayRef(Uses) : ArrayRef<Instruction *>())
    if (Instruction *Point = Collections.between(Store, Use, false, Clean))
      if (isPotentiallyReachable(Store, Point))
        return refuse(Use,
                      "stack slot '" + Alloca.getName() +
                          "' holds a managed value across a "
                          "safepoint, and is not reported",
                      VerifyCure, {{Point, "the object can move here"}});
}

bool isShortLoop(BasicBlock *Latch, BasicBlock *Header,
                 FunctionAnalysisManager &FAM) {
  Function &F = *Latch->getParent();
  if (!FAM.getResult<DominatorTreeAnalysis>(F).dominates(Header, Latch))
    return false;
  if (isMarkedShort(Latch, Header))
    return true;
  unsigned Trips =
      FAM.getResult<ScalarEvolutionAnalysis>(F).getSmallConstantMaxTripCount(
          FAM.getResult<LoopAnalysis>(F).getLoopFor(Header));
  return Trips && Trips <= MaxShortTrips;
}

/// With the safepoints and the back edges of short loops gone, no cycle
/// remains.
void verifyCycles(Function &F, FunctionAnalysisManager &FAM) {
  enum Colour { Unseen, OnPath, Finished };
  DenseMap<BasicBlock *, Colour> Colours;
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  if (BackEdges.empty())
    return;
  for (BasicBlock &Block : F)
    if (any_of(Block, mayCollect) || endsInPoll(Block))
      Colours[&Block] = Finished;
  for (BasicBlock *Start : ReversePostOrderTraversal<Function *>(&F)) {
    SmallVector<std::pair<BasicBlock *, unsigned>> Path;
    auto Enter = [&](BasicBlock *Block) {
      if (Colours[Block] == Unseen) {
        Colours[Block] = OnPath;
        Path.emplace_back(Block, 0);
      }
    };
    for (Enter(Start); !Path.empty();) {
      auto [Block, Edge] = Path.back();
      if (Path.back().second++ == succ_size(Block)) {
        Colours[Block] = Finished;
        Path.pop_back();
        continue;
      }
      BasicBlock *Next = Block->getTerminator()->getSuccessor(Edge);
      if (Colours[Next] == Finished || isShortLoop(Block, Next, FAM))
        continue;
      if (Colours[Next] == OnPath)
        return refuse(Block->getTerminator(), "a cycle has no safepoint",
                      VerifyCure);
      Enter(Next);
    }
  }
}

/// clang does not run LLVM's verifier, and code generation would turn invalid
/// IR into wrong code without a word.
void verifyWellFormed(Function &F) {
  std::string Complaint;
  raw_string_ostream OS(Complaint);
  if (verifyFunction(F, &OS))
    refuse(F, "internal error: lowering made invalid IR: " + Complaint,
           "please report this, with the source file");
}

void verifyBody(Function &F, FunctionAnalysisManager &FAM) {
  // Its callers have no record, so a leaf must not poll, however long it runs.
  if (!F.hasFnAttribute(LeafAttribute))
    verifyCycles(F, FAM);
  Epochs Collections(F);
  verifyBarriers(F, Collections);
  if (Collections.empty())
    return;
  for (Argument &Parameter : F.args())
    if (containsManaged(Parameter.getType()))
      verifyValue(Parameter, Collections);
  for (Instruction &I : instructions(F))
    if (containsManaged(I.getType()))
      verifyValue(I, Collections);
    else if (auto *Alloca = dyn_cast<AllocaInst>(&I))
      verifyAlloca(*Alloca, Collections);
}

} // namespace

bool endsInPoll(BasicBlock &Block) {
  auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  if (!Branch || !Branch->isConditional())
    return false;
  for (BasicBlock *Slow : successors(&Block))
    for (Instruction &I : *Slow)
      if (auto *Point = dyn_cast<GCStatepointInst>(&I)) {
        // An allocation that may throw keeps sp_alloc as its slow path.
        EntryPoint Entry = entryPointOf(Point->getActualCalledFunction());
        if (Entry == EntryPoint::sp_poll_slow ||
            Entry == EntryPoint::sp_alloc_slow ||
            Entry == EntryPoint::sp_alloc_unfilled ||
            (Entry == EntryPoint::sp_alloc && isa<InvokeInst>(Point)))
          return true;
        // Someone else's poll tests a flag that another thread can set.
        auto *Test = dyn_cast<Instruction>(Branch->getCondition());
        auto *Flag =
            Test ? dyn_cast<LoadInst>(isa<LoadInst>(Test) ? Test
                                                          : Test->getOperand(0))
                 : nullptr;
        if (Flag && !Flag->isSimple() &&
            is_contained(successors(&Block), Slow->getSingleSuccessor()))
          return true;
      }
  return false;
}

void verifyLowered(Module &M, FunctionAnalysisManager &FAM) {
  for (Function &F : M) {
    if (!isInstrumented(F))
      continue;
    verifyWellFormed(F);
    if (!isRefused(F))
      verifyBody(F, FAM);
    discardIfRefused(F);
    FAM.clear(F, F.getName());
  }
  verifyRecursion(M, FAM);
}

} // namespace seedpoint
