// The LLVM headers that nearly every pass needs. It is precompiled, since
// parsing them dominates the build.
#ifndef SEEDPOINT_SUPPORT_LLVM_H
#define SEEDPOINT_SUPPORT_LLVM_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/Statepoint.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <seedpoint/abi.h>

namespace seedpoint {
using namespace llvm;

/// The function's instructions of one class, as a list that stays valid while
/// the function is edited.
template <class T> SmallVector<T *, 16> collect(Function &F) {
  SmallVector<T *, 16> Found;
  for (Instruction &I : instructions(F))
    if (auto *Match = dyn_cast<T>(&I))
      Found.push_back(Match);
  return Found;
}

/// A builder that inserts just after an instruction, at its source location.
struct BuilderAfter : IRBuilder<> {
  explicit BuilderAfter(Instruction *I) : IRBuilder<>(I->getContext()) {
    if (auto *Invoke = dyn_cast<InvokeInst>(I))
      SetInsertPoint(Invoke->getNormalDest()->getFirstInsertionPt());
    else if (isa<PHINode>(I))
      SetInsertPoint(I->getParent()->getFirstInsertionPt());
    else
      SetInsertPoint(I->getNextNode());
    SetCurrentDebugLocation(I->getDebugLoc());
  }
};

/// Where a use happens: for a phi, at the end of the block it comes from.
inline Instruction *placeOfUse(const Use &U) {
  if (auto *Phi = dyn_cast<PHINode>(U.getUser()))
    return Phi->getIncomingBlock(U)->getTerminator();
  return cast<Instruction>(U.getUser());
}

/// Gives each use of `V` its own replacement, made at the place of use.
void rewriteUses(Value *V, function_ref<Value *(IRBuilder<> &)> Make,
                 const User *Except = nullptr);

/// Replaces `I` with `With`, and erases it.
void replace(Instruction *I, Value *With);

/// Makes, before `Call`, a call or an invoke of `Callee` with the same bundles
/// and destinations.
CallBase *recreateCall(CallBase &Call, FunctionCallee Callee,
                       ArrayRef<Value *> Arguments);

/// Erases `Old` for such a call.
void takePlaceOf(CallBase &Old, CallBase &New);

/// Replaces the terminator `End` with a return of what `Call` gives.
void createReturn(CallBase *Call, Instruction *End);

/// An alloca outside the entry block is dynamic. This puts the static ones
/// first, so that the block can be split after them.
void gatherAllocas(Function &F);

/// The first instruction after the allocas that open the function.
Instruction *afterAllocas(Function &F);

AllocaInst *createEntryAlloca(Function &F, Type *T, const Twine &Name);

/// Gives an invoke a normal destination of its own with no phis, so that there
/// is a place "just after" it.
void isolateNormalEdge(InvokeInst *Invoke);

} // namespace seedpoint

#endif
