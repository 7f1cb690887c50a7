#include "os/OpenFiles.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

namespace seedpoint {

OpenFiles::OpenFiles() {
  int Folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (Folder < 0)
    return;
  // opendir would call malloc.
  alignas(dirent64) char Entries[2048];
  for (ssize_t Size;
       (Size = getdents64(Folder, Entries, sizeof Entries)) > 0;) {
    for (ssize_t At = 0; At < Size;) {
      const auto *Entry = reinterpret_cast<const dirent64 *>(Entries + At);
      At += Entry->d_reclen;
      int Descriptor = atoi(Entry->d_name);
      struct stat File;
      if (Descriptor > STDERR_FILENO && fstat(Descriptor, &File) == 0 &&
          S_ISREG(File.st_mode) &&
          (fcntl(Descriptor, F_GETFL) & O_ACCMODE) != O_WRONLY)
        Descriptors.push(Descriptor);
    }
  }
  close(Folder);
}

void OpenFiles::separate() {
  for (int Shared : Descriptors) {
    char Path[32];
    Text(Path).add("/proc/self/fd/%d", Shared);
    int Own = open(Path, fcntl(Shared, F_GETFL) & ~O_NOFOLLOW);
    if (Own < 0)
      continue;
    lseek(Own, lseek(Shared, 0, SEEK_CUR), SEEK_SET);
    dup3(Own, Shared, fcntl(Shared, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0);
    close(Own);
  }
  Descriptors.release();
}

} // namespace seedpoint
