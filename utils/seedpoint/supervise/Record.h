// What the runtime in a run wrote about it.
#ifndef SEEDPOINT_SUPERVISE_RECORD_H
#define SEEDPOINT_SUPERVISE_RECORD_H

#include "results/Protocol.h"
#include "supervise/Process.h"

namespace seedpoint::tool {

/// The program could have overwritten any of it, so every string here has been
/// terminated, and every count and enumerator bounded.
struct Record {
  bool HasRuntime = false;
  bool ForkPointReached = false;
  bool Exited = false;
  protocol::Counters Totals{};
  /// The first process's, or a detector's in another process of the run.
  protocol::Finding Found{};
  /// Of other processes, by a signal or a runtime error.
  uint64_t OtherCrashes = 0;
  std::vector<protocol::Site> Sites;
  std::vector<protocol::Entry> Entries;
  bool EntriesLost = false;
  Words Images;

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
  std::string path() const;

  Descriptor File;
  uint64_t EntryCapacity;
};

/// An entry as SEEDPOINT_AT spells it.
std::string spell(const protocol::Entry &E);

/// Fails unless the program's runtime speaks this tool's protocol.
void checkProtocolVersion(uint32_t Version);

} // namespace seedpoint::tool

#endif
