#include "os/Process.h"

#include "base/Cancellation.h"
#include "os/Memory.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace seedpoint {
namespace {

/// Returns the number of bytes read, and terminates them.
size_t readFile(const char *Path, char *Buffer, size_t Capacity) {
  KeepErrno Errno;
  DeferCancellation Deferred;
  size_t Size = 0;
  if (int File = open(Path, O_RDONLY | O_CLOEXEC); File >= 0) {
    for (ssize_t Got;
         (Got = read(File, Buffer + Size, Capacity - 1 - Size)) > 0;)
      Size += Got;
    close(File);
  }
  Buffer[Size] = '\0';
  return Size;
}

unsigned statusField(const char *Label) {
  char Status[4096];
  readFile("/proc/self/status", Status, sizeof Status);
  const char *Next = strstr(Status, Label);
  if (!Next)
    return 0;
  unsigned Value = 0;
  for (Next += strlen(Label); *Next >= '0' && *Next <= '9'; ++Next)
    Value = Value * 10 + (*Next - '0');
  return Value;
}

/// The kernel's own ceiling on arguments is below this.
constexpr size_t CommandLineCapacity = 8 << 20;

/// Each argument is terminated.
constinit struct {
  char *Bytes = nullptr;
  size_t Size = 0;
} CommandLine;

} // namespace

unsigned liveThreads() {
  return __libc_single_threaded ? 1 : statusField("\nThreads:\t");
}

bool isBeingDebugged() { return statusField("\nTracerPid:\t") != 0; }

bool isReadable(uintptr_t Address) {
  // The kernel copies the signal set before it rejects the operation.
  KeepErrno Keep;
  return Address != 0 &&
         syscall(SYS_rt_sigprocmask, -1, Address, nullptr, 8) == -1 &&
         errno == EINVAL;
}

const char *executablePath() {
  static char Path[PATH_MAX];
  KeepErrno Errno;
  if (!*Path && readlink("/proc/self/exe", Path, sizeof Path - 1) < 0)
    return "";
  return Path;
}

void rememberCommandLine() {
  CommandLine.Bytes = static_cast<char *>(mapPages(CommandLineCapacity));
  if (!CommandLine.Bytes)
    return;
  CommandLine.Size =
      readFile("/proc/self/cmdline", CommandLine.Bytes, CommandLineCapacity);
  CommandLine.Bytes = static_cast<char *>(
      remapPages(CommandLine.Bytes, CommandLineCapacity, CommandLine.Size + 1));
}

const char *commandLine(size_t &Bytes) {
  Bytes = CommandLine.Bytes ? CommandLine.Size : 0;
  return CommandLine.Bytes;
}

void addCommandLine(Text &Out) {
  if (!CommandLine.Bytes || !CommandLine.Size)
    return Out.add("PROGRAM");
  for (size_t At = 0; At < CommandLine.Size;
       At += strlen(CommandLine.Bytes + At) + 1) {
    if (At)
      Out.put(' ');
    Out.addShellWord(CommandLine.Bytes + At);
  }
}

} // namespace seedpoint
