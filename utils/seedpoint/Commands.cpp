// Every option of these commands is declared and checked here.

#include "Commands.h"

#include "heap/Describe.h"
#include "report/Json.h"
#include "report/Render.h"
#include "results/Protocol.h"
#include "shrink/Shrink.h"
#include "support/Error.h"
#include "support/Shell.h"
#include "sweep/Sweep.h"

#include <CLI/CLI.hpp>

#include <filesystem>

#include <sched.h>
#include <unistd.h>

namespace seedpoint::tool {
namespace {

constexpr unsigned MaxJobs = 4096;
constexpr const char *DefaultSeeds = "1-32";

/// The library's usage line would leave out the words that are not options.
class HelpWithUsage : public CLI::Formatter {
public:
  explicit HelpWithUsage(const char *Usage) : Usage(Usage) {}

  std::string make_usage(const CLI::App *, std::string Name) const override {
    return fmt::format("Usage: {} {}\n", Name, Usage);
  }

private:
  const char *Usage;
};

class Parser {
public:
  Parser(const char *Name, const char *Usage, const char *Description)
      : App(Description, fmt::format("seedpoint {}", Name)) {
    App.formatter(std::make_shared<HelpWithUsage>(Usage));
  }

  void group(const char *Name) { App.option_defaults()->group(Name); }

  CLI::Option *flag(const char *Name, bool &Into, const char *Help) {
    return App.add_flag_callback(Name, [&Into] { Into = true; }, Help);
  }

  /// An option with one value each time that it is given. An error from `Use`
  /// gets the option's name.
  CLI::Option *value(const char *Name, const char *Type, const char *Help,
                     const std::function<void(const std::string &)> &Use) {
    const auto UseAll = [=](const CLI::results_t &Values) {
      try {
        for (const std::string &Value : Values) {
          if (Value.empty())
            fail("the value is empty");
          Use(Value);
        }
      } catch (const std::runtime_error &E) {
        fail("{}: {}", Name, E.what());
      }
      return true;
    };
    return App.add_option(Name, CLI::callback_t(UseAll), Help)->type_name(Type);
  }

  CLI::Option *text(const char *Name, const char *Type, std::string &Into,
                    const char *Help) {
    return value(Name, Type, Help, [&Into](const std::string &V) { Into = V; });
  }

  CLI::Option *list(const char *Name, const char *Type, Words &Into,
                    const char *Help) {
    return value(Name, Type, Help,
                 [&Into](const std::string &V) { Into.push_back(V); })
        ->take_all();
  }

  CLI::Option *choice(const char *Name, const char *Choices, std::string &Into,
                      const char *Help) {
    return value(Name, Choices, Help, [=, &Into](const std::string &V) {
      const auto Known = split(Choices, '|');
      if (std::find(Known.begin(), Known.end(), V) == Known.end())
        fail("'{}' is not one of {}", V, Choices);
      Into = V;
    });
  }

