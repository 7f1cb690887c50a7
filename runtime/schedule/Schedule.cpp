// Starts a run: at start-up, or at the fork point.
//
// Before the fork point nothing is scheduled, counted or checked, in a sweep's
// server and in a replay alike. So both reach it with the same heap, and from
// there the same settings make the same run.
#include "schedule/Schedule.h"

#include "base/Export.h"
#include "os/Process.h"
#include "run/ForkServer.h"
#include "run/Report.h"
#include "run/Results.h"
#include "run/Summary.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

namespace seedpoint::schedule {
namespace {

bool Started = false;
bool PastForkPoint = false;
int ServerSocket = -1;

/// What the environment asks for. Active becomes this when the run begins.
Settings Wanted;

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
  int Inherited = takeDescriptor(wire::ResultVariable);
  const char *Path = getenv(wire::ResultPathVariable);
  if (!Path)
    return Inherited;
  struct stat ByNumber, ByPath;
  bool Same = fstat(Inherited, &ByNumber) == 0 && stat(Path, &ByPath) == 0 &&
              ByNumber.st_dev == ByPath.st_dev &&
              ByNumber.st_ino == ByPath.st_ino;
  int Opened = Same ? -1 : open(Path, O_RDWR | O_CLOEXEC);
  unsetenv(wire::ResultPathVariable);
  return Opened >= 0 ? Opened : Inherited;
}

bool isPlainRun() {
  return Wanted.Schedule == Policy::None && Wanted.Protect == Protection::Off &&
         Wanted.Verify == Verification::Off && !Wanted.Stats && !Wanted.Trace &&
         !isSupervised() && !isGuest();
}

void afterProgramForks() {
  SharedLock.unlock();
  leaveResults();
}

void beginRun() {
  if (ServerSocket >= 0) {
    serveForks(ServerSocket);
    Wanted = readSettings(environ);
    Wanted.HeapLimit = Active.HeapLimit;
    Wanted.Nursery = Active.Nursery;
    announce(Wanted);
  }
  Active = Wanted;
  Counting = !isPlainRun();
  if (Counting)
    attachMainThread();
}

[[gnu::constructor(101)]] void startWithProgram() { start(); }

} // namespace

void start() {
  if (Started)
    return;
  Started = true;
  KeepErrno Errno;
  ServerSocket = takeDescriptor(wire::ServerVariable);
  if (ServerSocket >= 0 && !greetSupervisor(ServerSocket)) {
    print("warning: no supervisor is listening on %s=%d", wire::ServerVariable,
          ServerSocket);
    ServerSocket = -1;
  }
  if (int File = takeResultFile(); File >= 0)
    openResults(File);
  if (const char *Run = getenv(wire::RunPathVariable);
      Run && !isSupervised() && !isGuest())
    joinResults(Run);

  Wanted = readSettings(environ);
  Active.HeapLimit = Wanted.HeapLimit;
  Active.Nursery = Wanted.Nursery;
  if (ServerSocket >= 0 || !isPlainRun()) {
    watchForCrashes(Wanted);
    // A warm-up can overflow too, and forked runs inherit both.
    useSignalStack(nullptr);
    executablePath();
    pthread_atfork(nullptr, nullptr, afterProgramForks);
    if (ServerSocket < 0)
      announce(Wanted);
  }
  if (!Wanted.ForkPoint)
    beginRun();
}

} // namespace seedpoint::schedule

SP_EXPORT const char *sp_fork_point() {
  using namespace seedpoint::schedule;
  start();
  if (!Wanted.ForkPoint)
    return nullptr;
  if (!PastForkPoint) {
    seedpoint::KeepErrno Errno;
    PastForkPoint = true;
    beginRun();
    results().ForkPointReached = true;
    if (OnForkPoint)
      OnForkPoint();
  }
  return Wanted.Input;
}
