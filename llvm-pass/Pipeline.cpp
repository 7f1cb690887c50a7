// Gives the phases their names, and their places in LLVM's pipelines.
#include "early/Coroutines.h"
#include "early/Early.h"
#include "late/Late.h"
#include "maps/Maps.h"
#include "support/AmbiguousWords.h"
#include "support/Managed.h"
#include "support/ModuleOptions.h"
#include "verify/Verify.h"

#include "llvm/Passes/PassBuilder.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace seedpoint {
namespace {

/// Required, because clang skips other passes at -O0.
struct SeedpointPass : PassInfoMixin<SeedpointPass> {
  using Step = std::function<void(Module &, FunctionAnalysisManager &)>;
  explicit SeedpointPass(Step Run) : Run(std::move(Run)) {}
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) {
    auto &FAM =
        MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    FAM.clear();
    Run(M, FAM);
    return PreservedAnalyses::none();
  }

  Step Run;
};

/// Runs among the optimiser's own passes, as it uncovers loops, loads and
/// calls of a function to itself.
struct FollowOptimiser : PassInfoMixin<FollowOptimiser> {
  explicit FollowOptimiser(bool BeforeVectoriser)
      : BeforeVectoriser(BeforeVectoriser) {}

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) const {
    if (!isInstrumented(F) || F.hasFnAttribute(LoweredAttribute))
      return PreservedAnalyses::all();
    bool Changed = announceRecursion(&F);
    Changed |= foldWordConversions(F);
    Changed |= keepLoadsInPlace(F);
    Changed |= relaxPollSites(F, FAM, BeforeVectoriser);
    return Changed ? PreservedAnalyses::allInSet<CFGAnalyses>()
                   : PreservedAnalyses::all();
  }

  bool BeforeVectoriser;
};

/// An indirect call that has become direct may close a cycle, or show native
/// code its callee.
struct FollowInliner : PassInfoMixin<FollowInliner> {
  static PreservedAnalyses run(LazyCallGraph::SCC &Cycle,
                               CGSCCAnalysisManager &AM, LazyCallGraph &Graph,
                               CGSCCUpdateResult &Update) {
    auto &FAM = AM.getResult<FunctionAnalysisManagerCGSCCProxy>(Cycle, Graph)
                    .getManager();
    SmallVector<Function *, 1> Members;
    for (LazyCallGraph::Node &Node : Cycle)
      Members.push_back(&Node.getFunction());
    bool Changed = Members.size() > 1 && announceRecursion(Members);
    for (Function *F : Members)
      if (!isInstrumented(*F) && !F->hasFnAttribute(LoweredAttribute))
        Changed |= isolateNative(*F);
    if (!Changed)
      return PreservedAnalyses::all();
    LazyCallGraph::SCC *Current = &Cycle;
    for (Function *F : Members) {
      FAM.invalidate(*F, PreservedAnalyses::allInSet<CFGAnalyses>());
      if (Graph.lookupSCC(Graph.get(*F)) == Current)
        Current = &updateCGAndAnalysisManagerForCGSCCPass(
            Graph, *Current, Graph.get(*F), AM, Update, FAM);
    }
    return PreservedAnalyses::none();
  }
};

/// What the compiler does last, whether or not the linker lowers the code.
void finishFile(Module &M) {
  // A JIT has no groups of sections, and no copies but its own.
  if (!loadOptions(M).MutatorOffset)
    preferInstrumentedCopies(M);
}

void lowerAndVerify(Module &M, FunctionAnalysisManager &FAM) {
  // This does nothing to a module that has had its early phase.
  runEarlyPhase(M, FAM);
  finishCoroutines(M, FAM);
  finishFile(M);
  runLatePhase(M, FAM);
  // A fault that was injected on purpose must reach the program.
  if (!InjectedFault(M, InjectedFault::Root).active() &&
      !InjectedFault(M, InjectedFault::Barrier).active())
    verifyLowered(M, FAM);
}

/// Parses what follows a pass's name, as in `<drop-root=3>`.
bool parseFault(StringRef Text, ModulePassManager &Passes) {
  if (Text.empty())
    return true;
  if (!Text.consume_front("<") || !Text.consume_back(">"))
    return false;
  auto [Key, Digits] = Text.split('=');
  uint64_t Number;
  if (!is_contained({"drop-root", "drop-barrier"}, Key) ||
      Digits.getAsInteger(10, Number) || !Number)
    return false;
  auto What = Key == "drop-root" ? InjectedFault::Root : InjectedFault::Barrier;
  Passes.addPass(SeedpointPass([=](Module &M, FunctionAnalysisManager &) {
    InjectedFault::request(M, What, Number);
  }));
  return true;
}

