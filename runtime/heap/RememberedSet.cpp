#include "heap/RememberedSet.h"

namespace seedpoint {

static bool hasBit(uintptr_t Address) {
  const WordMap *Map = isOld(Address) ? blockOf(Address).Remembered : nullptr;
  return Map && testBit(Map->Bits, wordIndex(Address));
}

void flushSlotBuffer(SlotBuffer &Buffer) {
  for (uintptr_t *At = Buffer.begin(), *End = Buffer.Next; At < End; ++At) {
    uintptr_t Entry = *At;
    // The barrier's table lets through some addresses outside the heap.
    if (!isOld(Entry))
      continue;
    if (!(Entry & SlotBuffer::WholeObject))
      rememberWord(Entry);
    else if (uintptr_t Object = findObject(Entry - SlotBuffer::WholeObject))
      rememberObject(Object);
  }
  Buffer.Next = Buffer.begin();
}

void forgetRemembered() {
  for (Block *B : RememberedBlocks)
    releaseWordMap(B->Remembered);
  RememberedBlocks.clear();
}

bool isRemembered(uintptr_t Holder, uintptr_t Slot) {
  return hasBit(Slot) || hasBit(Holder - WordBytes);
}

} // namespace seedpoint
