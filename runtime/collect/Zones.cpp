#include "collect/Zones.h"

#include <initializer_list>
#include <utility>

namespace seedpoint {

/// The packets take less than the plan will, once they are gone. Each thread
/// may also have one open for every zone.
Zones::Zones(const Heap &H, size_t Threads)
    : Base(H.base()), SharedPackets(H.blockBytes() / 128 / sizeof(Packet)),
      MappedBytes(Count * sizeof(Entry) +
                  (SharedPackets + Threads * Count) * sizeof(Packet)),
      All(static_cast<Entry *>(mapPages(MappedBytes))) {
  while (H.extent() > Count << Shift)
    ++Shift;
  SP_ASSERT(Shift <= 32);
  if (!All)
    return;
  Unused = reinterpret_cast<Packet *>(All + Count);
  End = Unused + SharedPackets + Threads * Count;
}

Zones::~Zones() {
  if (All)
    unmapPages(All, MappedBytes);
}

Zones::Packet *Zones::newPacket() {
  Packet *Taken = Deleted;
  if (!Taken)
    return Unused < End ? Unused++ : nullptr;
  Deleted = Taken->Next;
  Taken->Size = 0;
  return Taken;
}

void Zones::deletePacket(Packet *Done) {
  Done->Next = Deleted;
  Deleted = Done;
}

void Zones::add(size_t Zone, Packet *Filled) {
  Filled->Next = All[Zone].Packets;
  All[Zone].Packets = Filled;
  ++All[Zone].Length;
  ++Waiting;
  setBit(Occupied, Zone);
}

/// Taking turns gives each zone the longest time to fill.
Zones::Packet *Zones::takeNext(size_t &Zone) {
  for (size_t From : {NextZone, size_t(0)})
    for (Zone = From; (Zone = findBit(Occupied, Zone, Count, true)) < Count;
         ++Zone) {
      if (isHeld(Zone))
        continue;
      NextZone = Zone + 1;
      clearBit(Occupied, Zone);
      Waiting -= std::exchange(All[Zone].Length, 0);
      return std::exchange(All[Zone].Packets, nullptr);
    }
  return nullptr;
}

} // namespace seedpoint
