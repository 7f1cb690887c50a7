// The part of the pacer that sizes the nursery, and chooses when objects grow
// old:
//
// - Nursery size: From 2 to 32 MiB, within what the target and the limit leave,
//   plus a block for each other thread. It grows while minors copy much, and
//   shrinks while they copy almost nothing or take long. While marking is under
//   way it is 0.5 to 2 MiB. SEEDPOINT_NURSERY fixes it, up to half the limit.
// - Promotion at once: While most young objects survive, or nearly all
//   survivors survive again.
// - Born old: After two minors in which over two thirds survived, new objects
//   go straight into old holes and blocks. That lasts for a lease of 16 MiB,
//   which doubles while nurseries confirm it. It pauses while there are many
//   holes under 256 bytes, which only promotion fills.
// - Holes between pins: When pins make blocks old faster than promotion fills
//   them, and old holes take a quarter of the headroom, objects are born old
//   too. That lease starts at 32 MiB, and fills even the small holes.
//   The same holds while a compaction has left no room under the limit but in
//   holes.
// - Schedules: unless the nursery is fixed, a period with a scheduled
//   collection in it is followed by a nursery of 2 MiB, and one with an
//   explicit collection keeps its size.
#include "collect/Pacer.h"

#include <algorithm>

namespace seedpoint {
namespace {

constexpr uint64_t LargestNursery = 32 * MiB;
/// A larger nursery pushes the program's data out of the last cache. Survival
/// in a smaller one says too little of what lives long.
constexpr uint64_t CachedNursery = 8 * MiB;
/// The cost of a minor collection, in bytes copied, that makes a long pause.
constexpr uint64_t CostlyMinor = 12 * MiB;

} // namespace

void Pacer::sizeNursery() {
  if (FixedNursery) {
    Nursery = Limit ? least(FixedNursery, Limit / 2) : FixedNursery;
    return;
  }
  Nursery = BornOld ? SmallestNursery : Wanted;
  // The nursery that follows a lease for pins may be stranded too.
  if (PinLease && !BornOld)
    Nursery = SmallestNursery / 4;
  // Slices come one to a period, so short periods end marking sooner.
  if (H.isMarking())
    Nursery =
        std::clamp(alignDown(markingLead() / expectedSlices(), BlockBytes),
                   SmallestNursery / 4, SmallestNursery);
  // Survivors that stay young are live too, and the target has not allowed for
  // them.
  uint64_t Copies = LastCopied;
  uint64_t Room = excess(Target + StayingYoung / 2 * 3, H.bytesInUse());
  uint64_t Fits = excess(Room, Copies);
  // A larger nursery than the last may have as many more survivors.
  if (Copies && Fits > LastYoung)
    Fits =
        uint64_t(double(Room) * double(LastYoung) / double(LastYoung + Copies));
  Nursery = least(Nursery, greatest(Fits, 2 * SmallestNursery));
  // The other half of what the limit leaves is for the survivors.
  if (Limit)
    Nursery = least(least(Nursery, Limit / 4),
                    greatest(excess(Limit, H.bytesInUse()) / 2, Limit / 32));
}

/// Grows the nursery while collecting costs much, and shrinks it, to stay in
/// the cache, while it costs nothing.
void Pacer::adapt(const CollectionResult &Done) {
  // In bytes copied, or their equal in time.
  uint64_t Cost = Done.SurvivorBytes + 32 * Done.YoungRoots +
                  4 * Done.RootsRead + 1024 * excess(H.BufferCount, 1);
  bool High =
      Done.SurvivorBytes - Done.RevivedBytes > Done.YoungBytes / 3 * 2 &&
      Done.YoungBytes > Nursery / 8;
  HighSurvivals = High ? HighSurvivals + 1 : 0;
  LowSurvivals = Cost < Nursery / (Nursery > CachedNursery ? 128 : 1024)
                     ? LowSurvivals + 1
                     : 0;
  // Where survivors survive again, a second copy is wasted. Now and then they
  // are kept young all the same, to see whether that still holds.
  if (Rule == Promotion::Aged && Done.AgedBytes > Nursery / 16 &&
      Done.PromotedBytes > Done.AgedBytes / 8 * 7)
    EagerPromotions = 16;
  else if (EagerPromotions)
    --EagerPromotions;
  Rule = High || (EagerPromotions && Done.SurvivorBytes > Nursery / 8)
             ? Promotion::All
             : Promotion::Aged;

  if (HighSurvivals >= 2 && Wanted >= CachedNursery) {
    Lease = least(greatest(2 * Lease, 16 * MiB), Live / 2 + 128 * MiB);
    LeaseEnd = H.BytesCharged + Lease;
  } else {
    Lease = LeaseEnd = 0;
  }
  if (FixedNursery)
    return;
  // Only this part of the cost grows with the nursery.
  uint64_t Copying = Done.SurvivorBytes + 32 * Done.YoungRoots;
  if (Wanted >= CachedNursery && (Lease || Copying > CostlyMinor)) {
    Wanted = greatest(Wanted / 2, CachedNursery);
  } else if (Cost > Nursery / (Wanted < CachedNursery ? 128 : 16)) {
    if (Wanted < CachedNursery)
      Wanted = least(Wanted * (Cost > Nursery / 16 ? 4 : 2), CachedNursery);
    else if (Copying < CostlyMinor / 2)
      Wanted = least(Wanted * 2, LargestNursery);
  } else if (LowSurvivals >= 4) {
    Wanted = greatest(Wanted / 2, SmallestNursery);
    LowSurvivals = 0;
  }
}

/// A pinned object cannot be promoted into a hole. So where pins strand blocks
/// faster than promotion fills them, the heap would grow without bound. Only
/// objects that are born old can fill it.
void Pacer::adaptToPins(const CollectionResult &Done) {
  uint64_t Added = Done.PinnedBlocks * BlockBytes;
  UnfilledByPins = excess(UnfilledByPins + Added, Done.PromotedBytes);
  bool Fast = Added >= ChunkBytes / 8 && Added > Done.YoungBytes / 4;
  bool Slow = UnfilledByPins > headroom() / 8 && isNearTarget();
  if (!(Fast || Slow) || !H.ReusesHoles || H.oldHoleBytes() < headroom() / 4) {
    PinLease = 0;
    return;
  }
  UnfilledByPins = 0;
  PinLease = least(greatest(2 * PinLease, 32 * MiB), 8 * Target);
  LeaseEnd = H.BytesCharged + PinLease;
  Rule = Promotion::All;
  if (!FixedNursery)
    Wanted = SmallestNursery;
}

void Pacer::afterMinor(const CollectionResult &Done, bool ByPressure) {
  PinnedBlocks += Done.PinnedBlocks;
  if (ByPressure && BeganMarking)
    GrownWhileMarking += excess(oldBytes(), OldAtPressure);
  if (ByPressure) {
    LastCopied = Done.SurvivorBytes;
    LastYoung = greatest(Done.YoungBytes, H.BytesCharged - ChargedAtPressure);
    uint64_t Kept =
        excess(Done.SurvivorBytes, Done.PromotedBytes + Done.RevivedBytes);
    StayingYoung = least(Kept, LastKept);
    LastKept = Kept;
  }
  IdleRoots = excess(Done.RootsRead, Done.YoungRoots);
  if (ByPressure && areFinalizersDue()) {
    // A period cut short says little of survival, and the next owners must
    // stay young to be found dead soon.
    Rule = Promotion::Aged;
    PinLease = Lease = LeaseEnd = HighSurvivals = 0;
  } else if (ByPressure && !BornOld) {
    if (!Disturbed)
      adapt(Done);
    adaptToPins(Done);
  }
  Disturbed = true;
}

} // namespace seedpoint
