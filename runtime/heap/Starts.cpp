#include "heap/Starts.h"

namespace seedpoint {

void StartIndexer::indexAround(Space &Memory, const Block &Wanted) {
  constexpr size_t Lanes = 4, PrefetchBytes = 512;
  static_assert(ChunkBlocks % Lanes == 0);
  Block *First = &Memory.block(Memory.indexOf(Wanted) / Lanes * Lanes);
  // A block that copies are going to has another state than those they leave.
  constexpr uint8_t Compared = Young | Condemned | Large;
  uint8_t State = Memory.stateOf(Wanted) & Compared;
  uintptr_t At[Lanes] = {}, End[Lanes] = {};
  WordMap *Starts[Lanes] = {};
  for (size_t I = 0; I < Lanes; ++I)
    if ((Memory.stateOf(First[I]) & Compared) == State && !First[I].Starts) {
      At[I] = Memory.startOf(First[I]);
      End[I] = At[I] + First[I].Used;
      (Starts[I] = First[I].Starts = Memory.Maps.take())->Bits[0] = 1;
    }
  for (bool Unread = true; Unread;) {
    Unread = false;
#pragma GCC unroll 4
    for (size_t I = 0; I < Lanes; ++I)
      if (At[I] < End[I]) {
        __builtin_prefetch(wordAt(At[I] + PrefetchBytes));
        Starts[I]->add(At[I]);
        At[I] = cellAt(At[I]).End;
        Unread = true;
      }
  }
}

} // namespace seedpoint
