// A child process that cannot outlive its owner.
#ifndef SEEDPOINT_SUPERVISE_PROCESS_H
#define SEEDPOINT_SUPERVISE_PROCESS_H

#include "supervise/Layout.h"
#include "support/Files.h"
#include "support/Text.h"

#include <array>

#include <sys/types.h>

namespace seedpoint::tool {

/// Changes to the environment, in order. An empty value unsets.
using Settings = std::vector<std::pair<std::string, std::string>>;

/// Standard input, output and error.
using Streams = std::array<int, 3>;

struct Ending {
  int Status = 0; // as from waitpid
  uint64_t PeakBytes = 0;
};

class Process {
public:
  /// A descriptor to pass on, and the variable that gives its number.
  struct Channel {
    const char *Variable = nullptr;
    int Number = -1;
  };

  /// A background process leads a new process group. The kernel kills either
  /// kind when the calling thread ends, so that thread must outlast it.
  Process(const Words &Args, Settings Changes, const Streams &Standard,
          Channel Extra, Layout Addresses, bool Background = true);
  Process(const Process &) = delete;
  ~Process();

  pid_t pid() const { return Pid; }
  /// Readable once the process has ended.
  int endDescriptor() const { return End.get(); }

  /// Kills whatever is left of the process and its group, and reaps it.
  Ending finish();

  /// Reaps one ended child that no Process owns, if there is one.
  static bool reapStranger();

private:
  pid_t Pid = 0;
  Descriptor End;
};

/// This process's environment, with the changes made.
Words makeEnvironment(const Settings &Changes);

/// As exec takes them, with a null at the end.
std::vector<char *> pointersTo(const Words &Strings);

/// The executable file that a command's first word names, or "".
std::string findProgram(const std::string &Name);

} // namespace seedpoint::tool

#endif
