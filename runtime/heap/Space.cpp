#include "heap/Space.h"

#include "heap/OutsideWatch.h"

namespace seedpoint {
namespace {

constexpr size_t SmallestSpan = 4 * ChunkBytes;
/// A reservation costs something for each page in emulators and sanitizers.
constexpr size_t LargestReservation = size_t(1) << 35;
/// A block's own five, one while its remembered words are scanned, and one
/// for the mark stack's overflow.
constexpr size_t MostMapsPerBlock = 7;

size_t tableBytes(size_t HeapBytes, size_t BytesPerBlock) {
  return HeapBytes / BlockBytes * BytesPerBlock;
}

} // namespace

bool Space::place(size_t Bytes, bool Reserve) {
  size_t Table = alignUp(tableBytes(Bytes, sizeof(Block)), ChunkBytes);
  size_t Pool = alignUp(tableBytes(Bytes, MostMapsPerBlock * sizeof(WordMap)),
                        ChunkBytes);
  void *StateTable = mapPages(Bytes / BlockBytes);
  if (!StateTable)
    return false;
  if (Reserve ? !Range.reserve(Table + Pool + Bytes, ChunkBytes)
              : !Range.claim(Table + Pool + Bytes, ChunkBytes)) {
    unmapPages(StateTable, Bytes / BlockBytes);
    return false;
  }
  Blocks = reinterpret_cast<Block *>(Range.start());
  Maps.place(Range, Range.start() + Table);
  Base = Range.start() + Table + Pool;
  Span = Bytes;
  States = static_cast<uint8_t *>(StateTable);
  StateMask = Bytes / BlockBytes - 1;
  return true;
}

void Space::claim(size_t Bytes) {
  if (!place(Bytes, /*Reserve=*/false))
    reserve(Bytes);
}

void Space::reserve(size_t Bytes) {
  for (Bytes = least(Bytes, LargestReservation); Bytes >= SmallestSpan;
       Bytes /= 2)
    if (place(Bytes, /*Reserve=*/true))
      return;
  fatal("out of memory: no address space for the heap; raise 'ulimit -v'");
}

bool Space::openChunks(size_t Offset, size_t Bytes, size_t SmallChunks) {
  size_t End = Offset + Bytes;
  if (End > Span)
    return false;
  if (size_t Table = alignUp(tableBytes(End, sizeof(Block)), 65536);
      Table > OpenTableBytes) {
    if (!Range.open(Range.start() + OpenTableBytes, Table - OpenTableBytes))
      return false;
    OpenTableBytes = Table;
  }
  if (!Range.open(Base + Offset, Bytes))
    return false;
  if (size_t Huge = greatest(Offset, SmallChunks * ChunkBytes); Huge < End)
    preferHugePages(Base + Huge, End - Huge);
  WatchedOutside.makeRoom(*this, End);
  __atomic_store_n(&Extent, greatest(Extent, End), __ATOMIC_RELAXED);
  return true;
}

/// It reads forward from the nearest known start. A region that is being filled
/// ends at a known start, so the way to an object never crosses unwritten
/// cells.
Ref Space::findObject(uintptr_t Address) {
  if (!stateOf(Address))
    return {};
  Block &B = blockOf(Address);
  if (Ref Object = B.LargeObject)
    return Address - Object.address() <= payloadBytes(Object) ? Object : Ref();
  // The byte before belongs to the object, wherever in it Address points.
  if (Address % BlockBytes - 1 >= B.Used)
    return {};
  if (!B.Starts)
    (B.Starts = Maps.take())->Bits[0] = 1;

  WordMap &Starts = *B.Starts;
  size_t Word = wordIndex(Address - 1), Index = Word / 64;
  uint64_t Below = Starts.Bits[Index] & (~uint64_t(0) >> (63 - Word % 64));
  while (!Below)
    Below = Starts.Bits[--Index];
  uintptr_t At = alignDown(Address, BlockBytes) +
                 (Index * 64 + 63 - __builtin_clzll(Below)) * WordBytes;
  Cell Here = cellAt(At);
  while (Here.End < Address) {
    // Neighbours often share a fixed type. Assuming so keeps the next address
    // from waiting on two loads.
    uintptr_t First = *wordAt(At);
    size_t Bytes = Here.End - At;
    do
      Starts.add(At += Bytes);
    while (At + Bytes < Address && *wordAt(At) == First &&
           !(First & CellTagMask));
    Here = cellAt(At);
  }
  if (!Here.Object || Here.Object.address() > Address ||
      B.awaitsSweep(Here.Object))
    return {};
  return Here.Object;
}

} // namespace seedpoint
