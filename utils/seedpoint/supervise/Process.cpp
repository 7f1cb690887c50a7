#include "supervise/Process.h"

#include "support/Error.h"

#include <csignal>
#include <mutex>
#include <set>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace seedpoint::tool {
namespace {

/// Held across fork, so that a child is owned before it can be seen to end.
std::mutex OwnedMutex;
std::set<pid_t> Owned;

/// Wrapper scripts use the low numbers for their own redirections.
constexpr int FirstChannel = 100;

bool isExecutable(const std::string &Path) {
  struct stat Info;
  return stat(Path.c_str(), &Info) == 0 && S_ISREG(Info.st_mode) &&
         access(Path.c_str(), X_OK) == 0;
}

} // namespace

Words makeEnvironment(const Settings &Changes) {
  Words All;
  for (char **Entry = environ; *Entry; ++Entry)
    All.emplace_back(*Entry);
  for (const auto &[Name, Value] : Changes) {
    const std::string Prefix = Name + "=";
    std::erase_if(All,
                  [&](const std::string &E) { return E.starts_with(Prefix); });
    if (!Value.empty())
      All.push_back(Prefix + Value);
  }
  return All;
}

std::vector<char *> pointersTo(const Words &Strings) {
  std::vector<char *> Pointers;
  for (const std::string &S : Strings)
    Pointers.push_back(const_cast<char *>(S.c_str()));
  Pointers.push_back(nullptr);
  return Pointers;
}

Process::Process(const Words &Args, Settings Changes, const Streams &Standard,
                 Channel Extra, Layout Addresses, bool Background) {
  Descriptor Passed;
  if (Extra.Variable) {
    Passed = Descriptor(fcntl(Extra.Number, F_DUPFD_CLOEXEC, FirstChannel));
    if (!Passed)
      failSystem("run", Args[0]);
    Changes.emplace_back(Extra.Variable, std::to_string(Passed.get()));
  }
  Words Environment = makeEnvironment(Changes);
  if (Addresses == Layout::Fixed)
    padEnvironment(Environment, Args);
  const std::vector<char *> Argv = pointersTo(Args);
  const std::vector<char *> Envp = pointersTo(Environment);
  // The child writes errno here if it cannot exec.
  auto [ErrorIn, ErrorOut] = openPipe();
  const pid_t Parent = getpid();

  std::unique_lock Lock(OwnedMutex);
  Pid = fork();
  if (Pid == 0) {
    if (Background)
      setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (Addresses == Layout::Fixed)
      turnOffRandomisation();
    for (int Stream = 0; Stream < 3; ++Stream)
      dup2(Standard[Stream], Stream);
    if (Passed)
      fcntl(Passed.get(), F_SETFD, 0);
    if (getppid() == Parent)
      execvpe(Argv[0], Argv.data(), Envp.data());
    const int Code = errno;
    _exit(write(ErrorOut.get(), &Code, sizeof Code) < 0 ? 126 : 127);
  }
  if (Pid < 0)
    failSystem("run", Args[0]);
  Owned.insert(Pid);
  Lock.unlock();

  ErrorOut.close();
  int Code = 0;
  if (read(ErrorIn.get(), &Code, sizeof Code) <= 0) {
    End = Descriptor(syscall(SYS_pidfd_open, Pid, 0));
    if (End)
      return;
    Code = errno;
  }
  finish();
  errno = Code;
  failSystem("run", Args[0]);
}

Process::~Process() {
  if (Pid)
    finish();
}

Ending Process::finish() {
  // Until it is reaped, no other process or group can have this id.
  kill(-Pid, SIGKILL);
  kill(Pid, SIGKILL);
  Ending Result;
  rusage Usage = {};
  wait4(Pid, &Result.Status, 0, &Usage);
  Result.PeakBytes = uint64_t(Usage.ru_maxrss) << 10;
  const std::lock_guard Lock(OwnedMutex);
  Owned.erase(std::exchange(Pid, 0));
  return Result;
}

bool Process::reapStranger() {
  const std::lock_guard Lock(OwnedMutex);
  siginfo_t Info = {};
  waitid(P_ALL, 0, &Info, WEXITED | WNOHANG | WNOWAIT);
  return Info.si_pid && !Owned.contains(Info.si_pid) &&
         waitpid(Info.si_pid, nullptr, WNOHANG) > 0;
}

std::string findProgram(const std::string &Name) {
  if (contains(Name, "/"))
    return isExecutable(Name) ? Name : "";
  const char *Folders = std::getenv("PATH");
  for (const std::string_view Folder :
       split(Folders ? Folders : "/bin:/usr/bin", ':')) {
    std::string Path =
        fmt::format("{}/{}", Folder.empty() ? "." : Folder, Name);
    if (isExecutable(Path))
      return Path;
  }
  return "";
}

} // namespace seedpoint::tool
