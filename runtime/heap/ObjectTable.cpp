#include "heap/ObjectTable.h"

#include "base/Random.h"

#include <bit>
#include <string.h>

namespace seedpoint {

size_t ObjectTable::Part::home(Ref Object) const {
  return wrap(splitmix64(Object.address()));
}

size_t ObjectTable::Part::probe(Ref Object) const {
  size_t Place = home(Object);
  while (Index[Place] && Entries[Index[Place] - 1].Object != Object)
    Place = wrap(Place + 1);
  return Place;
}

size_t ObjectTable::Part::locate(Ref Object) {
  if (2 * Entries.size() >= Index.size()) {
    SP_CHECK(Entries.size() < size_t(1) << 31,
             "more than 2^31 objects have a hash, a pin or a finalizer");
    // The old index goes first, so that the two never take memory together.
    Index.release();
    Index.resize(std::bit_ceil(greatest(2 * Entries.size() + 1, 1024)));
    Indexed = 0;
  } else if (Stale) {
    memset(Index.begin(), 0, Index.size() * sizeof(uint32_t));
  }
  Stale = false;
  for (; Indexed < Entries.size(); ++Indexed) {
    if (Indexed + Ahead < Entries.size())
      __builtin_prefetch(&Index[home(Entries[Indexed + Ahead].Object)], 1);
    size_t Place = home(Entries[Indexed].Object);
    while (Index[Place])
      Place = wrap(Place + 1);
    Index[Place] = Indexed + 1;
  }
  return probe(Object);
}

void ObjectTable::Part::afterChange(size_t EntriesBefore, bool KeepPages) {
  // Clearing pages costs far less than fetching new ones. But young entries are
  // about to be copied, which needs the room.
  if (!KeepPages || Index.size() > 4 * Entries.size())
    Index.release();
  Indexed = 0;
  Stale = true;
  if (EntriesBefore - Entries.size() >= 16384)
    discardWholePages(addressOf(Entries.end()),
                      addressOf(Entries.begin() + EntriesBefore));
}

uint64_t *ObjectTable::find(Ref Object) {
  Part &P = partOf(Object);
  if (P.Entries.empty())
    return nullptr;
  size_t Place = P.locate(Object);
  return P.Index[Place] ? &P.Entries[P.Index[Place] - 1].Data : nullptr;
}

uint64_t &ObjectTable::operator[](Ref Object) {
  if (uint64_t *Data = find(Object))
    return *Data;
  Vector<Entry> &Entries = partOf(Object).Entries;
  Entries.push({Object, 0});
  return Entries.back().Data;
}

void ObjectTable::erase(Ref Object) {
  if (!find(Object))
    return;
  Part &P = partOf(Object);
  size_t Hole = P.probe(Object);
  uint32_t Position = P.Index[Hole];
  // Later places move up, so that no probe stops early at the hole.
  for (size_t I = P.wrap(Hole + 1); P.Index[I]; I = P.wrap(I + 1))
    if (P.wrap(I - P.home(P.Entries[P.Index[I] - 1].Object)) >=
        P.wrap(I - Hole)) {
      P.Index[Hole] = P.Index[I];
      Hole = I;
    }
  P.Index[Hole] = 0;
  if (Position != P.Entries.size()) {
    P.Index[P.probe(P.Entries.back().Object)] = Position;
    P.Entries[Position - 1] = P.Entries.back();
  }
  P.Entries.pop();
  --P.Indexed;
}

void ObjectTable::promote() {
  filter(/*OldToo=*/false, [&](Entry &E) {
    if (Memory.isYoung(E.Object))
      return true;
    Parts[0].Entries.push(E);
    return false;
  });
}

void ObjectTable::checkInvariants() const {
  for (const Part &P : Parts)
    for (size_t I = 0; I < P.Entries.size(); ++I) {
      Ref Object = P.Entries[I].Object;
      SP_ASSERT(Memory.isYoung(Object) == (&P == &Parts[1]));
      SP_ASSERT(Memory.stateOf(Object) || !Memory.contains(Object.address()));
      SP_ASSERT(I >= P.Indexed || P.Index[P.probe(Object)] == I + 1);
    }
}

} // namespace seedpoint
