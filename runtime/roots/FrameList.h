// A list of frames. Each of a million fibers may have a short one, so those
// share pages. The caller holds the code registry's mutex.
#ifndef SEEDPOINT_ROOTS_FRAMELIST_H
#define SEEDPOINT_ROOTS_FRAMELIST_H

#include "arch/Frame.h"

#include <stddef.h>

namespace seedpoint {

class FrameList {
public:
  size_t size() const { return Size; }
  Frame *begin() const { return Frames; }
  Frame *end() const { return Frames + Size; }
  Frame &operator[](size_t Index) const { return Frames[Index]; }

  void push(const Frame &New) {
    if (Size == Capacity) [[unlikely]]
      grow();
    Frames[Size++] = New;
  }
  void truncate(size_t NewSize) { Size = uint32_t(NewSize); }
  void release();

private:
  void grow();

  Frame *Frames = nullptr;
  /// The capacity is zero or a power of two.
  uint32_t Size = 0, Capacity = 0;
};

} // namespace seedpoint

#endif
