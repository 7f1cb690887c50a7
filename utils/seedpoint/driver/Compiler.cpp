// `seedpoint cc` and `c++`: clang, with the plugins, headers and runtime added.
// The user's words reach clang unchanged and in order.

#include "driver/Driver.h"
#include "driver/Invocation.h"
#include "driver/Parts.h"
#include "support/Error.h"

#include <algorithm>
#include <cstdio>
#include <unistd.h>

namespace seedpoint::tool {
namespace {

void append(Words &Command, const Words &More) {
  Command.insert(Command.end(), More.begin(), More.end());
}

/// Unlike -Wl, this keeps a comma in a path.
void tellLinker(Words &Command, const Words &Options) {
  for (const std::string &Option : Options)
    append(Command, {"-Xlinker", Option});
}

Words compileFlags() {
  // Asking for a remark makes clang track source lines even without -g, which
  // the plugin's errors need. No pass has this name.
  Words Flags = {"-Rpass-missed=^seedpoint-none",
                 "-fpass-plugin=" + passPlugin(), "-fplugin=" + clangPlugin()};
  // Naming a standard folder again would upset #include_next.
  const std::string Headers = includeFolder();
  if (Headers != "/usr/include")
    append(Flags, {"-isystem", Headers});
  return Flags;
}

/// The whole runtime is linked even if nothing names it yet: its constructor
/// reports the seed, and LTO adds calls after the linker has chosen its inputs.
/// That also lets it come first, out of the reach of the user's -Bstatic.
Words runtimeFlags(const Invocation &Call) {
  Words Flags;
  const std::string Folder = runtimeFolder(Call.Target);
  if (Call.NamesStaticRuntime)
    tellLinker(Flags, {"--undefined=sp_image_add"});
  else if (Call.Static)
    tellLinker(Flags, {"--push-state", "--whole-archive",
                       Folder + "/libseedpoint.a", "--pop-state"});
  else
    tellLinker(Flags,
               {"--push-state", "--no-as-needed", Folder + "/libseedpoint.so",
                "--pop-state", "-rpath", Folder});
  Flags.push_back("-L" + Folder);
  return Flags;
}

/// These follow the user's flags, because they must win.
Words overrides(const Invocation &Call) {
  Words Flags;
  // Bitcode must not be lowered yet, and machine code must be. An ordinary
  // object serves every link that a fat one would.
  if (Call.LTO && Call.FatLTO)
    append(Flags, {"-fno-lto", "-fno-fat-lto-objects"});
  if (!Call.Links)
    return Flags;
  // LLVM's plugin for the GNU linkers cannot load a pass plugin.
  if (Call.LTO && !Call.UsesLLD)
    append(Flags,
           {"-fuse-ld=lld", "--ld-path=" SEEDPOINT_LLVM_BINDIR "/ld.lld"});
  // lld optimises any bitcode that it is given, with or without -flto.
  if (Call.LTO || Call.UsesLLD)
    tellLinker(Flags, {"--load-pass-plugin=" + passPlugin()});
  // At level 0, ThinLTO runs no plugin's passes.
  if (Call.LTO && Call.Unoptimised)
    tellLinker(Flags, {"--lto-O1"});
  if (Call.FoldsCode) {
    std::fputs("seedpoint: warning: ignoring --icf: functions with the same "
               "instructions may have different roots\n",
               stderr);
    tellLinker(Flags, {"--icf=none"});
  }
  return Flags;
}

/// Flags that one step or another will not use, and must not warn about.
Words quietly(Words Flags) {
  Flags.insert(Flags.begin(), "--start-no-unused-arguments");
  Flags.emplace_back("--end-no-unused-arguments");
  return Flags;
}

} // namespace

int runCompiler(bool Cxx, const Words &Args) {
  const Invocation Call(Args);
  // The plugin refuses the sanitizers like it, but this one leaves no mark in
  // IR.
  if (Call.TracksDataFlow)
    fail("-fsanitize=dataflow cannot follow what the collector moves and "
         "writes; compile without it");
  if (Call.EmbedsBitcode)
    fail("-fembed-bitcode generates code in a second step that loads no "
         "plugin; compile without it");
  Words Command = {Cxx ? SEEDPOINT_LLVM_BINDIR "/clang++"
                       : SEEDPOINT_LLVM_BINDIR "/clang"};
  append(Command, quietly(compileFlags()));
  if (Call.Links && !Call.Relocatable)
    append(Command, runtimeFlags(Call));
  const auto OnlyFiles = std::find(Args.begin(), Args.end(), "--");
  Command.insert(Command.end(), Args.begin(), OnlyFiles);
  if (const Words Overrides = overrides(Call); !Overrides.empty())
    append(Command, quietly(Overrides));
  Command.insert(Command.end(), OnlyFiles, Args.end());

  std::vector<char *> Argv;
  Argv.reserve(Command.size() + 1);
  for (std::string &Word : Command)
    Argv.push_back(Word.data());
  Argv.push_back(nullptr);
  execv(Argv[0], Argv.data());
  failSystem("run", Command[0]);
}

} // namespace seedpoint::tool
