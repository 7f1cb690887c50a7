#include "heap/MarkStack.h"

namespace seedpoint {

void MarkStack::makeRoom() {
  if (!Bottom) {
    Top = Bottom = static_cast<Ref *>(mapTable(Deepest * sizeof(Ref)));
    End = Bottom + Deepest;
  }
  while (Top > Bottom + Deepest / 2) {
    uintptr_t Address = (--Top)->address();
    uintptr_t Start = alignDown(Address, BlockBytes);
    WordMap *&Map = Spilled.insert(Start);
    if (!Map) {
      Map = Memory.Maps.take();
      SpilledBlocks.push(Start);
    }
    Map->add(Address);
  }
}

bool MarkStack::refill() {
  if (SpilledBlocks.empty())
    return false;
  SP_ASSERT(Top == Bottom);
  uintptr_t Start = SpilledBlocks.pop();
  WordMap *Map = *Spilled.find(Start);
  Map->forEachWord(Start, [&](uintptr_t Address) { *Top++ = Ref(Address); });
  Memory.Maps.release(Map);
  Spilled.erase(Start);
  if (SpilledBlocks.empty())
    Spilled.release();
  return true;
}

MarkStack::Piece MarkStack::takePiece() {
  constexpr size_t PieceBytes = 8192;
  auto [Object, First] = LargeObjects.pop();
  const sp_layout &Element = typeOf(Object)->element;
  if (!hasSlots(Element))
    return {Object, 0, 0};
  size_t End = least(lengthOf(Object), First + 1 + PieceBytes / Element.size);
  if (End < lengthOf(Object))
    LargeObjects.push({Object, End});
  return {Object, First, End};
}

void MarkStack::clear() {
  do
    Top = Bottom;
  while (refill());
  LargeObjects.clear();
}

} // namespace seedpoint
