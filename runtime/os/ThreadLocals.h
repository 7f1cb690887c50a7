// Finds the calling thread's copy of an ELF thread-local, and never makes one.
//
// The usual way, __tls_get_addr, makes a library's copy at its first use, with
// malloc and under the loader's lock. The runtime may be running in a signal
// handler or a callback that has interrupted either.
#ifndef SEEDPOINT_OS_THREADLOCALS_H
#define SEEDPOINT_OS_THREADLOCALS_H

#include <stddef.h>
#include <stdint.h>

namespace seedpoint {

/// The memory that holds all the thread-locals of one image.
struct ThreadLocalBlock {
  /// The loader's number for the image. Zero if every thread has the block from
  /// its start, at the same Distance from the thread pointer.
  size_t Module = 0;
  /// Numbers are reused. A thread whose table is older than this may still have
  /// another image's block under this one.
  size_t Generation = 0;
  uintptr_t Distance = 0;
  size_t Size = 0;

  /// The block that holds a variable which the calling thread has just named.
  /// This takes the loader's locks.
  static ThreadLocalBlock holding(uintptr_t Address);

  /// Where the calling thread's is, or zero if it has none yet. This is
  /// async-signal-safe, and uses no vector register.
  uintptr_t find() const;
};

} // namespace seedpoint

#endif
