// `jit list.ll`: a C++ front end with its own PassBuilder and its own LLJIT. It
// loads, runs and removes the module three times, and keeps an object from each
// load after the code that made it is gone. seedpoint::createJIT does all the
// set-up below, for a front end that needs no say in it.
#include "seedpoint/JIT.h"
#include "seedpoint/Passes.h"
#include "seedpoint/gc.h"

#include "llvm/IRReader/IRReader.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"

#include <cstdio>

using namespace llvm;
using namespace llvm::orc;

static const ExitOnError OrExit("jit: ");

static void optimise(Module &M, TargetMachine &Machine) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassBuilder Builder(&Machine);

  seedpoint::Options Options;
  Options.MutatorOffset = sp_mutator_offset();
  seedpoint::registerPasses(Builder, Options);

  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  Builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(M, Modules);
}

static ThreadSafeModule load(const char *Path, TargetMachine &Machine) {
  auto Context = std::make_unique<LLVMContext>();
  SMDiagnostic Why;
  std::unique_ptr<Module> M = parseIRFile(Path, Why, *Context);
  if (!M)
    OrExit(createStringError(Why.getMessage()));
  M->setDataLayout(Machine.createDataLayout());
#if LLVM_VERSION_MAJOR < 21
  M->setTargetTriple(Machine.getTargetTriple().str());
#else
  M->setTargetTriple(Machine.getTargetTriple());
#endif
  optimise(*M, Machine);
  return {std::move(M), std::move(Context)};
}

int main(int Count, char **Arguments) {
  if (Count != 2)
    OrExit(createStringError("usage: jit list.ll"));
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  JITTargetMachineBuilder Host = OrExit(JITTargetMachineBuilder::detectHost());
  Host.setRelocationModel(Reloc::PIC_).setCodeModel(CodeModel::Small);
  std::unique_ptr<TargetMachine> Machine = OrExit(Host.createTargetMachine());
  std::unique_ptr<LLJIT> JIT =
      OrExit(LLJITBuilder()
                 .setJITTargetMachineBuilder(Host)
                 .setObjectLinkingLayerCreator(
                     [](ExecutionSession &Session, const auto &...) {
                       return seedpoint::createJITLinker(Session);
                     })
                 .create());

  for (int Round = 0; Round < 3; ++Round) {
    ResourceTrackerSP Code = JIT->getMainJITDylib().createResourceTracker();
    OrExit(JIT->addIRModule(Code, load(Arguments[1], *Machine)));
    OrExit(JIT->lookup("main")).toPtr<int()>()();

    // This file is native code, so it holds a reference by a handle.
    auto *Build = OrExit(JIT->lookup("build")).toPtr<sp_ref(int64_t)>();
    sp_handle List = sp_handle_new(Build(3));
    OrExit(Code->remove());
    sp_collect(SP_FULL);
    std::printf("a %s outlives its code\n",
                sp_type_of(sp_handle_get(List))->name);
    sp_handle_free(List);
  }
}
