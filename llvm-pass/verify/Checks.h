// What the checker's parts share.
#ifndef SEEDPOINT_VERIFY_CHECKS_H
#define SEEDPOINT_VERIFY_CHECKS_H

#include "support/Callees.h"

namespace seedpoint {

inline constexpr StringLiteral VerifyCure =
    "lower the function with the 'seedpoint' pass; "
    "if that made this code, please report it";

/// Numbers the stretches of code between collections. Two instructions with no
/// collection on any path between them are in the same epoch.
class Epochs {
public:
  explicit Epochs(Function &F) {
    for (BasicBlock &Block : F) {
      Instruction *Last = nullptr;
      for (Instruction &I : Block) {
        if (Last)
          Previous[&I] = Last;
        if (mayCollect(I))
          Last = &I;
      }
      if (Last)
        Final[&Block] = Last;
    }
  }

  bool empty() const { return Final.empty(); }

  /// A collection on some path from `Def` (null: the entry) to `Use`. `Clean`
  /// remembers the blocks already searched for this `Def`.
  Instruction *between(Instruction *Def, Instruction *Use, bool AtEnd,
                       SmallPtrSetImpl<BasicBlock *> &Clean) const {
    SmallVector<std::pair<BasicBlock *, Instruction *>> Work{
        {Use->getParent(),
         AtEnd ? Final.lookup(Use->getParent()) : Previous.lookup(Use)}};
    while (!Work.empty()) {
      auto [Block, Last] = Work.pop_back_val();
      bool IsHome = Def && Def->getParent() == Block;
      if (Last && (!IsHome || Def->comesBefore(Last)))
        return Last;
      if (!IsHome)
        for (BasicBlock *Before : predecessors(Block))
          if (Clean.insert(Before).second)
            Work.emplace_back(Before, Final.lookup(Before));
    }
    return nullptr;
  }

private:
  DenseMap<Instruction *, Instruction *> Previous;
  DenseMap<BasicBlock *, Instruction *> Final;
};

/// The function that a call or a statepoint calls, directly or through one of
/// the runtime's stubs; or null if it is indirect.
inline Function *actualCallee(const CallBase &Call) {
  auto *Point = dyn_cast<GCStatepointInst>(&Call);
  Value *Callee =
      Point ? Point->getActualCalledOperand() : Call.getCalledOperand();
  for (const Use &Argument : Call.args())
    if (Call.getAttributes().hasParamAttr(Argument.getOperandNo(),
                                          StubTargetAttribute))
      Callee = Argument;
  // A stub's target may have flags added to an opaque copy of it.
  if (auto *Flagged = dyn_cast<GetElementPtrInst>(Callee))
    if (auto *Copy = dyn_cast<CallInst>(Flagged->getPointerOperand());
        Copy && Copy->isInlineAsm())
      Callee = Copy->getArgOperand(0);
  return dyn_cast<Function>(Callee->stripPointerCastsAndAliases());
}

/// Whether the block ends in a test that leads to a safepoint and straight
/// back.
bool endsInPoll(BasicBlock &Block);

void verifyBarriers(Function &F, const Epochs &Collections);
void verifyRecursion(Module &M, FunctionAnalysisManager &FAM);

} // namespace seedpoint

#endif
