// What a sweep found. Every renderer and `merge` work from this alone, so a
// report reads the same whether it was just made, loaded or merged.
#ifndef SEEDPOINT_REPORT_REPORT_H
#define SEEDPOINT_REPORT_REPORT_H

#include "support/Text.h"
#include "sweep/Seeds.h"

#include <array>
#include <functional>
#include <map>
#include <set>

namespace seedpoint::tool {

enum class Verdict { Pass, Fail, Timeout, Vacuous, Skip, Infra };
constexpr std::array<const char *, 6> VerdictNames = {
    "pass", "fail", "timeout", "vacuous", "skip", "infra"};
inline const char *nameOf(Verdict V) { return VerdictNames[size_t(V)]; }

/// Higher for what a user must see first, and 0 for what needs no attention.
inline int urgency(Verdict V) {
  constexpr int Urgencies[] = {0, 3, 1, 0, 0, 2};
  return Urgencies[size_t(V)];
}

enum ExitStatus {
  ExitClean = 0,
  ExitFailure = 1,
  ExitTrouble = 2,
  ExitNothingShown = 3,
};

/// A count for each verdict.
struct Tally {
  std::array<uint64_t, VerdictNames.size()> Counts{};

  uint64_t &operator[](Verdict V) { return Counts[size_t(V)]; }
  uint64_t operator[](Verdict V) const { return Counts[size_t(V)]; }
  uint64_t total() const;
  /// "6 pass, 2 fail".
  std::string str() const;
};

struct Counters {
  uint64_t Safepoints = 0;
  uint64_t Scheduled = 0;
  uint64_t Pressure = 0;
  uint64_t Moved = 0;

  Counters &operator+=(const Counters &Other);
};

/// A verdict and its grounds. Runs with one cause and place are taken to show
/// one bug, so neither holds anything that varies with the seed.
struct Judgement {
  Verdict Result = Verdict::Pass;
  std::string Cause{};
  std::string Place{};
  std::string Detail{};
  /// The control run shows it too, so no seed is to blame.
  bool Independent = false;
};

/// A run's part in an exhaustive sweep.
struct Share {
  /// How many runs share how many safepoints of the input.
  uint64_t Runs = 0, Safepoints = 0;
  /// Those of this run's share that had their collection.
  uint64_t Covered = 0;
  /// Stands for the safepoints that the input meets with no collection.
  std::string Path{};
  /// This run met the same ones.
  bool Followed = false;
  bool Threaded = false;
  bool BarriersChecked = false;
};

/// Every string here is printable().
struct Run : Judgement {
  std::string Id;
  std::string File;             // empty outside a corpus
  std::string Variant;          // empty unless the file has several
  std::optional<uint64_t> Seed; // none under --control-only
  std::string Replay;
  /// The program that failed, if a runner started it. Replay runs it alone.
  std::string Process;
  /// Says so, if the replay did not always fail.
  std::string Variation;
  std::string Policy;
  std::string Rate;
  /// "interleaved", "inexact" or "free"; empty for a program with one thread.
  std::string Threads;
  std::string Fingerprint;
  Counters Counts;
  double Seconds = 0;
  std::optional<Share> Part;

  /// The file and its variant, for a person.
  std::string label() const {
    return Variant.empty() ? File : File + " (" + Variant + ")";
  }
  /// The id that File, Seed and Variant give.
  std::string makeId() const;
  const std::string &shardKey() const { return File.empty() ? Id : File; }
};

struct Site {
  /// Known only for a site that was not collected at.
  std::string Place;
  bool Reached = false;
  bool Collected = false;
};

/// A calling context that was reached.
struct Context {
  /// Known only for some that were not collected at.
  std::string Stack;
  bool Collected = false;
  /// It stands for several, whose outer frames were not looked at.
  bool CutShort = false;
};

struct Coverage {
  /// By "IMAGE+0xOFFSET", which is the same on every machine.
  std::map<std::string, Site> Listed;
  /// Unreached sites in programs from --build, which are only counted.
  uint64_t Unlisted = 0;
  /// By a hash of their frames, which is the same on every machine.
  std::map<std::string, Context> Contexts;
  /// Those that were collected at in programs from --build are only counted.
  uint64_t UnlistedContexts = 0, UnlistedCutShort = 0;

  Coverage &operator+=(const Coverage &Other);
};

using RunVisitor = std::function<void(const Run &)>;

struct Report {
  std::string Command;
  /// All that decides the verdicts. Shards merge only if theirs are equal.
  std::map<std::string, std::string> Settings;
  Shard Part;
  /// How many runs this shard holds once it is complete.
  uint64_t Planned = 0;
  /// Some shard of the sweep has a run that is not skipped.
  bool SweepHasRuns = false;
  bool Complete = true;
  Tally Summary;
  Coverage Sites;
  std::set<std::string> Notes;
  /// Visits the runs by file, variant and seed. They may be on disk.
  std::function<void(const RunVisitor &)> ForEachRun;

  /// Keeps the runs in memory, and sets Summary from them.
  void setRuns(std::vector<Run> Runs);
  ExitStatus exitStatus() const;
};

} // namespace seedpoint::tool

#endif
