#include "heap/Block.h"

#include "base/Vector.h"

namespace seedpoint {
namespace {

constexpr size_t SmallestSpan = 4 * ChunkBytes;
/// A reservation costs something for each page in emulators and sanitizers.
constexpr size_t LargestReservation = size_t(1) << 35;

Vector<WordMap *> FreeWordMaps;
size_t OpenTableBytes = 0;

size_t tableBytes(size_t HeapBytes) {
  return HeapBytes / BlockBytes * sizeof(Block);
}

bool placeSpace(size_t Span, bool Reserve) {
  size_t Table = alignUp(tableBytes(Span), ChunkBytes);
  void *States = mapPages(Span / BlockBytes);
  if (!States)
    return false;
  if (Reserve ? !Space.Range.reserve(Table + Span, ChunkBytes)
              : !Space.Range.claim(Table + Span, ChunkBytes)) {
    unmapPages(States, Span / BlockBytes);
    return false;
  }
  Space.Blocks = reinterpret_cast<Block *>(Space.Range.start());
  Space.Base = Space.Range.start() + Table;
  Space.Span = Span;
  Space.States = static_cast<uint8_t *>(States);
  Space.StateMask = Span / BlockBytes - 1;
  return true;
}

/// Indexes every cell that begins at or below Offset.
void indexCells(Block &B, size_t Offset) {
  if (!B.Starts)
    B.Starts = takeWordMap();
  uint64_t *Bits = B.Starts->Bits;
  uintptr_t Start = startOf(B), At = Start + B.Indexed;
  while (At <= Start + Offset) {
    // Neighbours often share a fixed type. Assuming so keeps the next address
    // from waiting on two loads.
    uintptr_t First = *wordAt(At);
    size_t Bytes = cellAt(At).End - At;
    do {
      setBit(Bits, wordIndex(At));
      At += Bytes;
    } while (At <= Start + Offset && *wordAt(At) == First &&
             !(First & CellTagMask));
  }
  B.Indexed = At - Start;
}

} // namespace

WordMap *takeWordMap() {
  if (FreeWordMaps.empty()) {
    constexpr size_t Batch = 512;
    auto *Maps = static_cast<WordMap *>(mapTable(Batch * sizeof(WordMap)));
    for (size_t I = Batch; I--;)
      FreeWordMaps.push(Maps + I);
  }
  WordMap *Map = FreeWordMaps.pop();
  *Map = {};
  return Map;
}

void releaseWordMap(WordMap *&Map) {
  if (Map)
    FreeWordMaps.push(Map);
  Map = nullptr;
}

void claimSpace(size_t Span) {
  if (placeSpace(Span, /*Reserve=*/false))
    return;
  for (Span = least(Span, LargestReservation); Span >= SmallestSpan; Span /= 2)
    if (placeSpace(Span, /*Reserve=*/true))
      return;
  fatal("out of memory: no address space for the heap; raise 'ulimit -v'");
}

bool openChunks(size_t Offset, size_t Bytes, size_t SmallChunks) {
  size_t End = Offset + Bytes;
  if (End > Space.Span)
    return false;
  if (size_t Table = alignUp(tableBytes(End), 65536); Table > OpenTableBytes) {
    if (!Space.Range.open(Space.Range.start() + OpenTableBytes,
                          Table - OpenTableBytes))
      return false;
    OpenTableBytes = Table;
  }
  if (!Space.Range.open(Space.Base + Offset, Bytes))
    return false;
  if (size_t Huge = greatest(Offset, SmallChunks * ChunkBytes); Huge < End)
    preferHugePages(Space.Base + Huge, End - Huge);
  __atomic_store_n(&Space.Extent, greatest(Space.Extent, End),
                   __ATOMIC_RELAXED);
  return true;
}

uintptr_t findObject(uintptr_t Address) {
  if (!stateOf(Address))
    return 0;
  Block &B = blockOf(Address);
  if (uintptr_t Object = B.LargeObject)
    return Address - Object <= payloadBytes(Object) ? Object : 0;
  // The byte before belongs to the object, wherever in it Address points.
  size_t Offset = Address % BlockBytes - 1;
  if (Offset >= B.Used)
    return 0;
  if (Offset >= B.Indexed)
    indexCells(B, Offset);
  size_t Word = Offset / WordBytes, Index = Word / 64;
  uint64_t Below = B.Starts->Bits[Index] & (~uint64_t(0) >> (63 - Word % 64));
  while (!Below)
    Below = B.Starts->Bits[--Index];
  uintptr_t Begin = alignDown(Address, BlockBytes) +
                    (Index * 64 + 63 - __builtin_clzll(Below)) * WordBytes;
  uintptr_t Tag = *wordAt(Begin) & CellTagMask;
  uintptr_t Object = Begin + (Tag == SP_LENGTH_TAG ? 2 : 1) * WordBytes;
  return Tag != FillerTag && Object <= Address ? Object : 0;
}

void forgetStarts(Block &B) {
  releaseWordMap(B.Starts);
  B.Indexed = 0;
}

} // namespace seedpoint
