// `seedpoint config`: what a hand-made command needs.

#include "driver/Driver.h"
#include "driver/Parts.h"
#include "support/Error.h"
#include "support/Text.h"

namespace seedpoint::tool {
namespace {

constexpr const char *Usage =
    R"(Usage: seedpoint config [--target=TRIPLE] OPTION...

A path is printed as it is, on a line of its own. Flags share a line, and are
escaped as pkg-config's are: use 'eval' if Seedpoint's own path has spaces.

  --plugin           The pass plugin, for clang -fpass-plugin, opt and llc
  --clang-plugin     The source checks, for clang -fplugin
  --cflags           Flags that find <seedpoint/gc.h>
  --libs             Flags that link the runtime
  --schedule-cflags  Flags that find <seedpoint/schedule.h>
  --schedule-libs    Flags that link the schedule library alone
  --llvm-bindir      The folder of the matching clang, opt and llc
  --target=TRIPLE    Give the libraries that were cross-built for TRIPLE
)";

std::string escape(std::string_view Path) {
  std::string Result;
  for (const char C : Path) {
    if (contains(" \t!\"#$&'()*;<>?[\\]^`{|}", {&C, 1}))
      Result += '\\';
    Result += C;
  }
  return Result;
}

std::string answer(std::string_view Option, std::string_view Target) {
  if (Option == "--plugin")
    return passPlugin();
  if (Option == "--clang-plugin")
    return clangPlugin();
  if (Option == "--llvm-bindir")
    return SEEDPOINT_LLVM_BINDIR;
  if (Option == "--cflags" || Option == "--schedule-cflags")
    return "-I" + escape(includeFolder());
  if (Option == "--libs")
    return fmt::format("-L{0} -Xlinker -rpath -Xlinker {0} "
                       "-Wl,--push-state,--no-as-needed -lseedpoint "
                       "-Wl,--pop-state",
                       escape(runtimeFolder(Target)));
  if (Option == "--schedule-libs")
    return fmt::format("-L{} -lseedpoint-schedule",
                       escape(runtimeFolder(Target)));
  fail("unknown option '{}'; 'seedpoint config --help' lists them", Option);
}

} // namespace

int runConfig(const Words &Args) {
  std::string_view Target;
  Words Options;
  for (const std::string_view Arg : Args) {
    if (Arg == "--help" || Arg == "-h") {
      fmt::print("{}", Usage);
      return 0;
    }
    if (Arg.starts_with("--target="))
      Target = Arg.substr(Arg.find('=') + 1);
    else
      Options.emplace_back(Arg);
  }
  if (Options.empty())
    fail("say what to print; 'seedpoint config --help' lists the options");
  Words Lines;
  for (const std::string &Option : Options) {
    const std::string Text = answer(Option, Target);
    if (Text.starts_with('-') && !Lines.empty() &&
        Lines.back().starts_with('-'))
      Lines.back() += " " + Text;
    else
      Lines.push_back(Text);
  }
  fmt::print("{}\n", join(Lines, "\n"));
  return 0;
}

} // namespace seedpoint::tool
