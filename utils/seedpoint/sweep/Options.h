// What `sweep` and `shrink` were asked to do, already checked.
#ifndef SEEDPOINT_SWEEP_OPTIONS_H
#define SEEDPOINT_SWEEP_OPTIONS_H

#include "corpus/Corpus.h"
#include "supervise/Watch.h"

namespace seedpoint::tool {

struct Options {
  Words Command;
  SeedSet Seeds;
  Shard Part;
  bool ControlOnly = false;

  std::string Policy = "mixed";
  std::optional<double> Rate;
  std::string Interleave = "mixed";
  std::string Protect = "1";
  bool NoVerify = false;
  /// Empty values for the schedule's variables that our own environment had
  /// set, and then the other SEEDPOINT_* variables, which every run inherits.
  Settings Inherited;

  std::string SeedVariable;
  std::string ControlSeed;
  bool ForkPoint = false;
  bool NoFork = false;
  bool RandomLayout = false;
  bool NoCompare = false;
  std::string Input = "/dev/null";
  unsigned Jobs = 1;
  Limits Bounds;

  CorpusOptions Files;
  std::string Build;
  double BuildSeconds = 600;
  std::string ModuleFlag;

  std::string JsonPath;
  std::string JUnitPath;
  bool Quiet = false;

  Layout layout() const {
    return !RandomLayout && canFixLayout() ? Layout::Fixed : Layout::Random;
  }
  bool isExhaustive() const { return Policy == "exhaustive" && !ControlOnly; }
  bool hasCorpus() const { return !Files.Folder.empty(); }
  /// Whether the command or --stdin holds a placeholder.
  bool mentions(std::string_view Placeholder) const;
  /// The program takes seeds for a runtime of its own.
  bool hasOwnSeeds() const {
    return !SeedVariable.empty() || mentions("{seed}");
  }

  /// Takes the schedule's variables out of this process's environment, so that
  /// no control, build or run inherits a schedule.
  void adoptEnvironment();

  /// Everything that decides verdicts, for `merge` to compare.
  std::map<std::string, std::string> describe() const;
};

/// A rate as SEEDPOINT_RATE takes it: the shortest exact decimal.
std::string spellRate(double Rate);

} // namespace seedpoint::tool

#endif
