// A collection runs scanners and trace callbacks, which read any of the
// program's memory, and it updates only the slots that they report. Polls are
// placed after the optimiser, so that loops can be vectorised first. Until then
// these steps make every place that may collect look like what it will be:
//
// - A clobber stands before each loop, and at the top of a function that will
//   poll for another reason. Such a function is never inferred to be pure.
// - A poll site stands at the top of each loop. Stores stay on their own side
//   of it, and the loop's poll goes there.
#include "early/Early.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Opaque.h"
#include "support/PollSites.h"

#include "llvm/Transforms/Utils/LoopUtils.h"

namespace seedpoint {

static void insertBefore(Instruction *At, Opaque Kind) {
  IRBuilder<> B(At);
  createOpaque(B, Kind, B.getVoidTy(), {});
}

static void insertClobberAndSite(Instruction *At) {
  insertBefore(At, Opaque::Clobber);
  insertBefore(At, Opaque::PollSite);
}

template <class FunctionOrCall>
static void dropPurity(FunctionOrCall &Subject) {
  for (auto Kind : {Attribute::Memory, Attribute::Speculatable,
                    Attribute::NoCallback, Attribute::NoSync})
    Subject.removeFnAttr(Kind);
}

static bool willPoll(const Function &F) {
  return isInstrumented(F) && !F.hasFnAttribute(LeafAttribute) &&
         !F.hasFnAttribute(LoweredAttribute) && !F.hasOptNone();
}

static void announceLoops(Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  if (BackEdges.empty())
    return;
  DominatorTree Tree(F);
  LoopInfo Loops(Tree);
  SmallPtrSet<BasicBlock *, 8> Done;
  for (auto &Edge : BackEdges) {
    auto *Top = const_cast<BasicBlock *>(Edge.second);
    if (!Done.insert(Top).second)
      continue;
    Loop *L = Loops.isLoopHeader(Top) ? Loops.getLoopFor(Top) : nullptr;
    BasicBlock *Before = L ? L->getLoopPreheader() : nullptr;
    if (L && !Before && !Top->isEHPad())
      Before = InsertPreheaderForLoop(L, &Tree, &Loops, nullptr, false);
    Instruction *First = &*Top->getFirstInsertionPt();
    insertBefore(Before ? Before->getTerminator() : First, Opaque::Clobber);
    insertBefore(First, Opaque::PollSite);
  }
}

bool announcePollOnEntry(Function &F) {
  if (!willPoll(F) || any_of(F.getEntryBlock(), [](Instruction &I) {
        return opaqueKind(&I) == Opaque::PollSite;
      }))
    return false;
  dropPurity(F);
  insertClobberAndSite(afterArrivals(afterAllocas(F)));
  return true;
}

bool announceRecursion(ArrayRef<Function *> Cycle) {
  auto CallsItself = [&](Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    return Call && calleeOf(*Call) == Cycle[0];
  };
  bool Changed = false;
  if (Cycle.size() > 1 || any_of(instructions(Cycle[0]), CallsItself))
    for (Function *F : Cycle)
      Changed |= announcePollOnEntry(*F);
  return Changed;
}

void announceCollections(Function &F, const TargetLibraryInfo &Library) {
  if (!F.hasFnAttribute(LeafAttribute)) {
    dropPurity(F);
    // A scanner reads through a pointer of its own, whatever `restrict` says.
    if (mentionsManaged(F))
      for (Argument &Parameter : F.args())
        if (isInSpace(Parameter.getType(), 0) && !Parameter.hasStructRetAttr())
          Parameter.removeAttr(Attribute::NoAlias);
  }
  for (CallBase *Call : collect<CallBase>(F)) {
    if (!mayCollect(*Call))
      continue;
    dropPurity(*Call);
    Function *Callee = calleeOf(*Call);
    if (!Callee || !Callee->isDeclaration())
      continue;
    dropPurity(*Callee);
    // LLVM knows by its name that malloc, for one, touches no other memory.
    // Another thread may still collect meanwhile.
    LibFunc Known;
    if (willPoll(F) && Library.getLibFunc(Callee->getName(), Known))
      insertBefore(Call, Opaque::Clobber);
  }
  if (willPoll(F))
    announceLoops(F);
}

} // namespace seedpoint
