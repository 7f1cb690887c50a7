// Says when the owners of file descriptors must be looked for, because few
// descriptors are left. Only marking finds an owner that died old, and in a
// large heap memory alone would call for that far too late.
//
// The room is what was free when the fewest were open since marking last ended.
// Marking starts once half of it is gone, and must end by three quarters. If it
// frees nothing, the last quarter is the new room. So a program that needs its
// descriptors pays for only a few markings.
#ifndef SEEDPOINT_COLLECT_DESCRIPTORGAUGE_H
#define SEEDPOINT_COLLECT_DESCRIPTORGAUGE_H

#include "heap/Heap.h"

namespace seedpoint {

class DescriptorGauge {
public:
  /// What the next allocation should do. Each includes those before it.
  enum Need { Nothing, Minor, Slice, WholeMarking };

  /// Call for each object that is given a finalizer.
  void noteOwner(const Heap &H) {
    if (!OwnersUntilReading--)
      read(H);
  }
  Need need() const { return Needed; }
  void afterPressure() { Needed = Nothing; }
  void afterMarking() {
    Fewest = UINT64_MAX;
    WasLow = false;
  }

private:
  void read(const Heap &H);

  uint64_t OwnersUntilReading = 0;
  /// The last reading, and the lowest since marking ended.
  uint64_t Open = 0, Fewest = UINT64_MAX;
  bool WasLow = false;
  Need Needed = Nothing;
};

} // namespace seedpoint

#endif
