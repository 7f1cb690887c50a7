#include "heap/Heap.h"

#include <initializer_list>

namespace seedpoint {

void Heap::promoteTables() {
  Pins.promote();
  Anchors.promote();
  Hashes.promote();
  Finalizers.promote();
}

Block *Heap::takeBlocks(size_t Count, uint8_t State) {
  SP_ASSERT(!(State & Old) != !(State & Young));
  SP_ASSERT(Count == 1 || State & Large);
  Block *First = Supply.take(Count, State & (Old | Large));
  if (!First)
    return nullptr;
  SP_ASSERT(!stateOf(*First) && !First->Count);
  First->Count = Count;
  setState(*First, State & Young || watchesOld() ? State | Watched : State);
  if ((State & (Old | Large)) == Old)
    First->Marks = Maps.take();
  (State & Old ? OldBlocks : YoungBlocks).push(First);
  BlocksInUse += Count;
  SmallBlocks += !(State & Large);
  return First;
}

void Heap::releaseBlocks(Block &First) {
  SP_ASSERT(stateOf(First) && !First.Unswept);
  BlocksInUse -= First.Count;
  SmallBlocks -= !(stateOf(First) & Large);
  reclaimTail(First);
  Supply.release(First);
}

void Heap::makeOld(Block &First) {
  setState(First, Old | (First.LargeObject ? Large : 0) |
                      (watchesOld() ? Watched : 0));
  if (!First.LargeObject && !First.Marks)
    First.Marks = Maps.take();
}

void Heap::setMarking(bool On) {
  SP_ASSERT(On != Marking && NextToSweep == ToSweep.size());
  Marking = On;
  for (Block *B : OldBlocks)
    makeOld(*B);
}

void Heap::watchOldForEver() {
  AlwaysWatchesOld = true;
  for (Block *B : OldBlocks)
    makeOld(*B);
}

uint64_t Heap::reclaimUnmarked() {
  SP_ASSERT(!Marking && Grey.empty() && NextToSweep == ToSweep.size());
  Remembered.dropUnmarked();
  forgetHoles(Old);
  ToSweep.clear();
  NextToSweep = SweptBytes = SweptSmallBytes = 0;
  uint64_t Live = 0;
  OldBlocks.filter([&](Block *B) {
    if (B->LiveWords)
      return true;
    releaseBlocks(*B);
    return false;
  });
  trimTails();
  for (Block *B : OldBlocks) {
    if (B->LargeObject) {
      Live += payloadBytes(B->LargeObject);
      B->LiveWords = B->LiveObjects = 0;
      continue;
    }
    Live += B->LiveWords * WordBytes;
    B->Unswept = true;
    ToSweep.push(B);
    UnsweptFreeBytes += freeBytesIn(*B);
  }
  return Live;
}

size_t Heap::youngBytes() const {
  size_t Bytes = 0;
  for (const Block *B : YoungBlocks)
    Bytes += B->Count * BlockBytes - B->Trimmed;
  return Bytes;
}

/// An entry whose object dies is copied to a list, and from there to the queue.
size_t Heap::objectTableBytes() const {
  return (Pins.size() + 2 * Anchors.size() + Hashes.size() +
          2 * Finalizers.size()) *
             ObjectTable::EntryBytes +
         ReadyFinalizers.size() * sizeof(FinalizerQueue::Entry);
}

void Heap::checkRun(const Block &First, BlockState Generation) const {
  uint8_t State = stateOf(First);
  SP_ASSERT((State & (Old | Young | Condemned | Promoted)) == Generation);
  SP_ASSERT(bool(State & Watched) == (Generation == Young || watchesOld()));
  SP_ASSERT(bool(State & Large) == bool(First.LargeObject));
  SP_ASSERT(bool(First.Marks) == (Generation == Old && !First.LargeObject));
  SP_ASSERT(First.Used <= BlockCapacity || First.LargeObject);
  SP_ASSERT(First.Used + First.Trimmed <= BlockBytes);
  SP_ASSERT(!First.HasPins && !First.Refilled);
  SP_ASSERT(!First.LiveWords || Marking || First.Unswept);
  SP_ASSERT(!First.Starts || First.Starts->Bits[0] & 1);
  for (const Block *B = &First; B < &First + First.Count; ++B) {
    SP_ASSERT(stateOf(*B) == State && B->LargeObject == First.LargeObject);
    SP_ASSERT(!B->Slots && !B->Targets);
  }
  if (!First.Marks)
    return;
  size_t Marked = 0;
  for (uint64_t Word : First.Marks->Bits)
    Marked += countBits(Word);
  SP_ASSERT(Marked == First.LiveWords && Marked * WordBytes <= First.Used);
}

void Heap::checkInvariants() const {
  size_t Blocks = 0, Small = 0, Trimmed = 0, Unswept = 0, UnsweptFree = 0;
  for (const Vector<Block *> *List : {&OldBlocks, &YoungBlocks})
    for (const Block *B : *List) {
      checkRun(*B, List == &OldBlocks ? Old : Young);
      Blocks += B->Count;
      Small += !B->LargeObject;
      Trimmed += B->Trimmed;
      Unswept += B->Unswept;
      UnsweptFree += B->Unswept ? freeBytesIn(*B) : 0;
    }
  SP_ASSERT(Blocks == BlocksInUse && Small == SmallBlocks);
  SP_ASSERT(Trimmed == BytesTrimmed);
  SP_ASSERT(Unswept == ToSweep.size() - NextToSweep);
  SP_ASSERT(UnsweptFree == UnsweptFreeBytes);
  SP_ASSERT(Marking ? !Unswept : Grey.empty());
  YoungHoles.checkInvariants(*this, Young);
  OldHoles.checkInvariants(*this, Old);
  Supply.checkInvariants();
  Remembered.checkInvariants();
  for (const ObjectTable *Table : {&Pins, &Anchors, &Hashes, &Finalizers})
    Table->checkInvariants();
}

} // namespace seedpoint
