#include "inspect/ObjectNumbers.h"

namespace seedpoint::inspect {

ObjectNumbers::ObjectNumbers(const Heap &H)
    : H(H),
      TableBytes((H.OldBlocks.size() + H.YoungBlocks.size() + 1) * sizeof(Run)),
      Runs(static_cast<Run *>(mapPages(TableBytes))) {
  if (!Runs)
    return;
  for (const Block *B : H.OldBlocks)
    add(*B);
  for (const Block *B : H.YoungBlocks)
    add(*B);
}

ObjectNumbers::~ObjectNumbers() {
  if (Runs)
    unmapPages(Runs, TableBytes);
  RunAt.release();
}

void ObjectNumbers::add(const Block &First) {
  Run &New = Runs[RunAt.size()];
  RunAt.insert(First.LargeObject
                   ? alignDown(First.LargeObject.address(), BlockBytes)
                   : H.startOf(First)) = &New;
  New.First = Count;
  H.forEachObjectIn(First,
                    [&](Ref Object) { New.Starts.add(Object.address()); });
  for (size_t I = 0; I < WordMap::Length; ++I) {
    New.Before[I] = Count - New.First;
    Count += countBits(New.Starts.Bits[I]);
  }
}

uint64_t ObjectNumbers::at(uintptr_t Address) const {
  if (!H.stateOf(Address))
    return None;
  if (Ref Large = H.blockOf(Address).LargeObject)
    return Address - Large.address() <= payloadBytes(Large)
               ? (*RunAt.find(alignDown(Large.address(), BlockBytes)))->First
               : None;

  uintptr_t Start = alignDown(Address, BlockBytes);
  const Run &Here = **RunAt.find(Start);
  size_t Word = wordIndex(Address), Index = Word / 64;
  uint64_t Below = Here.Starts.Bits[Index] & (~uint64_t(0) >> (63 - Word % 64));
  while (!Below && Index)
    Below = Here.Starts.Bits[--Index];
  if (!Below)
    return None;
  Ref Object(Start + (Index * 64 + 63 - __builtin_clzll(Below)) * WordBytes);
  // Most references are to a start, and need not touch the object.
  if (uintptr_t Offset = Address - Object.address();
      Offset && Offset > payloadBytes(Object))
    return None;
  return Here.First + Here.Before[Index] + countBits(Below) - 1;
}

} // namespace seedpoint::inspect
