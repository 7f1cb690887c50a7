// The supervisor's end of a program that has stopped at its fork point.
// runtime/results/Protocol.h has the protocol.
#ifndef SEEDPOINT_SUPERVISE_FORKSERVER_H
#define SEEDPOINT_SUPERVISE_FORKSERVER_H

#include "results/Protocol.h"
#include "supervise/Watch.h"

#include <map>
#include <mutex>
#include <thread>

namespace seedpoint::tool {

/// Fail with the reason that a program cannot be swept, and the cure.
[[noreturn]] void failNoRuntime(const Observed &Run);
[[noreturn]] void failNoForkPoint(const Observed &Run);

class ForkServer {
public:
  /// Starts the program and waits for its fork point.
  ForkServer(const Words &Args, const std::string &Input, const Limits &Bounds,
             bool AtForkPoint, Layout Addresses, Settings Changes = {});
  ForkServer(const ForkServer &) = delete;
  ~ForkServer();

  /// Why a fork would not behave as the whole command does, or "".
  const std::string &obstacle() const { return Obstacle; }
  /// The process that holds the runtime, which a wrapper may have started. It
  /// is 0 if none answered.
  pid_t runtimePid() const { return RuntimePid; }
  bool isAlive();

  /// Any number of threads may each have a run in progress.
  Observed run(const Settings &Changes, const Limits &Bounds, int Result);

private:
  struct Pending {
    Descriptor Done;
    pid_t Pid = 0;
    std::optional<protocol::Reply> Last;
  };

  std::optional<protocol::Reply> receive(int Flags) const;
  void awaitForkPoint(bool AtForkPoint);
  bool ownsStreams() const;
  void routeReplies();
  void send(uint64_t Id, const Settings &Changes, const Streams &Standard,
            int Result) const;

  pid_t livePid(const Pending &Run);
  void cutOff(const Pending &Run);
  /// Kills the run if it is live, and gives the reply that ended it if not.
  std::optional<protocol::Reply> forget(uint64_t Id);

  std::string InputPath;
  Watch WarmUp;
  Descriptor Socket;
  std::optional<Process> Program;
  pid_t RuntimePid = 0;
  std::string Obstacle;

  std::thread Router;
  std::mutex Mutex;
  std::map<uint64_t, Pending> Runs;
  uint64_t NextId = 0;
  bool Alive = true;
};

} // namespace seedpoint::tool

#endif
