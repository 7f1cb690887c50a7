// Gives the phases their names, and their places in LLVM's pipelines.
#include "early/Early.h"
#include "late/Late.h"
#include "maps/Maps.h"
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

void lowerAndVerify(Module &M, FunctionAnalysisManager &FAM) {
  // This does nothing to a module that has had its early phase.
  runEarlyPhase(M, FAM);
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

  auto Finish = [=](ModulePassManager &Passes, auto...) {
    Passes.addPass(SeedpointPass(
        [BeforeLink = *Compiling](Module &M, FunctionAnalysisManager &FAM) {
          // clang sets this flag on bitcode that the linker will optimise
          // further.
          if (BeforeLink && M.getModuleFlag("EnableSplitLTOUnit"))
            setNonIntegral(M, false);
          else
            lowerAndVerify(M, FAM);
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
