#include "heap/ObjectTable.h"

namespace seedpoint {

AddressMap<size_t> &ObjectTable::Part::index() {
  for (; Indexed < Entries.size(); ++Indexed)
    Index.insert(Entries[Indexed].Object) = Indexed;
  return Index;
}

uint64_t *ObjectTable::find(uintptr_t Object) {
  Part &P = partOf(Object);
  uintptr_t *Position = P.index().find(Object);
  return Position ? &P.Entries[*Position].Data : nullptr;
}

uint64_t &ObjectTable::operator[](uintptr_t Object) {
  if (uint64_t *Data = find(Object))
    return *Data;
  Vector<Entry> &Entries = partOf(Object).Entries;
  Entries.push({Object, 0});
  return Entries.back().Data;
}

void ObjectTable::erase(uintptr_t Object) {
  Part &P = partOf(Object);
  uintptr_t *Found = P.index().find(Object);
  if (!Found)
    return;
  size_t Position = *Found;
  Entry Last = P.Entries.pop();
  P.Entries[Position] = Last;
  P.Index.insert(Last.Object) = Position;
  P.Index.erase(Object);
  --P.Indexed;
}

void ObjectTable::promote() {
  filter(/*OldToo=*/false, [&](Entry &E) {
    if (isYoung(E.Object))
      return true;
    Parts[0].Entries.push(E);
    return false;
  });
}

} // namespace seedpoint
