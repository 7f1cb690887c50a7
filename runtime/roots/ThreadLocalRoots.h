// The roots in the thread-locals of all registered code.
#ifndef SEEDPOINT_ROOTS_THREADLOCALROOTS_H
#define SEEDPOINT_ROOTS_THREADLOCALROOTS_H

#include "base/Vector.h"
#include "roots/RootVisitor.h"

namespace seedpoint {

/// Where one thread's copies are. Only that thread can find out, so it calls
/// refresh before it lets a collection start, if code has been added.
/// A variable of code that was added since then is still as it was
/// loaded.
class ThreadLocalRoots {
public:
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
  uint64_t Version = 0;
};

} // namespace seedpoint

#endif
