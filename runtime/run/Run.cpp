// Starts a run: at start-up, or at the fork point.
//
// Before the fork point nothing is scheduled, counted or checked, in a sweep's
// server and in a replay alike. So both reach it with the same heap, and from
// there the same settings make the same run.
#include "run/Run.h"

#include "base/Export.h"
#include "interleave/Interleave.h"
#include "os/Process.h"
#include "results/ResultFile.h"
#include "run/ForkServer.h"
#include "run/Notices.h"
#include "run/Report.h"
#include "run/Summary.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

namespace seedpoint::run {

using namespace schedule;

namespace {

/// Reads a descriptor's number, and hides it from the program's children.
int takeDescriptor(const char *Variable) {
  const char *Value = getenv(Variable);
  uint64_t Number = 0;
  bool Valid = Value && parseNumber(Span::of(Value).trimmed(), Number) &&
               Number <= INT_MAX;
  if (Value)
    unsetenv(Variable);
  return Valid ? int(Number) : -1;
}

int takeResultFile() {
  int Inherited = takeDescriptor(protocol::ResultVariable);
  const char *Path = getenv(protocol::ResultPathVariable);
  if (!Path)
    return Inherited;
  struct stat ByNumber, ByPath;
  bool Same = fstat(Inherited, &ByNumber) == 0 && stat(Path, &ByPath) == 0 &&
              ByNumber.st_dev == ByPath.st_dev &&
              ByNumber.st_ino == ByPath.st_ino;
  int Opened = Same ? -1 : open(Path, O_RDWR | O_CLOEXEC);
  unsetenv(protocol::ResultPathVariable);
  return Opened >= 0 ? Opened : Inherited;
}

bool isPlainRun() {
  return TheRun.Wanted.Schedule == Policy::None &&
         TheRun.Wanted.Protect == Protection::Off &&
         TheRun.Wanted.Verify == Verification::Off && !TheRun.Wanted.Stats &&
         !TheRun.Wanted.Trace && !TheRun.Wanted.Interleave &&
         !TheResults.isSupervised() && !TheResults.isGuest();
}

void afterProgramForks() {
  TheSchedule.Lock.unlock();
  TheResults.leave(totalSafepoints());
}

void beginRun() {
  SP_ASSERT(!counting());
  if (TheRun.ServerSocket >= 0) {
    serveForks(TheRun.ServerSocket);
    if (const char *Run = getenv(protocol::RunPathVariable))
      TheResults.setPath(Run);
    TheRun.Wanted = readSettings(environ);
    TheRun.Wanted.Headroom = TheSchedule.Active.Headroom;
    TheRun.Wanted.HeapLimit = TheSchedule.Active.HeapLimit;
    TheRun.Wanted.Nursery = TheSchedule.Active.Nursery;
    announce();
  }
  TheSchedule.Active = TheRun.Wanted;
  TheSchedule.Counting = !isPlainRun();
  if (TheSchedule.Counting)
    attachMainThread();
  if (settings().Interleave)
    interleave::start(reportDeadlock);
}

[[gnu::constructor(101)]] void startWithProgram() { start(); }

} // namespace

void addCollector(Collector &New) {
  New.Next = TheRun.Collectors;
  __atomic_store_n(&TheRun.Collectors, &New, __ATOMIC_RELEASE);
}

void start() {
  if (TheRun.Started)
    return;
  TheRun.Started = true;
  KeepErrno Errno;
  TheRun.ServerSocket = takeDescriptor(protocol::ServerVariable);
  // A wrapper may have closed the socket. The supervisor notices, and says so.
  if (TheRun.ServerSocket >= 0 && !greetSupervisor(TheRun.ServerSocket))
    TheRun.ServerSocket = -1;
  if (int File = takeResultFile(); File >= 0)
    TheResults.claim(File);
  const char *Run = getenv(protocol::RunPathVariable);
  if (Run) {
    TheResults.setPath(Run);
    if (!TheResults.isSupervised() && !TheResults.isGuest())
      TheResults.join(Run);
  }

  TheRun.Wanted = readSettings(environ);
  TheSchedule.Active.Headroom = TheRun.Wanted.Headroom;
  TheSchedule.Active.HeapLimit = TheRun.Wanted.HeapLimit;
  TheSchedule.Active.Nursery = TheRun.Wanted.Nursery;
  if (TheRun.ServerSocket >= 0 || !isPlainRun()) {
    watchForCrashes();
    // A warm-up can overflow its stack too. Forked runs inherit the signal
    // stack and the executable's path.
    useSignalStack(nullptr);
    executablePath();
    pthread_atfork(nullptr, nullptr, afterProgramForks);
    if (Run || TheRun.ServerSocket >= 0)
      noticeSanitizerReports();
    if (Run)
      noticeStart();
    if (TheRun.ServerSocket < 0)
      announce();
  }
  if (!TheRun.Wanted.ForkPoint)
    beginRun();
}

} // namespace seedpoint::run

SP_EXPORT const char *sp_fork_point() {
  using namespace seedpoint;
  using namespace seedpoint::run;
  start();
  if (!TheRun.Wanted.ForkPoint)
    return nullptr;
  if (!TheRun.PastForkPoint) {
    KeepErrno Errno;
    TheRun.PastForkPoint = true;
    beginRun();
    TheResults.contents().ForkPointReached = true;
    for (Collector *Each = TheRun.Collectors; Each; Each = Each->Next)
      Each->applySettings();
  }
  return TheRun.Wanted.Input;
}
