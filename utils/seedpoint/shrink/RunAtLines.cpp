#include "shrink/Shrink.h"

#include "shrink/Lines.h"
#include "supervise/Supervisor.h"
#include "support/Error.h"
#include "sweep/Judge.h"

#include <algorithm>
#include <filesystem>

#include <poll.h>
#include <sys/wait.h>

namespace fs = std::filesystem;

namespace seedpoint::tool {

/// Linux allows one variable twice this.
constexpr size_t MaxInlineBytes = 64 << 10;

static Words imagesOf(pid_t Stopped) {
  const std::string Folder = fmt::format("/proc/{}/", Stopped);
  Words Images = {fs::read_symlink(Folder + "exe")};
  const std::string Maps = readFile(Folder + "maps", 64 << 20);
  for (const std::string_view Line : splitLines(Maps)) {
    const size_t Path = Line.find('/');
    if (Path != std::string_view::npos && contains(Line, " r-xp ") &&
        fs::is_regular_file(Line.substr(Path)) &&
        !std::count(Images.begin(), Images.end(), Line.substr(Path)))
      Images.emplace_back(Line.substr(Path));
  }
  return Images;
}

/// The executable that holds the runtime, and then its libraries. The program
/// is stopped before main to look, so this sees through a wrapper. If that
/// closes descriptors the program runs on, and records where its safepoints
/// are.
static Words findImages(const Options &Opts) {
  const ResultFile Result(protocol::WantSilence);
  try {
    const ForkServer Stopped(Opts.Command, "/dev/null", Opts.Bounds, false,
                             Layout::Random, Result.locatedIn({}));
    if (Stopped.runtimePid())
      return imagesOf(Stopped.runtimePid());
  } catch (const std::runtime_error &) {
    // A long suite is cut off, but its first program is all that matters.
    if (Result.read().Programs.empty())
      throw;
  }
  const Record Recorded = Result.read();
  if (Recorded.Programs.empty())
    fail("the program has no Seedpoint runtime, or a wrapper did not pass on "
         "its environment");
  Words Images = {Recorded.Programs.front().Executable};
  for (const std::string &Image : Recorded.Images)
    if (!std::ranges::count(Images, Image))
      Images.push_back(Image);
  return Images;
}

static Outcome runInForeground(const Words &Command, const Settings &Changes) {
  const ResultFile Result(protocol::WantSymbols);
  Process Child(Command, Result.locatedIn(Changes), {0, 1, 2},
                {protocol::ResultVariable, Result.descriptor()}, Layout::Fixed,
                false);
  pollfd Polled[] = {{Child.endDescriptor(), POLLIN, 0},
                     {stopDescriptor(), POLLIN, 0}};
  while (poll(Polled, std::size(Polled), -1) < 0 && errno == EINTR) {
  }
  if (stopRequested())
    throw Interrupted();
  Outcome O;
  O.Status = Child.finish().Status;
  O.Recorded = Result.read();
  return O;
}

static int run(const Options &Opts, const RunOptions &At) {
  Words Images = findImages(Opts);
  Images.insert(Images.end(), At.Images.begin(), At.Images.end());
  Words Ranges;
  for (const std::string &Line : At.Lines) {
    const Words Found = findCodeAt(Line, Images, At.Kind);
    if (Found.empty())
      fail("'{}' has no code at {}. Compile it with -g, and check the line; "
           "name a library that it loads later with --image.",
           Images.front(), Line);
    Ranges.insert(Ranges.end(), Found.begin(), Found.end());
  }
  // The runtime's replay repeats this value, and a file would be gone by then.
  std::string Code = join(Ranges, ",");
  Descriptor File;
  if (Code.size() > MaxInlineBytes) {
    File = openMemoryFile(join(Ranges, "\n"));
    Code = "@" + pathOf(File);
    fmt::print(stderr, "seedpoint: note: the ranges are in a temporary file, "
                       "so to replay, repeat this command\n");
  }

  const Settings Changes = {
      {"SEEDPOINT_AT_CODE", Code},
      {"SEEDPOINT_AT_DEPTH", At.Depth},
      {"SEEDPOINT_AT", ""},
      {"SEEDPOINT_SEED", ""},
      {"SEEDPOINT_INTERLEAVE", Opts.Interleave == "always" ? "1" : ""},
      {"SEEDPOINT_SWITCHES", ""},
      {"SEEDPOINT_PROTECT", Opts.Protect},
      {"SEEDPOINT_VERIFY", Opts.NoVerify ? "" : "1"}};
  const Outcome O = runInForeground(Opts.Command, Changes);

  Symbolizer Symbols;
  // With no control, no sanitizer's report is excused.
  const std::vector<Diagnostic> Usual;
  const auto Ruled = judgeEnding(O, Opts.Bounds, Symbols, &Usual);
  if (Ruled)
    fmt::print(stderr, "seedpoint: FAIL: {}{}{}\n", printable(Ruled->Cause),
               Ruled->Place.empty() ? "" : " at ", printable(Ruled->Place));
  if (WIFSIGNALED(O.Status))
    return 128 + WTERMSIG(O.Status);
  // A wrapper may have dropped the status of the process that failed.
  if (Ruled && O.Status == 0)
    return ExitFailure;
  if (Ruled || O.Recorded.Totals.Effective)
    return WEXITSTATUS(O.Status);
  // A test that no longer collects must not go on passing.
  fmt::print(stderr, "seedpoint: nothing shown: {} at {}\n",
             O.Recorded.Totals.Scheduled ? "no collection moved anything"
                                         : "no safepoint was reached",
             join(At.Lines, " or "));
  return ExitNothingShown;
}

int runAtLines(const Options &Opts, const RunOptions &At) {
  const Supervisor Super(1);
  try {
    return run(Opts, At);
  } catch (const Interrupted &) {
    return stopStatus();
  }
}

} // namespace seedpoint::tool
