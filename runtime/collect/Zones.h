// Cuts the heap into a few hundred zones for marking on several threads, and
// keeps the objects that wait to be marked in each.
//
// Objects that are marked zone by zone share their bitmaps' cache lines and
// their page tables. In a large heap, missing those is most of marking's cost.
#ifndef SEEDPOINT_COLLECT_ZONES_H
#define SEEDPOINT_COLLECT_ZONES_H

#include "heap/Heap.h"

namespace seedpoint {

/// Callers share a lock, except where a member says that it needs none.
class Zones {
public:
  static constexpr size_t Count = 512;

  /// Objects of one zone, as offsets from its start.
  struct Packet {
    static constexpr size_t Capacity = 125;
    Packet *Next;
    uint32_t Size;
    uint32_t Offsets[Capacity];
  };

  Zones(const Heap &H, size_t Threads);
  Zones(const Zones &) = delete;
  Zones &operator=(const Zones &) = delete;
  ~Zones();
  /// False if the system had no memory for it.
  bool isUsable() const { return All; }

  // These need no lock.

  size_t zoneOf(Ref Object) const { return (Object.address() - Base) >> Shift; }
  uintptr_t startOf(size_t Zone) const { return Base + (Zone << Shift); }
  /// Only the thread that holds a zone may mark in it.
  bool tryHold(size_t Zone) {
    return !isHeld(Zone) &&
           !__atomic_exchange_n(&All[Zone].Held, true, __ATOMIC_ACQUIRE);
  }
  void letGo(size_t Zone) {
    __atomic_store_n(&All[Zone].Held, false, __ATOMIC_RELEASE);
  }

  /// An empty packet, or null if all are in use.
  Packet *newPacket();
  void deletePacket(Packet *Done);

  void add(size_t Zone, Packet *Filled);
  /// Takes all the packets of the next zone that nobody holds, or gives null.
  Packet *takeNext(size_t &Zone);
  /// How many packets have been added and not taken.
  size_t waiting() const { return Waiting; }
  /// More than this might leave none for what those objects refer to.
  size_t mostWaiting() const { return SharedPackets / 2; }

private:
  struct alignas(64) Entry {
    Packet *Packets;
    size_t Length;
    bool Held;
  };

  bool isHeld(size_t Zone) const {
    return __atomic_load_n(&All[Zone].Held, __ATOMIC_RELAXED);
  }

  const uintptr_t Base;
  size_t Shift = SP_BLOCK_SHIFT;
  const size_t SharedPackets, MappedBytes;
  Entry *const All;

  alignas(64) Packet *Deleted = nullptr;
  Packet *Unused = nullptr, *End = nullptr;
  uint64_t Occupied[Count / 64] = {};
  size_t Waiting = 0, NextZone = 0;
};

} // namespace seedpoint

#endif
