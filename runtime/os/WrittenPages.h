// Asks the kernel which pages of this process have been written.
//
// It uses asynchronous write protection, which Linux has from 6.7. The kernel
// itself lifts a page's protection at its first write, so the program gets no
// signal, and system calls that write there work as usual.
#ifndef SEEDPOINT_OS_WRITTENPAGES_H
#define SEEDPOINT_OS_WRITTENPAGES_H

#include <stddef.h>
#include <stdint.h>

namespace seedpoint {

class WrittenPages {
public:
  /// Sets a bit in Written for each page in [Begin, End) that may have changed
  /// since the last call for that page. Where the kernel cannot say, as at the
  /// first call or after a fork, that is every page. It keeps errno.
  void collect(uintptr_t Begin, uintptr_t End, uint64_t *Written);

private:
  bool ownsDescriptor() const;
  bool startWatching(uintptr_t Begin, uintptr_t End);

  /// The userfaultfd. The program may close it, or fork, so its inode and the
  /// process are checked before it is used again.
  int Descriptor = 0;
  uint64_t Inode = 0;
  long Process = 0;
  bool Unavailable = false;
};

} // namespace seedpoint

#endif