/// The steps that a test can run alone.
bool parseStep(StringRef Name, ModulePassManager &Passes) {
  auto *Step = StringSwitch<void (*)(Module &, FunctionAnalysisManager &)>(Name)
                   .Case("seedpoint-polls", placePolls)
                   .Case("seedpoint-barriers", runBarriersAlone)
                   .Case("seedpoint-statepoints", runStatepointsAlone)
                   .Case("seedpoint-verify", verifyLowered)
                   .Default(nullptr);
  if (Step)
    Passes.addPass(SeedpointPass([=](Module &M, FunctionAnalysisManager &FAM) {
      markNative(M);
      Step(M, FAM);
    }));
  return Step;
}

bool parsePass(StringRef Text, ModulePassManager &Passes, const Options &Opts) {
  StringRef Name = Text.substr(0, Text.find('<'));
  bool Early = Name == "seedpoint" || Name == "seedpoint-early";
  bool Late = Name == "seedpoint" || Text == "seedpoint-late";
  if (!Early && !Late)
    return parseStep(Text, Passes);
  if (!parseFault(Text.drop_front(Name.size()), Passes))
    return false;
  if (Early)
    addEarlyPasses(Passes, Opts);
  if (Late)
    addLatePasses(Passes);
  return true;
}

} // namespace

void addEarlyPasses(ModulePassManager &Passes, const Options &Opts) {
  registerStrategy();
  Passes.addPass(SeedpointPass([Opts](Module &M, FunctionAnalysisManager &FAM) {
    storeOptions(M, Opts);
    runEarlyPhase(M, FAM);
  }));
}

void addLatePasses(ModulePassManager &Passes) {
  registerStrategy();
  Passes.addPass(SeedpointPass(lowerAndVerify));
}

void registerPasses(PassBuilder &Builder, const Options &Opts) {
  registerStrategy();
  Builder.registerPipelineParsingCallback(
      [Opts](StringRef Text, ModulePassManager &Passes, auto) {
        return parsePass(Text, Passes, Opts);
      });

  // Only a compile starts a pipeline; a link joins one further on.
  auto Compiling = std::make_shared<bool>(false);
  Builder.registerPipelineStartEPCallback(
      [=](ModulePassManager &Passes, auto...) {
        *Compiling = true;
        addEarlyPasses(Passes, Opts);
      });
  auto Resume = [=](ModulePassManager &Passes, auto...) {
    if (!*Compiling)
      Passes.addPass(SeedpointPass(
          [](Module &M, FunctionAnalysisManager &) { resumeAtLinkTime(M); }));
  };
  Builder.registerPipelineEarlySimplificationEPCallback(Resume);
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(Resume);

  Builder.registerPeepholeEPCallback([](FunctionPassManager &Passes, auto...) {
    Passes.addPass(FollowOptimiser(false));
  });
  Builder.registerVectorizerStartEPCallback(
      [](FunctionPassManager &Passes, auto...) {
        Passes.addPass(FollowOptimiser(true));
      });
  Builder.registerCGSCCOptimizerLateEPCallback(
      [](CGSCCPassManager &Passes, auto...) {
        Passes.addPass(FollowInliner());
      });

  auto Finish = [=](ModulePassManager &Passes, auto...) {
    Passes.addPass(SeedpointPass(
        [BeforeLink = *Compiling](Module &M, FunctionAnalysisManager &FAM) {
          // clang sets this flag on bitcode that the linker will optimise
          // further.
          if (BeforeLink && M.getModuleFlag("EnableSplitLTOUnit")) {
            finishFile(M);
            setNonIntegral(M, false);
          } else {
            lowerAndVerify(M, FAM);
          }
        }));
  };
  Builder.registerOptimizerLastEPCallback(Finish);
  Builder.registerFullLinkTimeOptimizationLastEPCallback(Finish);
}

} // namespace seedpoint

/// Plugin.cpp calls this once it knows that the host is the right LLVM.
extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT void
seedpoint_plugin_info(llvm::PassPluginLibraryInfo *Info) {
  seedpoint::registerStrategy();
  *Info = {};
  Info->APIVersion = LLVM_PLUGIN_API_VERSION;
  Info->PluginName = "Seedpoint";
  Info->PluginVersion = SEEDPOINT_VERSION;
  Info->RegisterPassBuilderCallbacks = [](llvm::PassBuilder &Builder) {
    seedpoint::registerPasses(Builder);
  };
}
