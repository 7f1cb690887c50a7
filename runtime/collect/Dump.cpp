#include "collect/Dump.h"

#include "collect/Collector.h"
#include "collect/Configuration.h"
#include "inspect/Snapshot.h"
#include "roots/Registry.h"
#include "unwind/UnwindTables.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

namespace seedpoint {
namespace {

/// A failure leaves any earlier file as it was. A link, a pipe or a device
/// cannot be replaced, and is written directly.
int writeFile(const char *Path) {
  struct stat Old;
  bool Exists = lstat(Path, &Old) == 0;
  bool Replaces = !Exists || S_ISREG(Old.st_mode);
  char Draft[PATH_MAX + 32];
  Text(Draft).add("%s.%d.tmp", Path, getpid());
  // With no reader, a pipe would hold the world stopped for ever.
  int File = open(Replaces ? Draft : Path,
                  O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK |
                      (Replaces ? O_EXCL : O_TRUNC),
                  Exists ? Old.st_mode & 0777 : 0666);
  if (File < 0)
    return errno;
  fcntl(File, F_SETFL, 0);
  int Error = inspect::writeSnapshot(TheHeap, TheRoots, File);
  if (close(File) != 0 && !Error)
    Error = errno;
  if (Replaces && !Error && rename(Draft, Path) != 0)
    Error = errno;
  if (Replaces && Error)
    unlink(Draft);
  return Error;
}

bool hasUnwindData(uintptr_t Address) {
  Lock Guard(TheCode.Mutex);
  UnwindEntry Entry;
  return findUnwindEntry(Address, Entry) != Lifetime::NotFound;
}

} // namespace

int dumpHeap(Thread &Self, const char *Path, const Frame &Caller) {
  if (!Path || !*Path)
    return Path ? ENOENT : EINVAL;
  if (!Self.mayCollect())
    return EBUSY;
  if (RuntimeScope Scope("sp_heap_dump");
      Self.stack().isInSignalHandler(Caller))
    return EBUSY;
  // A debugger calls from a frame that is in no code, and at no safepoint.
  if (RuntimeScope Scope("sp_heap_dump"); !hasUnwindData(Caller.PC - 1))
    return EBUSY;
  // The name may be in an object that the collection will move.
  struct {
    char Path[PATH_MAX];
    int Error;
  } Job;
  if (strlen(Path) >= sizeof Job.Path)
    return ENAMETOOLONG;
  Text(Job.Path).add("%s", Path);
  CollectionTurn(Self, Caller)
      .collectAndInspect(
          [](void *Own) {
            auto &This = *static_cast<decltype(Job) *>(Own);
            This.Error = writeFile(This.Path);
          },
          &Job);
  return Job.Error;
}

void dumpExhaustedHeap(Thread &Self, const Frame &Caller) {
  const char *Path = takeOutOfMemoryPath();
  if (!Path)
    return;
  if (int Error = dumpHeap(Self, Path, Caller))
    print("warning: out of memory, but cannot write a snapshot to '%s': %s",
          Path,
          Error == EBUSY ? "the thread is in an inhibit region or a handler"
                         : strerrordesc_np(Error));
  else
    print("out of memory: wrote a snapshot to '%s', for 'seedpoint heap'",
          Path);
}

} // namespace seedpoint
