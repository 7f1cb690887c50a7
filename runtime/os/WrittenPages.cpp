#include "os/WrittenPages.h"

#include "base/Bits.h"
#include "base/Pages.h"
#include "base/Print.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace seedpoint {
namespace {

// Older headers lack these. PAGEMAP_SCAN(2const) and userfaultfd(2) have them.
constexpr int UserModeOnly = 1;
constexpr uint64_t ProtectUnpopulated = 1 << 13,
                   ProtectAsynchronously = 1 << 15;
constexpr uint64_t ProtectMatching = 1, FailUnlessWatched = 2, IsWritten = 2;

struct PageRun {
  uint64_t Begin, End, Categories;
};
struct ScanRequest {
  uint64_t Size, Flags, Begin, End, Reached, Runs, RunCount, MostPages;
  uint64_t Inverted, Required, AnyOf, Returned;
};

/// False if the kernel is not watching all of the range. It goes round the C
/// library, whose calls are cancellation points.
bool scan(uintptr_t Begin, uintptr_t End, uint64_t *Written) {
  // A descriptor that was kept would name the parent's pages after a fork.
  long Map = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/pagemap",
                     O_RDONLY | O_CLOEXEC);
  if (Map < 0)
    return false;
  PageRun Runs[128];
  ScanRequest Request = {};
  Request.Size = sizeof Request;
  Request.Flags = ProtectMatching | FailUnlessWatched;
  Request.End = End;
  Request.Runs = reinterpret_cast<uintptr_t>(Runs);
  Request.RunCount = sizeof Runs / sizeof *Runs;
  Request.Required = Request.Returned = IsWritten;
  for (Request.Begin = Begin; Request.Begin < End;
       Request.Begin = Request.Reached) {
    long Count = syscall(SYS_ioctl, Map, _IOWR('f', 16, ScanRequest), &Request);
    if (Count < 0 || Request.Reached <= Request.Begin)
      break;
    for (long I = 0; I < Count; ++I)
      setBits(Written, (Runs[I].Begin - Begin) / pageSize(),
              (Runs[I].End - Runs[I].Begin) / pageSize());
  }
  syscall(SYS_close, Map);
  return Request.Begin >= End;
}

uint64_t inodeOf(int Descriptor) {
  struct stat Status = {};
  return fstat(Descriptor, &Status) == 0 ? Status.st_ino : 0;
}

} // namespace

bool WrittenPages::ownsDescriptor() const {
  return Process == syscall(SYS_getpid) && inodeOf(Descriptor) == Inode;
}

bool WrittenPages::startWatching(uintptr_t Begin, uintptr_t End) {
  if (!ownsDescriptor()) {
    int Made = int(syscall(SYS_userfaultfd, O_CLOEXEC | UserModeOnly));
    uffdio_api Api = {UFFD_API, ProtectUnpopulated | ProtectAsynchronously, 0};
    if (Made < 0 || syscall(SYS_ioctl, Made, UFFDIO_API, &Api) != 0) {
      Unavailable = errno != EMFILE && errno != ENFILE;
      if (Made >= 0)
        syscall(SYS_close, Made);
      return false;
    }
    // The program may be about to open one of the standard three.
    Descriptor = int(syscall(SYS_fcntl, Made, F_DUPFD_CLOEXEC, 3));
    syscall(SYS_close, Made);
    if (Descriptor < 0)
      return false;
    Inode = inodeOf(Descriptor);
    Process = syscall(SYS_getpid);
  }
  uffdio_register Range = {{Begin, End - Begin}, UFFDIO_REGISTER_MODE_WP, 0};
  return syscall(SYS_ioctl, Descriptor, UFFDIO_REGISTER, &Range) == 0;
}

void WrittenPages::collect(uintptr_t Begin, uintptr_t End, uint64_t *Written) {
  KeepErrno Kept;
  if (!Unavailable && Process && scan(Begin, End, Written))
    return;
  if (!Unavailable && startWatching(Begin, End))
    scan(Begin, End, Written);
  setBits(Written, 0, (End - Begin) / pageSize());
}

} // namespace seedpoint
