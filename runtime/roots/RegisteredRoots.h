// Ranges and scanners that the program has registered. Adding or removing one
// takes constant time.
#ifndef SEEDPOINT_ROOTS_REGISTEREDROOTS_H
#define SEEDPOINT_ROOTS_REGISTEREDROOTS_H

#include "heap/Heap.h"
#include "roots/RootVisitor.h"

#include <seedpoint/gc.h>

namespace seedpoint {

class RegisteredRoots {
public:
  constexpr explicit RegisteredRoots(Heap &H) : H(H) {}

  /// Origin is an address in the call that registers them.
  void addRange(uintptr_t Slots, size_t Count, unsigned Kind, uintptr_t Origin);
  void removeRange(uintptr_t Slots);
  void addScanner(sp_scanner Scan, void *Context);
  void removeScanner(sp_scanner Scan, void *Context);

  // Callers of the rest hold the heap's mutex.

  void scanRanges(RootVisitor &Visitor) const;
  void runScanners(RootVisitor &Visitor) const;
  /// Drops whatever lies in memory that is going away.
  void drop(uintptr_t Begin, uintptr_t End);

private:
  struct Range {
    uintptr_t Slots;
    size_t Count;
    unsigned Kind;
    uintptr_t Origin;
  };
  struct Scanner {
    sp_scanner Scan;
    void *Context;
    /// How many times it was added and not removed.
    size_t Additions;
  };
  /// What either takes, with its share of a table of positions.
  static constexpr size_t EntryBytes = 128;

  void eraseRange(size_t Position);
  size_t &positionOf(const Scanner &S);
  void eraseScanner(size_t Position);

  Heap &H;
  Vector<Range> Ranges;
  AddressMap<size_t> RangePositions;
  Vector<Scanner> Scanners;
  /// From 1, by function and then by context.
  AddressMap<AddressMap<size_t>> ScannerPositions;
};

} // namespace seedpoint

#endif
