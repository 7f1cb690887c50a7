#include "heap/FreeBlocks.h"

namespace seedpoint {

static_assert(ChunkBlocks == 64, "a word of a bitmap covers one chunk");

/// Where Count blocks are free, or would be if the heap were extended.
size_t FreeBlocks::findRun(size_t Count) {
  if (Count == 1 && ResidentCount)
    return LowestResident =
               findBit(Resident.begin(), LowestResident, total(), true);
  size_t First = LowestFree = findBit(Free.begin(), LowestFree, total(), true);
  if (Count == 1)
    return First;
  if (Count >= RunCount)
    First = greatest(First, LowestRun);
  for (;;) {
    First = findBit(Free.begin(), First, total(), true);
    size_t Wanted = least(First + Count, total());
    size_t End = findBit(Free.begin(), First, Wanted, false);
    if (End == Wanted)
      break;
    First = End;
  }
  RunCount = Count;
  return LowestRun = First;
}

bool FreeBlocks::extend(size_t Count) {
  size_t Offset = total() * BlockBytes;
  size_t Needed = alignUp(Count * BlockBytes, ChunkBytes);
  size_t Bytes = greatest(Needed, alignUp(Offset / 8, ChunkBytes));
  // The blocks' bitmaps take under a twelfth of the heap.
  if (!holdSpareMemory(alignUp((Offset + Bytes) / 12, ChunkBytes)) ||
      (!Memory.openChunks(Offset, Bytes, 1) &&
       !Memory.openChunks(Offset, Bytes = Needed, 1)))
    return false;
  for (size_t I = 0; I < Bytes / ChunkBytes; ++I) {
    Free.push(~uint64_t(0));
    Resident.push(0);
  }
  FreeCount += Bytes / BlockBytes;
  return true;
}

bool FreeBlocks::prepare(size_t Count) {
  return FreeCount >= Count || extend(Count - FreeCount);
}

Block *FreeBlocks::take(size_t Count) {
  size_t First = findRun(Count);
  if (First + Count > total() && !extend(First + Count - total()))
    return nullptr;
  for (size_t I = First; I < First + Count; ++I) {
    clearBit(Free.begin(), I);
    if (!testBit(Resident.begin(), I))
      continue;
    clearBit(Resident.begin(), I);
    --ResidentCount;
    Memory.block(I).Recycled = true;
  }
  FreeCount -= Count;
  return &Memory.block(First);
}

void FreeBlocks::release(const Block &First, size_t Count) {
  size_t Index = Memory.indexOf(First);
  SP_ASSERT(findBit(Free.begin(), Index, Index + Count, true) == Index + Count);
  setBits(Free.begin(), Index, Count);
  setBits(Resident.begin(), Index, Count);
  FreeCount += Count;
  ResidentCount += Count;
  LowestFree = least(LowestFree, Index);
  LowestResident = least(LowestResident, Index);
  LowestRun = 0;
}

void FreeBlocks::fetchChunk() {
  if (FreeCount == ResidentCount && !extend(1))
    return;
  LowestFree = findBit(Free.begin(), LowestFree, total(), true);
  size_t First = findBitIn([&](size_t I) { return Free[I] & ~Resident[I]; },
                           LowestFree, total(), true);
  size_t Chunk = First / 64, Step = least(pageSize(), BlockBytes);
  forEachBit(Free[Chunk] & ~Resident[Chunk], [&](size_t I) {
    uintptr_t Start = Memory.startOf(Memory.block(64 * Chunk + I));
    for (uintptr_t At = Start; At < Start + BlockBytes; At += Step)
      *static_cast<volatile uintptr_t *>(wordAt(At)) = 0;
    ++ResidentCount;
  });
  Resident[Chunk] = Free[Chunk];
  LowestResident = least(LowestResident, First);
}

void FreeBlocks::trim(size_t Keep) {
  size_t PageBlocks = ResidentCount > Keep ? pageSize() / BlockBytes : 0;
  for (size_t Chunk = Free.size(); ResidentCount > Keep && Chunk--;) {
    uint64_t &Word = Resident[Chunk];
    // Free blocks that were never used may share a huge page with these.
    for (size_t End = 0, First;
         Word && (First = findBit(&Free[Chunk], End, 64, true)) < 64;) {
      End = findBit(&Free[Chunk], First, 64, false);
      size_t From = PageBlocks ? alignUp(First, PageBlocks) : First;
      size_t To = PageBlocks ? alignDown(End, PageBlocks) : End;
      if (From >= To)
        continue;
      uint64_t Run = 0;
      setBits(&Run, From, To - From);
      discardPages(Memory.startOf(Memory.block(64 * Chunk + From)),
                   (To - From) * BlockBytes);
      ResidentCount -= countBits(Word & Run);
      Word &= ~Run;
    }
  }
}

void FreeBlocks::checkInvariants() const {
  size_t FreeSeen = 0, ResidentSeen = 0;
  for (size_t Chunk = 0; Chunk < Free.size(); ++Chunk) {
    SP_ASSERT(!(Resident[Chunk] & ~Free[Chunk]));
    FreeSeen += countBits(Free[Chunk]);
    ResidentSeen += countBits(Resident[Chunk]);
  }
  SP_ASSERT(FreeSeen == FreeCount && ResidentSeen == ResidentCount);
  SP_ASSERT(findBit(Free.begin(), 0, total(), true) >= LowestFree);
  SP_ASSERT(findBit(Resident.begin(), 0, total(), true) >= LowestResident);
}

} // namespace seedpoint
