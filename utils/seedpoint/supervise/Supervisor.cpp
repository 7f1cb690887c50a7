#include "supervise/Supervisor.h"

#include "supervise/Process.h"
#include "support/Error.h"

#include <atomic>
#include <csignal>

#include <dirent.h>
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace seedpoint::tool {
namespace {

std::atomic<int> StopSignal;
int StopEvent = -1;

void onStopSignal(int Signal) {
  const int Saved = errno;
  StopSignal = Signal;
  eventfd_write(StopEvent, 1);
  errno = Saved;
}

void setHandler(int Signal, void (*Handler)(int)) {
  struct sigaction Action = {};
  Action.sa_handler = Handler;
  Action.sa_flags = SA_RESTART;
  sigaction(Signal, &Action, nullptr);
}

void setSoftLimit(int Resource, rlim_t Value, bool OnlyRaise) {
  rlimit Limit = {};
  if (getrlimit(Resource, &Limit) != 0 || (OnlyRaise && Limit.rlim_cur > Value))
    return;
  Limit.rlim_cur = std::min(Value, Limit.rlim_max);
  setrlimit(Resource, &Limit);
}

struct ProcessInfo {
  pid_t Pid;
  pid_t Parent;
  pid_t Group;
  uint64_t Pages;
};

std::vector<ProcessInfo> listProcesses() {
  std::vector<ProcessInfo> All;
  DIR *Folder = opendir("/proc");
  if (!Folder)
    return All;
  while (const dirent *Entry = readdir(Folder)) {
    const auto Pid = parseDecimal(Entry->d_name);
    if (!Pid)
      continue;
    const Descriptor File(
        open(fmt::format("/proc/{}/stat", *Pid).c_str(), O_RDONLY | O_CLOEXEC));
    char Buffer[1024];
    const ssize_t Size = File ? read(File.get(), Buffer, sizeof Buffer) : 0;
    // The name may hold anything; field 3 of proc(5) is the first after it.
    const std::string_view Line(Buffer, std::max<ssize_t>(Size, 0));
    const auto Fields = split(trim(Line.substr(Line.rfind(')') + 1)), ' ');
    const auto Field = [&](size_t N) {
      return parseDecimal(Fields[N - 3]).value_or(0);
    };
    if (Fields.size() > 24)
      All.push_back({pid_t(*Pid), pid_t(Field(4)), pid_t(Field(5)), Field(24)});
  }
  closedir(Folder);
  return All;
}

std::set<pid_t> listChildren() {
  std::set<pid_t> Children;
  siginfo_t Info;
  if (waitid(P_ALL, 0, &Info, WEXITED | WNOHANG | WNOWAIT) == 0)
    for (const ProcessInfo &P : listProcesses())
      if (P.Parent == getpid())
        Children.insert(P.Pid);
  return Children;
}

} // namespace

Supervisor::Supervisor(unsigned Jobs) : Inherited(listChildren()) {
  // No descriptor of ours may take the number of a standard stream.
  for (int Stream = 0; Stream < 3; ++Stream)
    if (fcntl(Stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
      failSystem("open", "/dev/null");
  StopEvent = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (StopEvent < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
    failSystem("set up", "the supervisor");
  setHandler(SIGINT, onStopSignal);
  setHandler(SIGTERM, onStopSignal);
  // Under nohup, a hang-up stays ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN)
    setHandler(SIGHUP, onStopSignal);
  // Unlike SIG_IGN, a handler is not passed on to the runs.
  setHandler(SIGPIPE, [](int) {});
  setHandler(SIGCHLD, SIG_DFL);
  // Runs are meant to crash, and a replay can make the one core that is wanted.
  setSoftLimit(RLIMIT_CORE, 0, false);
  setSoftLimit(RLIMIT_NOFILE, 256 + 24 * Jobs, true);
}

Supervisor::~Supervisor() {
  for (bool Found = true; Found;) {
    Found = false;
    for (const pid_t Pid : listChildren()) {
      if (!Inherited.contains(Pid) && kill(Pid, SIGKILL) == 0) {
        waitpid(Pid, nullptr, 0);
        Found = true;
      }
    }
  }
}

void Supervisor::reapOrphans() const {
  while (Process::reapStranger()) {
  }
}

void requestStop() { onStopSignal(SIGTERM); }
bool stopRequested() { return StopSignal != 0; }
int stopDescriptor() { return StopEvent; }
int stopStatus() { return 128 + StopSignal; }

uint64_t groupMemory(pid_t Group) {
  uint64_t Pages = 0;
  for (const ProcessInfo &P : listProcesses())
    if (P.Group == Group)
      Pages += P.Pages;
  return Pages * sysconf(_SC_PAGESIZE);
}

} // namespace seedpoint::tool
