// The free room inside blocks: finding it, filling it and giving it back.
//
// Old blocks are swept when their holes are wanted, so the collector writes to
// a hole just before it is filled. Until then a dead object keeps its header,
// but its slots may point at freed memory, so findObject hides it.
#include "heap/Heap.h"

namespace seedpoint {

/// Sizes are counted in these pages whatever the system's are, so that a run
/// makes the same choices on every machine.
static constexpr size_t UsualPageBytes = 4096;

Region Heap::openBlock(Block &B) const {
  SP_ASSERT(!B.Used && !B.LargeObject);
  B.Used = BlockCapacity;
  return {startOf(B), startOf(B) + BlockCapacity};
}

void Heap::close(Region &Open) {
  if (Open.room()) {
    if (Open.End % BlockBytes == BlockCapacity)
      blockOf(Open.Top).Used = Open.Top % BlockBytes;
    else
      writeFiller(Open.Top, Open.room());
    // A new object in an aged block would be promoted a collection too soon.
    uint8_t State = stateByte(Open.Top);
    if (Open.room() >= HoleLists::SmallestHole && !(State & Aged))
      holesOf(State & Old ? Old : Young).add(Open);
  }
  Open = {};
}

size_t Heap::freeBytesIn(const Block &B) const {
  size_t Dead = ReusesHoles ? B.Used - B.LiveWords * WordBytes : 0;
  return Dead + (B.Trimmed ? 0 : BlockCapacity - B.Used);
}

void Heap::sweep(Block &B, bool Reuse) {
  SP_ASSERT(B.Marks && !B.Unswept);
  HoleLists &Holes = holesOf(stateOf(B) & Old ? Old : Young);
  uintptr_t Start = startOf(B);
  size_t Words = B.Used / WordBytes;
  const uint64_t *Marks = B.Marks->Bits;

  if (B.LiveWords < Words) {
    // A cell starts wherever a run of marks starts or ends.
    if (!B.Starts)
      B.Starts = Maps.take();
    uint64_t Carry = ~Marks[0] & 1;
    for (size_t I = 0; I < WordMap::Length; ++I) {
      uint64_t &Starts = B.Starts->Bits[I];
      Starts = (Starts & Marks[I]) | (Marks[I] ^ (Marks[I] << 1 | Carry));
      Carry = Marks[I] >> 63;
    }
    for (size_t Last = 0, First;
         (First = findBit(Marks, Last, Words, false)) < Words;) {
      Last = findBit(Marks, First, Words, true);
      Region Hole = {Start + First * WordBytes, Start + Last * WordBytes};
      Supply.retireCells(Hole.Top, Hole.End);
      if (Reuse && Last == Words && !(B.Trimmed && passesLimit(B.Trimmed))) {
        B.Used = First * WordBytes;
        reclaimTail(B);
      } else if (Reuse && Hole.room() >= HoleLists::SmallestHole) {
        Holes.add(Hole);
      } else {
        writeFiller(Hole.Top, Hole.room());
      }
    }
  }
  if (Region Tail = {Start + B.Used, Start + BlockCapacity};
      !B.Trimmed && Tail.room() >= HoleLists::SmallestHole)
    Holes.add(Tail);
  *B.Marks = {};
  B.LiveWords = B.LiveObjects = 0;
}

bool Heap::sweepSome(size_t Count) {
  size_t Before = OldHoles.bytes(), SmallBefore = OldHoles.smallBytes();
  for (; Count && NextToSweep < ToSweep.size(); --Count) {
    Block &B = *ToSweep[NextToSweep++];
    UnsweptFreeBytes -= freeBytesIn(B);
    B.Unswept = false;
    sweep(B, ReusesHoles);
  }
  SweptBytes += OldHoles.bytes() - Before;
  SweptSmallBytes += OldHoles.smallBytes() - SmallBefore;
  return NextToSweep == ToSweep.size();
}

void Heap::setSweepAside() {
  for (size_t I = NextToSweep; I < ToSweep.size(); ++I) {
    Block &B = *ToSweep[I];
    B.EarlierMarks = B.Marks;
    B.Marks = Maps.take();
    B.LiveWords = B.LiveObjects = 0;
  }
}

void Heap::dropSweep() {
  for (; NextToSweep < ToSweep.size(); ++NextToSweep) {
    Maps.release(ToSweep[NextToSweep]->EarlierMarks);
    ToSweep[NextToSweep]->Unswept = false;
  }
  UnsweptFreeBytes = 0;
}

size_t Heap::smallOldHoleBytes() const {
  size_t Percent = 100 * SweptSmallBytes / greatest(SweptBytes, 1);
  return OldHoles.smallBytes() + UnsweptFreeBytes / 100 * Percent;
}

/// The search is bounded, so that one object that fits nowhere does not sweep
/// the whole heap, nor does one pause that promotes into a heap with no holes.
/// Full blocks cost less, and count for less.
bool Heap::sweepFor(size_t Bytes, Region &Opened) {
  for (size_t Effort = 0; Effort < 1024 && NextToSweep < ToSweep.size();) {
    size_t Before = OldHoles.bytes();
    sweepSome(1);
    if (OldHoles.take(Bytes, Opened))
      return true;
    Effort += OldHoles.bytes() - Before < BlockBytes / 32 ? 16 : 64;
  }
  return false;
}

static size_t unusedPageBytes(const Block &First) {
  return BlockBytes - alignUp(First.Used, UsualPageBytes);
}

void Heap::trimTail(Block &First, bool Exactly) {
  size_t Tail = Exactly ? BlockBytes - First.Used : unusedPageBytes(First);
  if (Tail <= First.Trimmed)
    return;
  uintptr_t End = startOf(First) + First.Count * BlockBytes;
  discardWholePages(End - Tail, End);
  BytesTrimmed += Tail - First.Trimmed;
  First.Trimmed = Tail;
}

void Heap::trimTails() {
  SP_ASSERT(!OldHoles.bytes());
  size_t Gain = 0;
  for (const Block *B : OldBlocks)
    Gain += B->Trimmed ? 0 : unusedPageBytes(*B);
  // Trimming breaks up huge pages, which a small gain does not repay.
  if (Gain < blockBytes() / 32 + ChunkBytes / 2 && !passesLimit(0))
    return;
  uintptr_t LastChunk = 0;
  for (Block *B : OldBlocks) {
    if (B->Trimmed || !unusedPageBytes(*B))
      continue;
    // The system would otherwise fill the gaps again, to make a huge page.
    uintptr_t Chunk = alignDown(startOf(B[B->Count - 1]), ChunkBytes);
    if (Chunk != LastChunk && SplitsLeft &&
        Supply.Protect != Protection::Fault) {
      avoidHugePages(LastChunk = Chunk, ChunkBytes);
      --SplitsLeft;
    }
    trimTail(*B, /*Exactly=*/false);
  }
}

void Heap::reclaimTail(Block &First) {
  BytesTrimmed -= First.Trimmed;
  First.Trimmed = 0;
}

} // namespace seedpoint
