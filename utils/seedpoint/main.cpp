// Picks a command. Each parses its own arguments, so that `cc` and `c++` see
// theirs untouched and pay for no option parser.

#include "Commands.h"
#include "driver/Driver.h"

#include <cstdio>
#include <exception>
#include <string_view>

namespace {

struct Command {
  const char *Name;
  const char *Summary;
  /// Takes the words after the command's name.
  int (*Run)(int Argc, char **Argv);
};

int printVersion(int, char **) {
  std::puts("seedpoint " SEEDPOINT_VERSION " (LLVM " SEEDPOINT_LLVM_MAJOR ")");
  return 0;
}

using namespace seedpoint::tool;

constexpr Command Commands[] = {
    {"cc", "Compile and link C or IR: clang, with the plugin and runtime",
     [](int N, char **V) { return runCompiler(false, {V, V + N}); }},
    {"c++", "The same for C++",
     [](int N, char **V) { return runCompiler(true, {V, V + N}); }},
    {"config", "Print the paths and flags that a hand-made command needs",
     [](int N, char **V) { return runConfig({V, V + N}); }},
    {"maps", "Print a binary's stack maps",
     [](int N, char **V) { return runMaps({V, V + N}); }},
    {"sweep", "Run a program or a corpus under many seeds", sweepCommand},
    {"shrink", "Reduce a failing seed to its collections, and explain it",
     shrinkCommand},
    {"run", "Run a program, collecting at a source line", runCommand},
    {"replay", "Run a program with the addresses that a sweep gives it",
     replayCommand},
    {"merge", "Join the reports of a sweep's shards", mergeCommand},
    {"report", "Show a report, or compare it with a baseline", reportCommand},
    {"heap", "Say what fills a heap snapshot, and what keeps it alive",
     heapCommand},
    {"--version", "Print the version", printVersion},
};

constexpr int UsageStatus = 2;

void printHelp(std::FILE *To) {
  std::fputs("Seedpoint: a moving collector for LLVM languages, with seeded "
             "GC bug hunting.\n\n"
             "Usage: seedpoint COMMAND [ARGS]\n\n",
             To);
  for (const Command &C : Commands)
    std::fprintf(To, "  %-11s%s\n", C.Name, C.Summary);
  std::fputs("\n'seedpoint COMMAND --help' lists a command's options.\n", To);
}

} // namespace

int main(int Argc, char **Argv) {
  if (Argc < 2) {
    printHelp(stderr);
    return UsageStatus;
  }
  const std::string_view Name = Argv[1];
  if (Name == "--help" || Name == "-h" || Name == "help") {
    printHelp(stdout);
    return 0;
  }
  for (const Command &C : Commands) {
    if (Name != C.Name)
      continue;
    try {
      return C.Run(Argc - 2, Argv + 2);
    } catch (const std::exception &E) {
      std::fprintf(stderr, "seedpoint %s: error: %s\n", C.Name, E.what());
      return UsageStatus;
    }
  }
  std::fprintf(stderr,
               "seedpoint: error: unknown command '%s'; 'seedpoint --help' "
               "lists the commands\n",
               Argv[1]);
  return UsageStatus;
}
