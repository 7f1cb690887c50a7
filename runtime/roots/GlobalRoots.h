// The roots in the globals and thread-locals of all registered code.
#ifndef SEEDPOINT_ROOTS_GLOBALROOTS_H
#define SEEDPOINT_ROOTS_GLOBALROOTS_H

#include "base/Vector.h"
#include "roots/RootVisitor.h"

namespace seedpoint {

void scanGlobals(RootVisitor &Visitor);

/// Changes whenever code that has thread-locals is added or removed.
[[gnu::visibility("hidden")]] extern constinit uint64_t ThreadLocalsVersion;

/// Where one thread's copies are. Only that thread can find out, so it calls
/// refresh before it lets a collection start, if code has been added.
/// A variable of code that was added since then is still as it was
/// loaded.
class ThreadLocalRoots {
public:
  void refresh() {
    if (Version != __atomic_load_n(&ThreadLocalsVersion, __ATOMIC_RELAXED))
      locate();
  }
  void detach();

  /// Any thread may call this while the owner is stopped or blocked.
  void scan(RootVisitor &Visitor) const;

private:
  void locate();

  struct Copy {
    uintptr_t Address;
    const sp_global *Global;
    uint64_t UnitSerial;
  };
  Vector<Copy> Copies;
  uint64_t Version = 0;
};

} // namespace seedpoint

#endif
