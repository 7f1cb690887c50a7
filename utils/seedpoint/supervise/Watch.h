// Waits for a process, while reading its output and holding it to its limits.
#ifndef SEEDPOINT_SUPERVISE_WATCH_H
#define SEEDPOINT_SUPERVISE_WATCH_H

#include "supervise/Process.h"

#include <chrono>
#include <functional>

namespace seedpoint::tool {

struct Limits {
  double Seconds = 60;
  uint64_t MemoryBytes = 0; // 0 for no limit
  /// How much of standard output to keep.
  size_t OutputBytes = 1 << 20;
};

/// The start and the end of a stream, and a hash of all of it.
struct Output {
  std::string Head;
  std::string Tail; // the last of what did not fit in Head
  uint64_t Size = 0;
  Hasher Hash;

  void add(std::string_view Bytes, size_t HeadLimit);
  bool isWhole() const { return Size == Head.size(); }
  std::string text() const;
  bool operator==(const Output &Other) const {
    return Size == Other.Size && Hash.value() == Other.Hash.value();
  }
};

enum class Cut { None, Time, Memory };

/// How a process ended, and what it printed.
struct Observed {
  Cut CutOff = Cut::None;
  pid_t Pid = 0;  // 0 if a server forked it
  int Status = 0; // as from waitpid
  double Seconds = 0;
  Output Out;
  Output Err;

  bool succeeded() const { return CutOff == Cut::None && Status == 0; }
  /// "exit status 3", "signal SIGSEGV".
  std::string describeEnd() const;
  /// The end of standard error, without the runtime's own lines.
  std::string lastErrors() const;
};

std::string signalName(int Signal);

class Watch {
public:
  Watch(const Limits &Bounds, Descriptor Input);

  Streams streams() const;

  /// Returns once one of `Awaited` is readable (true), or a limit is passed
  /// (false). `Group` gives the process group, or 0 until that is known.
  /// Throws Interrupted if the supervisor is stopping.
  bool until(std::array<int, 2> Awaited, const std::function<pid_t()> &Group);

  /// Takes what is left in the pipes. It does not wait for their end, which a
  /// stray process could put off forever.
  Observed finish(const Ending &End);

private:
  bool pump(size_t Stream);
  double elapsed() const;

  Limits Bounds;
  Descriptor Input;
  std::array<std::pair<Descriptor, Descriptor>, 2> Pipes;
  std::chrono::steady_clock::time_point Start;
  Observed Seen;
};

/// Runs a command to its end or its limit.
Observed execute(const Words &Args, const Settings &Changes, Descriptor Input,
                 const Limits &Bounds, Process::Channel Extra = {},
                 Layout Addresses = Layout::Random);

} // namespace seedpoint::tool

#endif
