#include "roots/FrameList.h"

#include "base/Pages.h"
#include "base/Print.h"

#include <string.h>

namespace seedpoint {
namespace {

/// A longer list has pages of its own.
constexpr unsigned MostSharedShift = 9;
constexpr uint32_t MostShared = 1 << MostSharedShift;
constexpr size_t BatchFrames = 2048;

/// The unused lists of each capacity, linked through their first words.
Frame *Unused[MostSharedShift + 1];

void giveBack(Frame *Frames, uint32_t Capacity) {
  if (Capacity > MostShared)
    return unmapPages(Frames, Capacity * sizeof(Frame));
  Frame *&First = Unused[__builtin_ctz(Capacity)];
  Frames->PC = reinterpret_cast<uintptr_t>(First);
  First = Frames;
}

Frame *take(uint32_t Capacity) {
  if (Capacity > MostShared)
    return static_cast<Frame *>(mapTable(Capacity * sizeof(Frame)));
  Frame *&First = Unused[__builtin_ctz(Capacity)];
  if (!First) {
    auto *Batch = static_cast<Frame *>(mapTable(BatchFrames * sizeof(Frame)));
    for (size_t End = BatchFrames; End; End -= Capacity)
      giveBack(Batch + End - Capacity, Capacity);
  }
  Frame *Taken = First;
  First = reinterpret_cast<Frame *>(Taken->PC);
  return Taken;
}

} // namespace

void FrameList::grow() {
  uint32_t Wanted = Capacity ? 2 * Capacity : 1;
  SP_CHECK(Wanted, "a stack has more than 2^31 frames");
  Frame *New = take(Wanted);
  if (Frames) {
    memcpy(New, Frames, Size * sizeof(Frame));
    giveBack(Frames, Capacity);
  }
  Frames = New;
  Capacity = Wanted;
}

void FrameList::release() {
  if (Frames)
    giveBack(Frames, Capacity);
  *this = {};
}

} // namespace seedpoint