  /// Puts the words that are not options in `Rest`. Those of a program start
  /// at "--" or at its name. Returns false if --help was answered.
  bool parse(int Argc, char **Argv, Words &Rest, bool IsProgram) {
    const Words All(Argv, Argv + Argc);
    const auto Dashes = std::find(All.begin(), All.end(), "--");
    App.allow_extras()->prefix_command(IsProgram);
    try {
      App.parse(Words(std::make_reverse_iterator(Dashes), All.rend()));
    } catch (const CLI::CallForHelp &) {
      fmt::print("{}", App.help());
      return false;
    }
    Rest = App.remaining();
    for (const std::string &Word : Rest)
      if (Word.starts_with('-') && (!IsProgram || &Word == Rest.data()))
        fail("unknown option '{}'; see '{} --help'", Word, App.get_name());
    if (Dashes != All.end() && IsProgram && !Rest.empty())
      fail("unexpected '{}' before '--'", Rest.front());
    if (Dashes != All.end())
      Rest.insert(Rest.end(), Dashes + 1, All.end());
    return true;
  }

private:
  CLI::App App;
};

uint64_t parseCount(const std::string &Text, uint64_t Most) {
  const uint64_t Count = parseDecimal(trim(Text)).value_or(0);
  if (Count < 1 || Count > Most)
    fail("'{}' is not a number from 1 to {}", Text, Most);
  return Count;
}

double parseNumber(std::string_view Text) {
  double Value = 0;
  const bool Plain = Text.find_first_not_of("0123456789.eE-") == Text.npos;
  return Plain && CLI::detail::lexical_cast(std::string(Text), Value) ? Value
                                                                      : -1;
}

double parseSeconds(const std::string &Text) {
  const double Seconds = parseNumber(trim(Text));
  if (Seconds <= 0 || Seconds > 1e9)
    fail("'{}' is not a number of seconds above 0", Text);
  return Seconds;
}

double parseRate(const std::string &Text) {
  std::string_view Number = trim(Text);
  const bool Percent = Number.ends_with('%');
  Number.remove_suffix(Percent);
  const double Rate = parseNumber(trim(Number)) / (Percent ? 100 : 1);
  if (Rate < 0 || Rate > 1)
    fail("'{}' is not a rate from 0 to 1, or a percentage", Text);
  return std::abs(Rate);
}

uint64_t parseSize(const std::string &Text) {
  std::string Bytes = Text;
  if (contains(Text, "-") || !CLI::AsSizeValue(false)(Bytes).empty())
    fail("'{}' is not a size such as 512M", Text);
  return parseCount(Bytes, UINT64_MAX);
}

unsigned countCores() {
  cpu_set_t Allowed;
  return sched_getaffinity(0, sizeof Allowed, &Allowed) == 0
             ? CPU_COUNT(&Allowed)
             : std::max(1L, sysconf(_SC_NPROCESSORS_ONLN));
}

void addDetectors(Parser &P, Options &O) {
  P.choice("--protect", "0|poison|1", O.Protect,
           "What becomes of emptied memory (default 1: an access faults)");
  P.flag("--no-verify", O.NoVerify, "Do not check the heap at collections");
  P.choice("--interleave", "mixed|always|never", O.Interleave,
           "When threads take turns, and so replay; mixed (the default) leaves "
           "one seed in four, and 'run', free");
}

void addOutputs(Parser &P, Options &O) {
  P.group("Reports");
  const auto Add = [&](const char *Name, std::string &Into, const char *Help) {
    P.value(Name, "FILE", Help, [&Into, &O](const std::string &V) {
      if (V == "-")
        fail("give a file's name, since the text report goes to standard "
             "output");
      AtomicFile::checkWritable(Into = V);
      if (O.JsonPath == O.JUnitPath)
        fail("--json and --junit need different files");
    });
  };
  Add("--json", O.JsonPath, "Write the report as JSON");
  Add("--junit", O.JUnitPath, "Write the report as JUnit XML");
}

void addScheduleOptions(Parser &P, Options &O) {
  P.group("Schedules");
  CLI::Option *Seeds =
      P.value("--seeds", "LIST", "Seeds and ranges, such as 1-8,40",
              [&](const std::string &V) { O.Seeds = SeedSet::parse(V); });
  P.value("--count", "N", "Seeds 1 to N (default 32)",
          [&](const std::string &V) {
            if (trim(V) == "0")
              fail("0 seeds would show nothing; --control-only runs with none");
            O.Seeds.append(1, parseCount(V, MaxRuns));
          })
      ->excludes(Seeds);
  P.choice("--policy", "mixed|guided|uniform|exhaustive", O.Policy,
           "mixed (the default) makes odd seeds guided, and even ones uniform; "
           "exhaustive shares out every safepoint among the runs");
  P.value("--rate", "R", "One rate for every seed, such as 0.05 or 5%",
          [&](const std::string &V) { O.Rate = parseRate(V); });
  addDetectors(P, O);
  P.value("--seed-env", "NAME",
          "Pass the seed to the program's own runtime; or use {seed} in ARGS",
          [&](const std::string &V) {
            if (!isVariableName(O.SeedVariable = V))
              fail("'{}' is not a variable's name", V);
          });
  P.text("--control-seed", "TEXT", O.ControlSeed,
         "What turns that runtime's schedule off (default: unset, or 0)");
}

void addRunOptions(Parser &P, Options &O) {
  P.group("Runs");
  O.Jobs = countCores();
  P.value("-j,--jobs", "N", "Runs at a time (default: the cores)",
          [&](const std::string &V) { O.Jobs = parseCount(V, MaxJobs); });
  P.value("--timeout", "SECONDS", "Cut a run off after this long (default 60)",
          [&](const std::string &V) { O.Bounds.Seconds = parseSeconds(V); });
  P.value("--max-memory", "SIZE", "Cut a run off past this much memory",
          [&](const std::string &V) { O.Bounds.MemoryBytes = parseSize(V); });
  P.value("--shard", "K/N", "Make only the K-th of N shares, counting from 1",
          [&](const std::string &V) { O.Part = Shard::parse(V); });
  P.flag("--fork-point", O.ForkPoint, "Fork at sp_fork_point(), after warm-up");
  P.flag("--no-fork", O.NoFork, "Start the program afresh for every run");
  P.flag("--random-layout", O.RandomLayout,
         "Give every run new addresses; its replay cannot repeat them");
  P.flag("--no-compare", O.NoCompare, "Ignore the control's standard output");
  P.text("--stdin", "FILE", O.Input, "Standard input; {} is the corpus file");
  P.flag("-q,--quiet", O.Quiet, "Show no progress");
}

void addCorpusOptions(Parser &P, Options &O) {
  P.group("Corpus");
  CLI::Option *Corpus = P.text("--corpus", "DIR", O.Files.Folder,
                               "Run every file below DIR; {} in ARGS is each");
  for (CLI::Option *Each :
       {P.list("--glob", "PATTERN", O.Files.Globs,
               "Which files are tests, such as '*.js' (default: all)"),
        P.list("--exclude", "PATTERN", O.Files.Excluded,
               "Skip these files, or all that these folders hold"),
        P.list("--filter", "REGEX", O.Files.Filters,
               "Skip the files whose path does not match"),
        P.text("--build", "COMMAND", O.Build,
               "A shell command that builds {src} into {exe}"),
        P.value(
            "--build-timeout", "SECONDS", "Default 600",
            [&](const std::string &V) { O.BuildSeconds = parseSeconds(V); }),
        P.text("--harness", "DIR", O.Files.Harness, "Test262's harness folder"),
        P.text("--host", "FILE", O.Files.Host, "A prelude before the harness"),
        P.list("--skip-features", "A,B", O.Files.SkipFeatures,
               "Skip Test262 files with these features or flags")
            ->delimiter(','),
        P.text("--module-flag", "ARG", O.ModuleFlag,
               "Goes before {} when the file is a module")})
    Each->needs(Corpus);
}

void checkProgram(const Words &Command) {
  if (Command.empty())
    fail("no program: put it and its arguments after '--'");
  if (!contains(Command[0], "{") && findProgram(Command[0]).empty())
    fail("cannot run '{}': there is no such executable{}", Command[0],
         contains(Command[0], "/") ? "" : " on the PATH");
}

/// Parses what `sweep` and `shrink` share.
bool parseSweep(Parser &P, Options &O, int Argc, char **Argv) {
  addScheduleOptions(P, O);
  addRunOptions(P, O);
  addCorpusOptions(P, O);
  addOutputs(P, O);
  if (!P.parse(Argc, Argv, O.Command, true))
    return false;
  if (!O.Seeds.size())
    O.Seeds = SeedSet::parse(DefaultSeeds);
  if (O.isExhaustive() && (O.Rate || O.hasOwnSeeds()))
    fail("--policy exhaustive chooses every safepoint itself, so it takes no "
         "--rate, --seed-env or {{seed}}");
  if (O.Command.empty() && !O.Build.empty())
    O.Command = {"{exe}"};
  checkProgram(O.Command);
  if (O.mentions("{exe}") && O.Build.empty())
    fail("{{exe}} needs --corpus and --build");
  if (O.hasCorpus() && !O.mentions("{}") && !O.mentions("{exe}") &&
      !O.ForkPoint)
    fail("the program would not see the corpus: put {{}} or {{exe}} in its "
         "arguments, or use --fork-point");
  // Each run reads it from the start, which a pipe does not allow.
  if (O.Input != "/dev/null" && !contains(O.Input, "{") &&
      !std::filesystem::is_regular_file(O.Input))
    fail("--stdin: '{}' is not a regular file", O.Input);
  O.adoptEnvironment();
  return true;
}

} // namespace

int sweepCommand(int Argc, char **Argv) {
  Parser P("sweep", "[OPTIONS] -- PROGRAM ARGS",
           "Runs a program under many seeded collection schedules.");
  Options O;
  P.flag("--control-only", O.ControlOnly,
         "Run each input once, with no schedule, against its expectations");
  return parseSweep(P, O, Argc, Argv) ? sweep(O) : ExitClean;
}

int shrinkCommand(int Argc, char **Argv) {
  Parser P("shrink", "--seed S [OPTIONS] -- PROGRAM ARGS",
           "Reduces a failing run to the collections that it needs, "
           "and explains it.\nGive the options that the sweep had.");
  Options O;
  uint64_t Seed = 0;
  uint64_t MaxTrials = 2000;
  P.value("--seed", "S", "The seed whose run fails", [&](const std::string &V) {
     Seed = parseSeed(V);
   })->required();
  P.value("--max-trials", "N", "Stop searching after this many (default 2000)",
          [&](const std::string &V) { MaxTrials = parseCount(V, MaxRuns); });
  if (!parseSweep(P, O, Argc, Argv))
    return ExitClean;
  if (O.isExhaustive() && !O.Seeds.find(Seed))
    fail("seed {} has no share: give the sweep's --count or --seeds", Seed);
  return shrink(O, Seed, MaxTrials);
}

int runCommand(int Argc, char **Argv) {
  Parser P("run", "--at FILE:LINE [OPTIONS] -- PROGRAM ARGS",
           "Runs a program once, collecting at a source line.");
  Options O;
  RunOptions At;
  P.list("--at", "FILE:LINE", At.Lines,
         "Collect at the safepoints on this line and just below its calls")
      ->required();
  P.choice("--kind", "full|minor|promote|keep", At.Kind,
           "The kind of collection (default full)");
  P.value("--depth", "N", "Look for the line in this many frames (default 4)",
          [&](const std::string &V) {
            At.Depth =
                std::to_string(parseCount(V, protocol::MaxCollectionFrames));
          });
  P.list("--image", "LIBRARY", At.Images,
         "Also look in a library that the program loads with dlopen");
  addDetectors(P, O);
  if (!P.parse(Argc, Argv, O.Command, true))
    return ExitClean;
  checkProgram(O.Command);
  return runAtLines(O, At);
}

int replayCommand(int Argc, char **Argv) {
  Parser P("replay", "PROGRAM ARGS",
           "Runs a program with the addresses that it has in a sweep.");
  Words Command;
  // All that follows the program's name is its own, even a "--".
  if (Argc && Argv[0][0] != '-')
    Command.assign(Argv, Argv + Argc);
  else if (!P.parse(Argc, Argv, Command, true))
    return ExitClean;
  checkProgram(Command);
  executeInFixedLayout(Command);
}

int mergeCommand(int Argc, char **Argv) {
  Parser P("merge", "SHARD.json... --json FILE",
           "Joins the reports of all of a sweep's shards.");
  Options O;
  addOutputs(P, O);
  Words Paths;
  if (!P.parse(Argc, Argv, Paths, false))
    return ExitClean;
  if (Paths.empty())
    fail("no reports to merge");
  const Report Whole = mergeShards(Paths);
  publish(Whole, O.JsonPath, O.JUnitPath);
  return Whole.exitStatus();
}

int reportCommand(int Argc, char **Argv) {
  Parser P("report", "FILE.json [OPTIONS]",
           "Shows a sweep's report, with its profile.");
  std::string BaselinePath;
  std::string JUnitPath;
  bool Markdown = false;
  P.text("--baseline", "OLD.json", BaselinePath,
         "List the changes, and fail only on new failures");
  P.flag("--markdown", Markdown, "Print Markdown, for a pull request");
  P.text("--junit", "FILE", JUnitPath, "Also write JUnit XML");
  Words Paths;
  if (!P.parse(Argc, Argv, Paths, false))
    return ExitClean;
  if (Paths.size() != 1)
    fail("expected one report, got {}; 'seedpoint merge' joins shards",
         Paths.size());
  const Report R = readJson(Paths[0]);
  Page Out(Markdown);
  const ExitStatus Status = BaselinePath.empty()
                                ? R.exitStatus()
                                : renderChanges(R, readJson(BaselinePath), Out);
  renderReport(R, Out, true);
  if (!JUnitPath.empty())
    writeJUnit(R, JUnitPath);
  Out.print();
  return Status;
}

int heapCommand(int Argc, char **Argv) {
  Parser P("heap", "FILE.heapsnapshot [OPTIONS]",
           "Lists a snapshot's types by count, size and retained size.");
  heap::Request Wanted;
  P.text("--baseline", "OLD", Wanted.BaselinePath,
         "List the growth since an earlier snapshot");
  P.text("--why", "TYPE", Wanted.Why,
         "Show the shortest paths from roots to objects of this type");
  P.value(
      "--top", "N", "Show this many rows or paths (default 20)",
      [&](const std::string &V) { Wanted.Rows = parseCount(V, UINT32_MAX); });
  P.flag("--quiet", Wanted.Quiet, "Print no progress");
  Words Paths;
  if (!P.parse(Argc, Argv, Paths, false))
    return ExitClean;
  if (Paths.size() != 1)
    fail("expected one snapshot, got {}; sp_heap_dump writes them",
         Paths.size());
  Wanted.Path = Paths[0];
  heap::describe(Wanted);
  return ExitClean;
}

} // namespace seedpoint::tool
