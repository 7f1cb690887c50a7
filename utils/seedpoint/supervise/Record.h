// What the runtime in a run wrote about it.
#ifndef SEEDPOINT_SUPERVISE_RECORD_H
#define SEEDPOINT_SUPERVISE_RECORD_H

#include "results/Protocol.h"
#include "supervise/Process.h"

namespace seedpoint::tool {

/// A program with the runtime that the run executed.
struct Program {
  pid_t Pid = 0;
  /// Runs it again, from the sweep's folder and environment.
  Words Command;
  /// The same, but with the variables that the runner changed left as they are.
  Words PlainCommand;
  /// A file that was its standard input, or /dev/null.
  std::string Input;
  std::string Executable;
  /// Why the command may not do alone what it did in the run, or "".
  std::string Obstacle;
  /// Such as "exit status 1" or "signal SIGSEGV", and empty if it did not say.
  std::string Ending;
  uint64_t Safepoints = 0;
};

struct CollectionStack {
  protocol::Entry When;
  std::vector<protocol::Place> Frames;
};

struct MadeSwitch {
  protocol::Switch Made;
  /// Empty unless stacks were wanted.
  std::vector<protocol::Place> Frames;
};

/// The program could have overwritten any of it, so every string here has been
/// terminated, and every count and enumerator bounded.
struct Record {
  bool HasRuntime = false;
  bool ForkPointReached = false;
  bool Exited = false;
  bool ManagedHeap = false;
  protocol::Counters Totals{};
  protocol::Census Met{};
  /// The first process's, or a detector's in another process of the run.
  protocol::Finding Found{};
  /// Of other processes, by a signal or a runtime error.
  uint64_t OtherCrashes = 0;
  /// Not in the totals, where the first process's alone set a seed's rate.
  uint64_t OtherSafepoints = 0;
  std::vector<protocol::Site> Sites;
  std::vector<protocol::Entry> Entries;
  bool EntriesLost = false;
  Words Images;
  /// In the order that they started. One that a server forked is not listed.
  std::vector<Program> Programs;
  std::vector<CollectionStack> Stacks;
  /// Whether any of the run's processes started a thread.
  bool Threaded = false;
  std::vector<MadeSwitch> Switches;
  /// Why an interleaved run will not replay, or "".
  std::string WhyInexact;
  /// The threads of a deadlock.
  std::vector<protocol::StuckThread> Stuck;
  /// What the runtime would have printed as warnings.
  std::string Warnings;
  std::string SanitizerReports;

  /// The path of the file that holds a place, or "" if none does.
  const std::string &imageOf(const protocol::Place &Where) const;
};

class ResultFile {
public:
  static constexpr uint64_t MaxEntries = 1 << 24;

  explicit ResultFile(uint32_t Wishes);
  int descriptor() const { return File.get(); }
  /// Adds the file's path, for a program whose wrapper closes descriptors.
  Settings locatedIn(Settings Changes) const;
  /// Adds it for the other processes of the run.
  Settings sharedIn(Settings Changes) const;
  Record read() const;

private:
  Descriptor File;
  uint64_t EntryCapacity;
};

/// Whether the variable is one that a sweep sets or clears for each run.
bool isScheduleVariable(std::string_view Name);

/// An entry as SEEDPOINT_AT spells it.
std::string spell(const protocol::Entry &E);
/// A switch as SEEDPOINT_SWITCHES spells it.
std::string spell(const protocol::Switch &S);

/// Fails unless the program's runtime speaks this tool's protocol.
void checkProtocolVersion(uint32_t Version);

} // namespace seedpoint::tool

#endif
