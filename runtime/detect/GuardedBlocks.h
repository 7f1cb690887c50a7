// Blocks on pages of their own, at addresses that are never used again, so that
// any access to a freed one faults. For one thread at a time.
#ifndef SEEDPOINT_DETECT_GUARDEDBLOCKS_H
#define SEEDPOINT_DETECT_GUARDEDBLOCKS_H

#include <stddef.h>
#include <stdint.h>

namespace seedpoint::detect {

class GuardedBlocks {
public:
  /// Null if too many are live, or the system refuses.
  void *allocate(size_t Bytes);
  void release(uintptr_t Block, size_t Bytes);

  /// Whether the address has been part of a block, live or not.
  bool contains(uintptr_t Address) const { return Address - Base < Used; }

private:
  /// Linux places nothing here unless it is asked to.
  static constexpr uintptr_t Base = uintptr_t(0x40) << 40;
  static constexpr size_t Span = size_t(8) << 40;

  // Both count from Base. What lies between them is mapped, and not yet given.
  size_t Used = 0, Mapped = 0;
  size_t Live = 0;
  bool Refused = false;
};

} // namespace seedpoint::detect

#endif
