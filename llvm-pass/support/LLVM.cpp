#include "support/LLVM.h"

namespace seedpoint {

void rewriteUses(Value *V, function_ref<Value *(IRBuilder<> &)> Make,
                 const User *Except) {
  // A phi may list one block twice, and must then get one value for both.
  SmallDenseMap<Instruction *, Value *, 8> Made;
  for (Use *U : to_vector(make_pointer_range(V->uses()))) {
    if (U->getUser() == Except)
      continue;
    Instruction *At = placeOfUse(*U);
    Value *&Replacement = Made[At];
    if (!Replacement) {
      IRBuilder<> B(At);
      Replacement = Make(B);
    }
    U->set(Replacement);
  }
}

void replace(Instruction *I, Value *With) {
  if (With && !I->getType()->isVoidTy()) {
    if (isa<Instruction>(With) && !With->hasName())
      With->takeName(I);
    I->replaceAllUsesWith(With);
  }
  if (auto *Invoke = dyn_cast<InvokeInst>(I)) {
    Invoke->getUnwindDest()->removePredecessor(Invoke->getParent(), true);
    IRBuilder<>(Invoke).CreateBr(Invoke->getNormalDest());
  }
  I->eraseFromParent();
}

CallBase *recreateCall(CallBase &Call, FunctionCallee Callee,
                       ArrayRef<Value *> Arguments) {
  IRBuilder<> B(&Call);
  SmallVector<OperandBundleDef, 1> Bundles;
  Call.getOperandBundlesAsDefs(Bundles);
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call))
    return B.CreateInvoke(Callee, Invoke->getNormalDest(),
                          Invoke->getUnwindDest(), Arguments, Bundles);
  return B.CreateCall(Callee, Arguments, Bundles);
}

void takePlaceOf(CallBase &Old, CallBase &New) {
  New.takeName(&Old);
  Old.replaceAllUsesWith(&New);
  Old.eraseFromParent();
}

void createReturn(CallBase *Call, Instruction *End) {
  ReturnInst::Create(End->getContext(),
                     Call->getType()->isVoidTy() ? nullptr : Call,
                     End->getIterator());
  End->eraseFromParent();
}

void gatherAllocas(Function &F) {
  auto Position = afterAllocas(F)->getIterator();
  BasicBlock &Entry = F.getEntryBlock();
  for (Instruction &I : make_early_inc_range(make_range(Position, Entry.end())))
    if (auto *Alloca = dyn_cast<AllocaInst>(&I);
        Alloca && Alloca->isStaticAlloca())
      Alloca->moveBefore(Entry, Position);
}

Instruction *afterAllocas(Function &F) {
  Instruction *I = &F.getEntryBlock().front();
  while (isa<AllocaInst>(I) && cast<AllocaInst>(I)->isStaticAlloca())
    I = I->getNextNode();
  return I;
}

AllocaInst *createEntryAlloca(Function &F, Type *T, const Twine &Name) {
  IRBuilder<> B(&F.getEntryBlock(), F.getEntryBlock().begin());
  AllocaInst *Slot = B.CreateAlloca(T, nullptr, Name);
  Slot->setAlignment(std::max(Slot->getAlign(), Align(8)));
  return Slot;
}

void isolateNormalEdge(InvokeInst *Invoke) {
  BasicBlock *From = Invoke->getParent(), *To = Invoke->getNormalDest();
  if (To->getSinglePredecessor() && !isa<PHINode>(To->front()))
    return;
  BasicBlock *Own =
      BasicBlock::Create(From->getContext(), "returned", From->getParent(), To);
  IRBuilder<>(Own).CreateBr(To);
  To->replacePhiUsesWith(From, Own);
  Invoke->setNormalDest(Own);
}

} // namespace seedpoint
