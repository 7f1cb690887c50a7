// The part of a minor collection that condemns the young blocks, and afterwards
// frees them or keeps them around their pins.
#include "collect/Copier.h"

#include <utility>

namespace seedpoint {

/// Every minor collection scans the pinned objects of a block that stays young.
static constexpr size_t MostYoungPins = 48;

void Copier::condemn(Promotion Rule) {
  H.forgetHoles(Young);
  std::swap(From, H.YoungBlocks);
  for (Block *B : From) {
    uint8_t State = H.stateOf(*B);
    bool Promote =
        Rule == Promotion::All || (Rule == Promotion::Aged && State & Aged);
    H.setState(*B, State | Condemned | (Promote ? Promoted : 0));
    Result.YoungBytes += B->LargeObject ? 0 : B->Used;
    Result.AgedBytes += State & Aged ? B->Used : 0;
  }
}

/// A pinned object's neighbours leave. Its block stays young while the program
/// allocates in the holes, so that a few pins do not strand it.
void Copier::holdPins(Promotion Rule) {
  if (H.Pins.young().empty())
    return;
  for (ObjectTable::Entry Pin : H.Pins.young()) {
    Unscanned.push(Pin.Object);
    Block &B = H.blockOf(Pin.Object);
    if (B.LargeObject) {
      promoteLarge(Pin.Object);
      continue;
    }
    if (!B.Marks)
      B.Marks = H.Maps.take();
    B.mark(beginOf(Pin.Object), endOf(Pin.Object));
    ++B.LiveObjects;
    B.HasPins = true;
    headerOf(Pin.Object) |= PinnedBit;
  }
  for (Block *B : From)
    if (B->HasPins &&
        (!H.ReusesHoles || Rule == Promotion::All || B->Idle ||
         B->LiveObjects > MostYoungPins || B->LiveWords > BlockWords / 2))
      H.setState(*B, (H.stateOf(*B) & ~Young) | Old);
}

void Copier::keepAroundPins(Block &B) {
  Result.SurvivorBytes += B.LiveWords * WordBytes;
  B.HasPins = false;
  if (H.stateOf(B) & Young) {
    H.setState(B, Young | Watched);
    B.Resting = H.Supply.DelayReuse && !B.Resting;
    B.Idle = !B.Resting;
    H.sweep(B, /*Reuse=*/!B.Resting);
    H.Maps.release(B.Marks);
    H.YoungBlocks.push(&B);
    return;
  }
  // A schedule may cut a block short at every pin. That must not exhaust a heap
  // in which the pins would have shared a page.
  if (!H.ReusesHoles)
    H.trimTail(B, /*Exactly=*/true);
  H.makeOld(B);
  WordMap Pinned = *B.Marks;
  uint16_t PinnedWords = B.LiveWords;
  H.sweep(B, H.ReusesHoles);
  if (H.isMarking()) {
    *B.Marks = Pinned;
    B.LiveWords = PinnedWords;
  }
  H.OldBlocks.push(&B);
  ++Result.PinnedBlocks;
}

void Copier::releaseCondemned() {
  for (ObjectTable::Entry Pin : H.Pins.young())
    headerOf(Pin.Object) &= ~PinnedBit;
  for (Block *B : From) {
    if (B->HasPins) {
      keepAroundPins(*B);
    } else if (H.stateOf(*B) & Old) {
      H.OldBlocks.push(B);
    } else {
      Result.Freed |= bool(B->LargeObject);
      H.releaseBlocks(*B);
    }
  }
  Result.Freed |= Result.SurvivorBytes < Result.YoungBytes;
  From.clear();
}

} // namespace seedpoint
