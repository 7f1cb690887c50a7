// Address space and pages. Nothing here changes errno.
#ifndef SEEDPOINT_OS_MEMORY_H
#define SEEDPOINT_OS_MEMORY_H

#include "base/Pages.h"

#include <stddef.h>
#include <stdint.h>

namespace seedpoint {

/// A long stretch of addresses, of which only the open parts are mapped.
///
/// Where it can, it lies far from anything that the system places, and nothing
/// is reserved: `ulimit -v`, emulators and Valgrind then see only what is in
/// use. A stranger's mapping there makes open fail; it is never overwritten.
class AddressRange {
public:
  /// Takes addresses without reserving them. False if the system objects.
  bool claim(size_t Bytes, size_t Alignment);
  bool reserve(size_t Bytes, size_t Alignment);
  uintptr_t start() const { return Start; }

  /// Makes closed pages writable and zero. False if the system refuses.
  bool open(uintptr_t Begin, size_t Bytes) const;
  /// Makes pages inaccessible, and frees them and their page tables.
  bool close(uintptr_t Begin, size_t Bytes) const;
  /// Gives the pages of one open range to another, and closes the first. If it
  /// cannot, both stay open.
  bool move(uintptr_t From, uintptr_t To, size_t Bytes) const;

private:
  uintptr_t Start = 0;
  bool Reserved = false;
};

/// Returns pages to the system. They stay writable, and read as zero.
void discardPages(uintptr_t Start, size_t Bytes);
/// The same for the pages that lie wholly in a range.
void discardWholePages(uintptr_t Begin, uintptr_t End);
void preferHugePages(uintptr_t Start, size_t Bytes);
void avoidHugePages(uintptr_t Start, size_t Bytes);

/// How many mappings the process has, or 0 if there is no telling.
size_t countMappings();

} // namespace seedpoint

#endif
