// The `lox` command: runs a file through the JIT, or compiles it to a program.
#include "Codegen.h"

#include "seedpoint/Compile.h"
#include "seedpoint/JIT.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <fstream>
#include <sysexits.h>

using namespace llvm;

static cl::OptionCategory Options("Lox options");
static cl::opt<std::string> Input(cl::Positional, cl::desc("FILE"),
                                  cl::cat(Options));
static cl::opt<std::string>
    Output("o", cl::desc("Compile to a program instead of running"),
           cl::value_desc("EXE"), cl::cat(Options));
static cl::opt<bool>
    EmitIR("emit-llvm", cl::desc("Print the IR that Seedpoint would be given"),
           cl::cat(Options));
static cl::opt<std::string>
    HeapLimit("heap-limit",
              cl::desc("The most that the heap may hold, such as 64M"),
              cl::value_desc("SIZE"), cl::cat(Options));
static cl::opt<std::string>
    HeapDump("heap-dump",
             cl::desc("Write a snapshot of the heap if it runs out"),
             cl::value_desc("FILE"), cl::cat(Options));

static const ExitOnError OrExit("lox: ", EX_OSERR);

[[noreturn]] static void stop(int Status, const Twine &Message) {
  errs() << "lox: " << Message << "\n";
  std::exit(Status);
}

static std::string readSource(const std::string &Path) {
  std::ifstream File(Path, std::ios::binary);
  std::string Source;
  for (char Block[1 << 14]; File && Source.size() <= lox::MaxSourceBytes;)
    Source.append(Block, File.read(Block, sizeof Block).gcount());
  if (Source.size() > lox::MaxSourceBytes)
    stop(EX_DATAERR, "'" + Path + "' is larger than the limit of " +
                         Twine(lox::MaxSourceBytes >> 20) + " MiB");
  if (!File.eof())
    stop(EX_IOERR, "cannot read '" + Path + "': " + std::strerror(errno));
  return Source;
}

/// Has the program apply an option as it starts, so a compiled one keeps it.
static void configure(Module &M, const char *Setting,
                      const cl::opt<std::string> &Option) {
  if (!Option.getNumOccurrences())
    return;
  if (sp_configure(Setting, Option.c_str()) != 0)
    stop(EX_USAGE, "--" + Option.ArgStr + ": '" + Option + "' is not a valid " +
                       Option.ValueStr);
  IRBuilder<> B(&*M.getFunction("main")->front().getFirstNonPHIOrDbgOrAlloca());
  B.CreateCall(M.getOrInsertFunction("sp_configure", B.getInt32Ty(),
                                     B.getPtrTy(), B.getPtrTy()),
               {B.CreateGlobalString(Setting), B.CreateGlobalString(Option)});
}

static std::unique_ptr<Module> translate(const std::string &Path,
                                         LLVMContext &Context) {
  lox::Program P;
  P.Source = readSource(Path);
  lox::parse(P, lox::scan(P));
  if (!P.Failed)
    lox::resolve(P);
  if (P.Failed)
    std::exit(EX_DATAERR);
  auto M = std::make_unique<Module>(Path, Context);
  lox::Codegen(*M).program(P);
  configure(*M, "HEAP_LIMIT", HeapLimit);
  configure(*M, "OOM_DUMP", HeapDump);
  return M;
}

static int run() {
  std::unique_ptr<orc::LLJIT> JIT = OrExit(seedpoint::createJIT());
  auto Context = std::make_unique<LLVMContext>();
  // Under `seedpoint sweep --fork-point`, each run starts here with its file.
  if (const char *File = sp_fork_point())
    Input = File;
  if (Input.empty())
    stop(EX_USAGE, "usage: lox FILE [-o EXE]");
  std::unique_ptr<Module> M = translate(Input, *Context);
  OrExit(JIT->addIRModule({std::move(M), std::move(Context)}));
  // Exits with the JIT alive: unloading the code first would be wasted work.
  std::exit(OrExit(JIT->lookup("main")).toPtr<int()>()());
}

/// Writes an object file, and has `seedpoint cc` link it with both runtimes.
static Error link(Module &M, const std::string &Self) {
  SmallString<128> Object;
  if (std::error_code Failure =
          sys::fs::createTemporaryFile("lox", "o", Object))
    return createStringError(Failure, "cannot make a temporary file: " +
                                          Failure.message());
  FileRemover Remover(Object);
  std::unique_ptr<TargetMachine> Machine =
      OrExit(seedpoint::createHostMachine());
  if (Error Failure = seedpoint::compile(M, *Machine, Object))
    return Failure;

  std::string Bin = sys::path::parent_path(Self).str();
  std::string Tool = Bin + "/seedpoint";
  std::string Runtime = Bin + "/../lib/liblox-runtime.a";
  // A name that starts with '-' or '@' must not be read as an option.
  SmallString<128> Program(Output);
  if (!sys::path::is_absolute(Program))
    Program = "./" + Output;
  std::string Why = "the linker failed";
  if (sys::ExecuteAndWait(Tool, {Tool, "cc", Object, Runtime, "-o", Program},
                          std::nullopt, {}, 0, 0, &Why) != 0)
    return createStringError("cannot make '" + Output + "': " + Why);
  return Error::success();
}

int main(int Count, char **Arguments) {
  cl::HideUnrelatedOptions(Options);
  cl::SetVersionPrinter(
      [](raw_ostream &OS) { OS << "lox (Seedpoint " LOX_VERSION ")\n"; });
  if (!cl::ParseCommandLineOptions(Count, Arguments, "A compiler for Lox\n",
                                   &errs()))
    return EX_USAGE;
  if (!Output.getNumOccurrences() && !EmitIR)
    return run();
  if (Input.empty() || Output.empty() != EmitIR)
    stop(EX_USAGE, "usage: lox FILE [-o EXE | --emit-llvm]");
  if (sys::fs::equivalent(Input, Output))
    stop(EX_USAGE, "'" + Output + "' is the source file; choose another name");

  LLVMContext Context;
  std::unique_ptr<Module> M = translate(Input, Context);
  if (EmitIR)
    M->print(outs(), nullptr);
  else
    OrExit(link(*M, sys::fs::getMainExecutable(Arguments[0], &Options)));
  return EX_OK;
}
