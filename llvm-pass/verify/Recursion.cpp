// Checks that no cycle of calls can repeat without a poll. A call that leaves
// the module may come back through any function that other code can name.
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Refusal.h"
#include "verify/Checks.h"

namespace seedpoint {
namespace {

bool stopsForCollection(const CallBase &Call) {
  Function *Callee = actualCallee(Call);
  const Function &Caller = *Call.getFunction();
  // Another collector's runtime is not known, so any of it may be a safepoint.
  if (isa<GCStatepointInst>(Call) && Caller.getGC() != StrategyName)
    return Callee && Callee->isDeclaration();
  return is_contained({EntryKind::Safepoint, EntryKind::Collects},
                      kindOf(entryPointOf(Callee)));
}

/// A function that foreign code has called comes in, and then calls itself.
bool startsAgain(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  return Call && actualCallee(*Call) == I.getFunction() &&
         Call->getCalledOperand() != I.getFunction();
}

/// The plugin's thunks stand between a caller and its callee.
bool isNode(const Function &F) {
  return !F.hasFnAttribute(LeafAttribute) &&
         (isInstrumented(F) ||
          (!F.isDeclaration() && F.getName().starts_with("seedpoint.call.")));
}

bool isVisibleOutside(const Function &F) {
  if (!F.hasLocalLinkage())
    return F.getName() != "main";
  return isInstrumented(F) && any_of(F.users(), [](const User *U) {
           return isa<StoreInst, ConstantAggregate, GlobalVariable>(U);
         });
}

class UnpolledCalls {
public:
  UnpolledCalls(Module &M, FunctionAnalysisManager &FAM) : FAM(FAM) {
    SetVector<Function *> Work;
    for (Function &F : M)
      if (isNode(F)) {
        Work.insert(&F);
        if (isVisibleOutside(F))
          Edges[nullptr].emplace_back(nullptr, &F);
      }
    // Learning that a function always polls cuts its callers' paths short.
    DenseMap<Function *, SmallSetVector<Function *, 2>> Callers;
    while (!Work.empty()) {
      Function *F = Work.pop_back_val();
      if (AlwaysPolls.contains(F))
        continue;
      if (returnsUnpolled(*F)) {
        for (auto [Call, Callee] : Edges[F])
          Callers[Callee].insert(F);
        continue;
      }
      // Only the descent has no poll, and the stack's size bounds that.
      AlwaysPolls.insert(F);
      Edges.erase(F);
      Work.set_union(Callers[F]);
    }
  }

  /// A call that lies on a cycle through `Start`'s callees, or null.
  CallBase *findCycle(Function *Start) {
    SmallVector<std::pair<Function *, unsigned>> Path;
    auto Enter = [&](Function *F) {
      if (OnPath.try_emplace(F, true).second)
        Path.emplace_back(F, 0);
    };
    for (Enter(Start); !Path.empty();) {
      Function *F = Path.back().first;
      if (Path.back().second == Edges[F].size()) {
        OnPath[F] = false;
        Path.pop_back();
        continue;
      }
      auto [Call, Callee] = Edges[F][Path.back().second++];
      if (!OnPath.lookup(Callee)) {
        Enter(Callee);
        continue;
      }
      // An edge from outside has no call, but the edge that led there has.
      auto [Caller, Next] = Path[Path.size() - (Call ? 1 : 2)];
      return Edges[Caller][Next - 1].first;
    }
    return nullptr;
  }

private:
  /// Also lists the calls that come before the first poll.
  bool returnsUnpolled(Function &F) {
    auto &Calls = Edges[&F];
    Calls.clear();
    bool Returns = false;
    SmallSetVector<BasicBlock *, 16> Reached;
    Reached.insert(&F.getEntryBlock());
    for (size_t I = 0; I < Reached.size(); ++I) {
      BasicBlock &Block = *Reached[I];
      bool Polled = any_of(Block, [&](Instruction &Step) {
        if (!mayCollect(Step))
          return startsAgain(Step);
        auto &Call = cast<CallBase>(Step);
        Function *Callee = actualCallee(Call);
        if (stopsForCollection(Call) || AlwaysPolls.contains(Callee))
          return true;
        if (Callee && isNode(*Callee))
          Calls.emplace_back(&Call, Callee);
        else if (!Callee || mayComeBack(*Callee, F))
          Calls.emplace_back(&Call, nullptr);
        return false;
      });
      if (Polled || endsInPoll(Block))
        continue;
      Returns |= isa<ReturnInst>(Block.getTerminator());
      Reached.insert(succ_begin(&Block), succ_end(&Block));
    }
    return Returns;
  }

  bool mayComeBack(Function &Callee, Function &Caller) {
    LibFunc Known;
    return Callee.isDeclaration() &&
           entryPointOf(&Callee) == EntryPoint::None &&
           !FAM.getResult<TargetLibraryAnalysis>(Caller).getLibFunc(
               Callee.getName(), Known);
  }

  FunctionAnalysisManager &FAM;
  DenseSet<Function *> AlwaysPolls;
  /// A null function stands for all code outside the module.
  DenseMap<Function *, SmallVector<std::pair<CallBase *, Function *>, 2>> Edges;
  DenseMap<Function *, bool> OnPath;
};

} // namespace

void verifyRecursion(Module &M, FunctionAnalysisManager &FAM) {
  UnpolledCalls Graph(M, FAM);
  for (Function &F : M)
    if (CallBase *Call = isNode(F) ? Graph.findCycle(&F) : nullptr)
      return refuse(Call, "a recursion has no safepoint", VerifyCure);
}

} // namespace seedpoint
