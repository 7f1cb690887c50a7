// Gives the phases their names, and their places in LLVM's pipelines.
#include "early/Early.h"
#include "late/Late.h"
#include "late/Records.h"
#include "support/Managed.h"
#include "support/Settings.h"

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

void verifyModule(Module &M, FunctionAnalysisManager &FAM) {
  for (Function &F : M)
    if (isInstrumented(F))
      verifyLowered(F, FAM);
}

/// Parses what follows a pass's name, as in `<drop-root=3>`.
bool parseParameters(StringRef Text, Options &Opts) {
  if (Text.empty())
    return true;
  if (!Text.consume_front("<") || !Text.consume_back(">"))
    return false;
  auto [Key, Number] = Text.split('=');
  uint64_t *Target = Key == "drop-root"      ? &Opts.DropRoot
                     : Key == "drop-barrier" ? &Opts.DropBarrier
                                             : nullptr;
  return Target && !Number.getAsInteger(10, *Target) && *Target;
}

bool parsePass(StringRef Text, ModulePassManager &Passes, Options Opts) {
  StringRef Name = Text.substr(0, Text.find('<'));
  if (Text == "seedpoint-late")
    addLatePasses(Passes);
  else if (Text == "seedpoint-polls")
    Passes.addPass(SeedpointPass([](Module &M, FunctionAnalysisManager &FAM) {
      markNative(M);
      placePolls(M, FAM);
    }));
  else if (Text == "seedpoint-verify")
    Passes.addPass(SeedpointPass(verifyModule));
  else if ((Name == "seedpoint" || Name == "seedpoint-early") &&
           parseParameters(Text.drop_front(Name.size()), Opts))
    addEarlyPasses(Passes, Opts);
  else
    return false;
  if (Name == "seedpoint")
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
  Passes.addPass(SeedpointPass(runLatePhase));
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
            runLatePhase(M, FAM);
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
