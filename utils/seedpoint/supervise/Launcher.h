// Starts the runs of one command: by fork where a fork does all that the
// command would, and otherwise by exec.
#ifndef SEEDPOINT_SUPERVISE_LAUNCHER_H
#define SEEDPOINT_SUPERVISE_LAUNCHER_H

#include "supervise/ForkServer.h"
#include "supervise/Record.h"

#include <memory>

namespace seedpoint::tool {

struct Launch {
  /// These two are the same for all the runs of a launcher that may fork.
  Words Args;
  std::string Input;

  Settings Changes;
  Limits Bounds;
  uint32_t Wishes = 0;
  /// Start the program anew, even if it could be forked.
  bool Afresh = false;
  /// Start it anew and with no result file, as a replay does. Nothing is
  /// recorded.
  bool Unwatched = false;
  Layout Addresses = Layout::Fixed;
};

struct Outcome : Observed {
  Record Recorded;

  /// Whether the command had no runtime itself, and started programs that do.
  bool isOfRunner() const {
    return Pid && !Recorded.Programs.empty() &&
           Recorded.Programs.front().Pid != Pid;
  }
};

class Launcher {
public:
  Launcher(bool MayFork, bool AtForkPoint)
      : MayFork(MayFork), AtForkPoint(AtForkPoint) {}

  /// Safe to call from several threads.
  Outcome run(const Launch &L);

  /// Why runs turned out to need an exec each, or "".
  std::string obstacle();

private:
  std::shared_ptr<ForkServer> findServer(const Launch &L);

  const bool MayFork;
  const bool AtForkPoint;
  std::mutex Mutex;
  std::shared_ptr<ForkServer> Server;
  std::string Obstacle;
  /// A warm-up that failed is not tried again for every file.
  std::string Failure;
};

} // namespace seedpoint::tool

#endif
