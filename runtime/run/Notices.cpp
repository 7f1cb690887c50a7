#include "run/Notices.h"

#include "base/Vector.h"
#include "os/Process.h"
#include "results/ResultFile.h"
#include "run/Run.h"
#include "unwind/UnwindTables.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-identifier-naming): the sanitizer's own name
extern "C" __attribute__((weak, visibility("default"))) void
__asan_set_error_report_callback(void (*)(const char *));

namespace seedpoint::run {
namespace {

void add(Vector<char> &Body, const char *String) {
  do
    Body.push(*String);
  while (*String++);
}

void addLink(Vector<char> &Body, const char *Link) {
  char Path[PATH_MAX];
  ssize_t Size = readlink(Link, Path, sizeof Path - 1);
  Path[Size > 0 ? Size : 0] = '\0';
  add(Body, Path);
}

/// A callback must not outlive its code, which dlclose may take away.
bool mayRegisterCallbacks() {
  LoadedImage Ours;
  return findLoadedImage(uintptr_t(&noticeStart), Ours) && Ours.Permanent;
}

} // namespace

void noticeStart() {
  Vector<char> Body;
  addLink(Body, "/proc/self/cwd");
  add(Body, executablePath());
  addLink(Body, "/proc/self/fd/0");
  size_t Bytes = 0;
  int Count = 0;
  const char *Arguments = commandLine(Bytes);
  for (size_t At = 0; At < Bytes; At += strlen(Arguments + At) + 1, ++Count)
    add(Body, Arguments + At);
  for (char **Variable = environ; Variable && *Variable; ++Variable)
    if (strncmp(*Variable, protocol::PaddingVariable,
                sizeof protocol::PaddingVariable - 1) != 0)
      add(Body, *Variable);
  TheResults.notify(protocol::Topic::Started, Count,
                    {Body.begin(), Body.size()});
  Body.release();
  TheRun.OwesExitNotice = getpid();
  if (mayRegisterCallbacks())
    on_exit([](int Status, void *) { noticeExit(Status); }, nullptr);
}

void noticeExit(int Status) {
  if (!TheRun.OwesExitNotice || TheRun.OwesExitNotice != getpid())
    return;
  uint64_t Safepoints = schedule::totalSafepoints();
  TheResults.notify(protocol::Topic::Exited, Status & 0xff,
                    {&Safepoints, sizeof Safepoints});
}

void noticeSanitizerReports() {
  if (__asan_set_error_report_callback && mayRegisterCallbacks())
    __asan_set_error_report_callback([](const char *Report) {
      TheResults.notify(protocol::Topic::Sanitizer, 0,
                        {const_cast<char *>(Report), strlen(Report)});
    });
}

} // namespace seedpoint::run
