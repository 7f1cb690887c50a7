// Process-wide duties of a command that starts runs.
//
// Each run leads a process group, which is killed when it ends. A process that
// leaves its group is still caught: the supervisor is a subreaper, so every
// orphan becomes its child, and it kills its children until it has none.
#ifndef SEEDPOINT_SUPERVISE_SUPERVISOR_H
#define SEEDPOINT_SUPERVISE_SUPERVISOR_H

#include <cstdint>
#include <set>

#include <sys/types.h>

namespace seedpoint::tool {

/// Unwinds whatever was waiting when the supervisor was told to stop.
struct Interrupted {};

class Supervisor {
public:
  explicit Supervisor(unsigned Jobs);
  Supervisor(const Supervisor &) = delete;
  ~Supervisor();

  /// Frees the process ids of orphans that have ended.
  void reapOrphans() const;

private:
  /// Children from before an exec, such as a shell's `>(...)`, are not ours.
  std::set<pid_t> Inherited;
};

void requestStop();
bool stopRequested();
/// Readable from the moment that a stop is requested.
int stopDescriptor();
/// The status that a shell gives for the signal that asked for the stop.
int stopStatus();

/// The resident memory of a process group, in bytes.
uint64_t groupMemory(pid_t Group);

} // namespace seedpoint::tool

#endif
