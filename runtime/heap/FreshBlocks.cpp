#include "heap/FreshBlocks.h"

#include "base/Print.h"

namespace seedpoint {
namespace {

bool allZero(const uint8_t *Bytes, size_t Count) {
  uint8_t Any = 0;
  for (size_t I = 0; I < Count; ++I)
    Any |= Bytes[I];
  return !Any;
}

/// A table's unused entries are zero, so a page of them need not be kept.
void discardIfZero(const void *Entry) {
  uintptr_t Page = alignDown(addressOf(Entry), pageSize());
  if (allZero(reinterpret_cast<const uint8_t *>(Page), pageSize()))
    discardPages(Page, pageSize());
}

/// Where a page is larger than a block, each run has whole pages to itself.
size_t runBytes(size_t Count) {
  return alignUp(Count * BlockBytes, pageSize());
}

} // namespace

bool FreshBlocks::isDead(uintptr_t Chunk) const {
  for (const Stream &S : Streams)
    if (S.End - ChunkBytes == Chunk)
      return false;
  for (size_t I = 0; I < SpareCount; ++I)
    if (Spares[I] == Chunk)
      return false;
  return allZero(&Memory.stateByte(Chunk), ChunkBlocks);
}

bool FreshBlocks::closeIfDead(uintptr_t Chunk) {
  if (!isDead(Chunk))
    return false;
  if (Chunk + ChunkBytes == Abandoned.End)
    Abandoned = {};
  if (!recycle(Chunk))
    Memory.range().close(Chunk, ChunkBytes);
  discardIfZero(&Memory.blockOf(Chunk));
  discardIfZero(&Memory.stateByte(Chunk));
  return true;
}

/// Whether any chunk in the range was whole until now.
bool FreshBlocks::forgetWhole(uintptr_t Begin, uintptr_t End) {
  bool Found = false;
  for (uintptr_t &Chunk : Whole)
    if (Chunk && Chunk < End && Begin < Chunk + ChunkBytes) {
      Chunk = 0;
      Found = true;
    }
  return Found;
}

/// Later addresses do not depend on whether the pages could be moved, so the
/// offset that a report gives for SEEDPOINT_EXPLAIN holds in the replay.
bool FreshBlocks::recycle(uintptr_t Chunk) {
  if (!forgetWhole(Chunk, Chunk + ChunkBytes) || SpareCount == MostSpares ||
      Wrapped || Memory.extent() + ChunkBytes > Memory.span())
    return false;
  uintptr_t Spare = openRun(ChunkBytes);
  if (!Spare)
    return false;
  Spares[SpareCount++] = Spare;
  return Memory.range().move(Chunk, Spare, ChunkBytes);
}

uintptr_t FreshBlocks::openRun(size_t Bytes) {
  if (!Wrapped)
    Frontier = Memory.extent();
  bool Restarted = false;
  for (size_t Found = 0; Found < Bytes;) {
    if (Frontier + Bytes > Memory.span()) {
      if (Restarted || Bytes > Memory.span())
        return 0;
      if (!Wrapped)
        print("warning: SEEDPOINT_PROTECT=1 has used all %zu MiB of its "
              "addresses, and now reuses the oldest",
              Memory.span() >> 20);
      Wrapped = Restarted = true;
      Frontier = Found = 0;
    } else if (isDead(Memory.base() + Frontier + Found)) {
      Found += ChunkBytes;
    } else {
      Frontier += Found + ChunkBytes;
      Found = 0;
    }
  }
  if (Wrapped)
    Memory.range().close(Memory.base() + Frontier, Bytes);
  if (!Memory.openChunks(Frontier, Bytes, /*SmallChunks=*/2))
    return 0;
  Frontier += Bytes;
  return Memory.base() + Frontier - Bytes;
}

void FreshBlocks::redirect(Stream &Into, Stream To) {
  uintptr_t Left = Into.End;
  Into = To;
  if (Left)
    closeIfDead(Left - ChunkBytes);
}

void FreshBlocks::leaveYoungChunk() {
  Abandoned = Streams[0];
  redirect(Streams[0], {});
}

void FreshBlocks::finishCollection() {
  flush();
  closePages(Abandoned.Next, Abandoned.End);
  Abandoned = {};
}

void FreshBlocks::trim(size_t Keep) {
  while (resident() > alignUp(Keep, ChunkBlocks))
    Memory.range().close(Spares[--SpareCount], ChunkBytes);
}

Block *FreshBlocks::take(size_t Count, bool LongLived) {
  Stream &From = Streams[LongLived];
  size_t Bytes = runBytes(Count);
  if (From.End - From.Next < Bytes) {
    flush();
    size_t Opened = alignUp(Bytes, ChunkBytes);
    // Spares are memory that the heap's limit leaves for blocks, of any kind.
    if (LongLived)
      trim(resident() - least(resident(), Opened / BlockBytes));
    uintptr_t Start =
        !LongLived && SpareCount ? Spares[--SpareCount] : openRun(Opened);
    if (!Start)
      return nullptr;
    redirect(From, {Start, Start + Opened});
    if (!LongLived)
      Whole[YoungChunks++ % (2 * MostSpares)] = Start;
  }
  From.Next += Bytes;
  return &Memory.blockOf(From.Next - Bytes);
}

void FreshBlocks::release(const Block &First, size_t Count) {
  uintptr_t Begin = Memory.startOf(First);
  if (Begin != PendingEnd) {
    flush();
    PendingBegin = Begin;
  }
  // A block from before a fork point may share its page.
  bool Alone = Begin % pageSize() == 0 &&
               !Memory.stateOf(Begin + runBytes(Count) - BlockBytes);
  PendingEnd = Begin + (Alone ? runBytes(Count) : Count * BlockBytes);
}

void FreshBlocks::flush() {
  if (PendingBegin == PendingEnd)
    return;
  for (uintptr_t Chunk = alignDown(PendingBegin, ChunkBytes);
       Chunk < PendingEnd; Chunk += ChunkBytes)
    if (!closeIfDead(Chunk))
      closePages(greatest(PendingBegin, Chunk),
                 least(PendingEnd, Chunk + ChunkBytes));
  PendingBegin = PendingEnd = 0;
}

void FreshBlocks::closePages(uintptr_t Begin, uintptr_t End) {
  Begin = alignUp(Begin, pageSize());
  End = alignDown(End, pageSize());
  if (Begin >= End)
    return;
  forgetWhole(Begin, End);
  // Counting is slow, so it waits until the budget could have been spent.
  if (!SplitsLeft--) {
    Crowded = countMappings() >= MappingBudget;
    SplitsLeft = MappingBudget / 2;
  }
  if (Crowded || !Memory.range().close(Begin, End - Begin))
    discardPages(Begin, End - Begin);
}

void FreshBlocks::reopenPages(uintptr_t Begin, uintptr_t End) const {
  Begin = alignUp(Begin, pageSize());
  End = alignDown(End, pageSize());
  if (Begin < End && Memory.range().close(Begin, End - Begin))
    SP_CHECK(Memory.range().open(Begin, End - Begin),
             "out of memory: the system took back part of the heap");
}

} // namespace seedpoint
