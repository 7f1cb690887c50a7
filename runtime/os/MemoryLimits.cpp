#include "os/MemoryLimits.h"

#include "base/Bits.h"
#include "base/Vector.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace seedpoint {
namespace {

/// A string of any length.
class String {
public:
  String() { Bytes.push('\0'); }
  String(const String &) = delete;
  String &operator=(const String &) = delete;
  ~String() { Bytes.release(); }

  char *str() const { return Bytes.begin(); }
  void add(const char *Text, size_t Length) {
    size_t End = Bytes.size() - 1;
    Bytes.resize(End + Length + 1);
    memcpy(&Bytes[End], Text, Length);
    Bytes.back() = '\0';
  }
  void add(const char *Text) { add(Text, strlen(Text)); }

  /// Adds all of a file, or nothing if there is none. It goes round the C
  /// library, whose calls are cancellation points.
  void addFile(const char *Path) {
    long File = syscall(SYS_openat, AT_FDCWD, Path, O_RDONLY | O_CLOEXEC);
    if (File < 0)
      return;
    char Piece[512];
    for (long Length; (Length = syscall(SYS_read, File, Piece, sizeof Piece));)
      if (Length > 0)
        add(Piece, Length);
      else if (errno != EINTR)
        break;
    syscall(SYS_close, File);
  }

private:
  Vector<char> Bytes;
};

/// A cgroup is bound by its own limit and by that of each ancestor.
uint64_t groupLimit(const char *Mount, const char *Controller, char *Group,
                    const char *File) {
  uint64_t Least = UINT64_MAX;
  for (;;) {
    String Path, Text;
    Path.add(Mount);
    Path.add(Controller);
    Path.add(Group);
    Path.add(File);
    Text.addFile(Path.str());
    // No limit is spelt "max", which reads as 0.
    if (uint64_t Limit = strtoull(Text.str(), nullptr, 10))
      Least = least(Least, Limit);
    char *Slash = strrchr(Group, '/');
    if (!Slash)
      return Least;
    *Slash = '\0';
  }
}

bool listsMemory(char *Controllers) {
  while (const char *Name = strsep(&Controllers, ","))
    if (strcmp(Name, "memory") == 0)
      return true;
  return false;
}

uint64_t softLimit(decltype(RLIMIT_AS) Resource) {
  rlimit Limit{};
  return getrlimit(Resource, &Limit) == 0 ? Limit.rlim_cur : RLIM_INFINITY;
}

/// What a resource limit leaves, given the column of statm that it bounds.
uint64_t remaining(decltype(RLIMIT_AS) Resource, unsigned Column) {
  uint64_t Limit = softLimit(Resource), Used = 0;
  if (Limit == RLIM_INFINITY)
    return Limit;
  String Text;
  Text.addFile("/proc/self/statm");
  char *Next = Text.str();
  for (unsigned I = 0; I <= Column; ++I)
    Used = strtoull(Next, &Next, 10) * pageSize();
  return Limit > Used ? Limit - Used : 0;
}

} // namespace

uint64_t cgroupLimit(const char *Membership, const char *Mount) {
  KeepErrno Kept;
  uint64_t Least = UINT64_MAX;
  String Text;
  Text.addFile(Membership);
  // Each line is "ID:CONTROLLERS:GROUP". Version 2 lists no controllers.
  for (char *Rest = Text.str(), *Line; (Line = strsep(&Rest, "\n"));) {
    strsep(&Line, ":");
    char *Controllers = strsep(&Line, ":");
    if (!Line)
      continue;
    if (!*Controllers)
      Least = least(Least, groupLimit(Mount, "", Line, "/memory.max"));
    else if (listsMemory(Controllers))
      Least = least(
          Least, groupLimit(Mount, "/memory", Line, "/memory.limit_in_bytes"));
  }
  return Least;
}

uint64_t availableMemory() {
  KeepErrno Kept;
  uint64_t Least = uint64_t(sysconf(_SC_PHYS_PAGES)) * pageSize();
  Least = least(Least, remaining(RLIMIT_AS, 0));
  Least = least(Least, remaining(RLIMIT_DATA, 5));
  return least(Least, cgroupLimit("/proc/self/cgroup", "/sys/fs/cgroup"));
}

uint64_t addressLimit() { return softLimit(RLIMIT_AS); }

} // namespace seedpoint
