// The roots in the thread-locals of all registered code.
#ifndef SEEDPOINT_ROOTS_THREADLOCALROOTS_H
#define SEEDPOINT_ROOTS_THREADLOCALROOTS_H

#include "base/Vector.h"
#include "os/ThreadLocals.h"
#include "roots/RootVisitor.h"

namespace seedpoint {

/// Atomic. Changes whenever code that has thread-locals is added or removed.
inline uint64_t ThreadLocalsVersion = 0;
inline uint64_t threadLocalsVersion() {
  return __atomic_load_n(&ThreadLocalsVersion, __ATOMIC_RELAXED);
}

/// Where one thread's copies are. Only that thread can find out, so it calls
/// refresh before it lets a collection start, if code has been added or if it
/// has made a copy. A variable that it has not found is still as it was loaded.
class ThreadLocalRoots {
public:
  /// Whether refresh has anything to do. This takes no lock.
  bool isStale() const {
    for (const ThreadLocalBlock &Block : Awaited)
      if (Block.find())
        return true;
    return Version != threadLocalsVersion();
  }
  /// Whether the thread has yet to use some library's thread-locals. It may do
  /// so at any time, with no word to the runtime.
  bool awaitsCopies() const { return !Awaited.empty(); }
  void refresh();
  void detach();

  /// Any thread may call this while the owner is stopped or blocked.
  void scan(RootVisitor &Visitor) const;

private:
  struct Copy {
    uintptr_t Address;
    const sp_global *Global;
    const void *UnitKey;
    uint64_t UnitSerial;
  };
  Vector<Copy> Copies;
  Vector<ThreadLocalBlock> Awaited;
  uint64_t Version = 0;
};

} // namespace seedpoint

#endif
