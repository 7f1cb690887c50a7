#include "heap/RememberedSet.h"

namespace seedpoint {

bool RememberedSet::hasWord(uintptr_t Address) const {
  const WordMap *Map =
      Memory.isOld(Address) ? Memory.blockOf(Address).Remembered : nullptr;
  return Map && Map->has(Address);
}

void RememberedSet::flush(SlotBuffer &Buffer) {
  for (uintptr_t *At = Buffer.begin(), *End = Buffer.Next; At < End; ++At) {
    uintptr_t Entry = *At;
    // The barrier's table lets through some addresses outside the heap.
    if (!Memory.isOld(Entry))
      continue;
    if (!(Entry & SlotBuffer::WholeObject))
      addWord(Entry);
    else if (Ref Holder = Memory.findObject(Entry - SlotBuffer::WholeObject))
      add(Holder);
  }
  Buffer.Next = Buffer.begin();
}

void RememberedSet::takeAll(Vector<WrittenBlock> &Written) {
  for (Block *B : Blocks) {
    Written.push({B, B->Remembered});
    B->Remembered = nullptr;
  }
  Blocks.clear();
}

void RememberedSet::clear() {
  for (Block *B : Blocks)
    Memory.Maps.release(B->Remembered);
  Blocks.clear();
}

void RememberedSet::dropUnmarked() {
  Blocks.filter([&](Block *B) {
    const Block &First = B->LargeObject ? Memory.blockOf(B->LargeObject) : *B;
    if (!First.LiveWords)
      Memory.Maps.release(B->Remembered);
    else if (B->Marks)
      for (size_t I = 0; I < WordMap::Length; ++I)
        B->Remembered->Bits[I] &= B->Marks->Bits[I];
    return B->Remembered != nullptr;
  });
}

void RememberedSet::checkInvariants() const {
  for (const Block *B : Blocks)
    SP_ASSERT(B->Remembered && Memory.stateOf(*B) & Old);
}

} // namespace seedpoint
