// Takes a front end's module to an object file, for C++ and for C.
#include "seedpoint/Compile.h"
#include "Level.h"
#include "seedpoint/llvm-c.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace seedpoint;

namespace {

/// Keeps errors, which would otherwise end the front end's process, and passes
/// everything else to the handler that the front end had.
struct ErrorCollector : DiagnosticHandler {
  DiagnosticHandler &Outer;
  std::string &Text;

  ErrorCollector(DiagnosticHandler &Outer, std::string &Text)
      : Outer(Outer), Text(Text) {}

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    DiagnosticSeverity Severity = Info.getSeverity();
    if (Severity != DS_Error && (Severity != DS_Note || Text.empty()))
      return Outer.handleDiagnostics(Info);
    raw_string_ostream Stream(Text);
    DiagnosticPrinterRawOStream Printer(Stream);
    Info.print(Printer);
    if (!StringRef(Text).ends_with("\n"))
      Text += '\n';
    return true;
  }
  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return Outer.isAnalysisRemarkEnabled(Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return Outer.isMissedOptRemarkEnabled(Pass);
  }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return Outer.isPassedOptRemarkEnabled(Pass);
  }
  bool isAnyRemarkEnabled() const override {
    return Outer.isAnyRemarkEnabled();
  }
};

Error collectErrors(LLVMContext &Context, function_ref<void()> Work) {
  std::string Text;
  std::unique_ptr<DiagnosticHandler> Outer = Context.getDiagnosticHandler();
  Context.setDiagnosticHandler(std::make_unique<ErrorCollector>(*Outer, Text));
  Work();
  Context.setDiagnosticHandler(std::move(Outer));
  if (Text.empty())
    return Error::success();
  return createStringError(StringRef(Text).rtrim());
}

/// LLVM 19 names a target by a string, and LLVM 22 by a Triple.
auto targetName(const Triple &Target) {
#if LLVM_VERSION_MAJOR >= 21
  return Target;
#else
  return Target.str();
#endif
}

Error adoptTarget(Module &M, const TargetMachine &Machine) {
  const Triple &Wanted = Machine.getTargetTriple();
  Triple Named(M.getTargetTriple());
  if (Named.str().empty())
    M.setTargetTriple(targetName(Wanted));
  else if (Named.getArch() != Wanted.getArch())
    return createStringError("the module is for " + Named.str() +
                             ", but the machine is for " + Wanted.str());
  if (M.getDataLayoutStr().empty())
    M.setDataLayout(Machine.createDataLayout());
  // Lowering reads the code model from the module. LLVM's default for a JIT is
  // the large one.
  if (!M.getCodeModel())
    M.setCodeModel(Machine.getCodeModel());
  return Error::success();
}

/// Runs Step with what a C caller's arguments stand for.
LLVMErrorRef
fromC(LLVMTargetMachineRef Machine, unsigned Number,
      function_ref<Error(TargetMachine &, OptimizationLevel)> Step) {
  Expected<OptimizationLevel> Level = levelNumbered(Number);
  if (!Level)
    return wrap(Level.takeError());
  if (Machine)
    return wrap(Step(*reinterpret_cast<TargetMachine *>(Machine), *Level));
  Expected<std::unique_ptr<TargetMachine>> Host = createHostMachine();
  return wrap(Host ? Step(**Host, *Level) : Host.takeError());
}

} // namespace

Expected<std::unique_ptr<TargetMachine>> seedpoint::createHostMachine() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  auto Name = targetName(Triple(sys::getProcessTriple()));
  std::string Why;
  const Target *Host = TargetRegistry::lookupTarget(Name, Why);
  if (!Host)
    return createStringError(Why);
  return std::unique_ptr<TargetMachine>(
      Host->createTargetMachine(Name, "", "", TargetOptions(), Reloc::PIC_));
}

Error seedpoint::lower(Module &M, TargetMachine &Machine,
                       OptimizationLevel Level, const Options &Opts) {
  if (Error Failure = adoptTarget(M, Machine))
    return Failure;
  // LLVM's default is .ctors, which lld leaves unrun. The constructor that
  // registers this object's maps must not be lost.
  Machine.Options.UseInitArray = true;
  std::string Faults;
  raw_string_ostream FaultStream(Faults);
  if (verifyModule(M, &FaultStream))
    return createStringError("invalid IR: " + StringRef(Faults).rtrim());

  PassInstrumentationCallbacks Callbacks;
  OptNoneInstrumentation OptNone(/*DebugLogging=*/false);
  OptNone.registerCallbacks(Callbacks);
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassBuilder Builder(&Machine, PipelineTuningOptions(), std::nullopt,
                      &Callbacks);
  registerPasses(Builder, Opts);
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  return collectErrors(M.getContext(), [&] {
    Builder.buildPerModuleDefaultPipeline(Level).run(M, Modules);
  });
}

Error seedpoint::compile(Module &M, TargetMachine &Machine,
                         StringRef ObjectPath, OptimizationLevel Level) {
  if (Error Failure = lower(M, Machine, Level))
    return Failure;
  SmallString<0> Object;
  raw_svector_ostream Stream(Object);
  legacy::PassManager Passes;
  if (Machine.addPassesToEmitFile(Passes, Stream, nullptr,
                                  CodeGenFileType::ObjectFile))
    return createStringError("the machine cannot write object files");
  if (Error Failure = collectErrors(M.getContext(), [&] { Passes.run(M); }))
    return Failure;
  return writeToOutput(ObjectPath, [&](raw_ostream &File) {
    File << Object;
    return Error::success();
  });
}

LLVMErrorRef sp_llvm_lower(LLVMModuleRef M, LLVMTargetMachineRef Machine,
                           unsigned Level) {
  return fromC(Machine, Level, [&](TargetMachine &TM, OptimizationLevel L) {
    return lower(*unwrap(M), TM, L);
  });
}

LLVMErrorRef sp_llvm_compile(LLVMModuleRef M, LLVMTargetMachineRef Machine,
                             unsigned Level, const char *ObjectPath) {
  return fromC(Machine, Level, [&](TargetMachine &TM, OptimizationLevel L) {
    return compile(*unwrap(M), TM, ObjectPath, L);
  });
}
