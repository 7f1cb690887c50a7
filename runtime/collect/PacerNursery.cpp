// The part of the pacer that sizes the nursery, and chooses when objects grow
// old:
//
// - Nursery size: From 2 to 32 MiB, within what the target and the limit leave,
//   plus a block for each other thread. It grows while minors copy much, and
//   shrinks while they copy almost nothing or take long. While marking is under
//   way it is 0.25 to 1 MiB. SEEDPOINT_NURSERY fixes it, up to half the limit.
// - Short pauses: Where marking takes many slices and survivors live long, the
//   nursery is cut until a minor takes about as long as a slice.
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
/// The cost of one that takes about as long as a slice of marking.
constexpr uint64_t BriefMinor = 6 * MiB;
/// A smaller heap takes too few pages to be worth a forecast.
constexpr uint64_t SmallestForecast = 12 * MiB;

} // namespace

/// Objects that live long are copied whatever the nursery's size, so a smaller
/// one only spreads that work over more pauses.
uint64_t Pacer::affordableNursery() const {
  if (isMarkingShort() || !SurvivorsLast)
    return LargestNursery;
  // Survivors that stay young are copied twice.
  double Cost = SurvivalCost * (Rule == Promotion::Aged || LastKept ? 2 : 1);
  return Cost * LargestNursery <= BriefMinor
             ? LargestNursery
             : greatest(uint64_t(BriefMinor / Cost), SlicePeriod);
}

void Pacer::expectSurvivors() {
  SurvivorBlocks = 0;
  if (BornOld || oldBytes() < SmallestForecast)
    return;
  auto New = uint64_t(Survival * double(Nursery));
  uint64_t StayYoung = Rule == Promotion::Aged ? New : 0;
  uint64_t GrowOld = New - StayYoung + LastKept;
  // The holes may be of no use, and a large heap can afford not to rely on
  // them. Pages come a chunk at a time.
  uint64_t Spare = alignDown(H.blockBytes() / 64, ChunkBytes);
  uint64_t Bytes = StayYoung + greatest(excess(GrowOld, H.oldHoleBytes() / 2),
                                        least(GrowOld, Spare));
  if (Limit)
    Bytes = least(Bytes,
                  excess(Limit, H.bytesAgainstLimit() + Nursery + ChunkBytes));
  SurvivorBlocks = Bytes / BlockBytes;
}

void Pacer::sizeNursery() {
  if (FixedNursery) {
    Nursery = Limit ? least(FixedNursery, Limit / 2) : FixedNursery;
    return;
  }
  Nursery = BornOld ? SmallestNursery : least(Wanted, affordableNursery());
  // The nursery that follows a lease for pins may be stranded too.
  if (PinLease && !BornOld)
    Nursery = SmallestNursery / 4;
  // Slices come one to a period, so short periods end marking sooner.
  if (H.isMarking())
    Nursery =
        std::clamp(alignDown(markingLead() / expectedSlices(), BlockBytes),
                   SlicePeriod / 4, SlicePeriod);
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
    Nursery =
        least(least(Nursery, Limit / 4),
              greatest(excess(Limit, H.bytesAgainstLimit()) / 2, Limit / 32));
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
  bool SawAged = Rule == Promotion::Aged && Done.AgedBytes > Nursery / 16;
  if (SawAged)
    SurvivorsLast = Done.PromotedBytes > Done.AgedBytes / 8 * 7;
  if (SawAged && SurvivorsLast)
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
  // Only this part of the cost grows with the nursery.
  uint64_t Copying = Done.SurvivorBytes + 32 * Done.YoungRoots;
  if (uint64_t New = excess(Done.YoungBytes, Done.AgedBytes);
      New > Nursery / 2) {
    Survival = double(least(excess(Done.SurvivorBytes, Done.AgedBytes), New)) /
               double(New);
    SurvivalCost = Survival * double(Copying + 16 * Done.ObjectsMoved) /
                   double(Done.SurvivorBytes + 1);
  }
  if (FixedNursery)
    return;
  if (Wanted >= CachedNursery && (Lease || Copying > CostlyMinor)) {
    Wanted = greatest(Wanted / 2, CachedNursery);
  } else if (Cost > Nursery / (Wanted < CachedNursery ? 128 : 16)) {
    if (Wanted < CachedNursery)
      Wanted = least(Wanted * (Cost > Nursery / 16 ? 4 : 2), CachedNursery);
    else if (Copying < CostlyMinor / 2 && Wanted < affordableNursery())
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
    uint64_t Over = excess(H.bytesInUse() + Done.YoungBytes, Target);
    Overshoot = greatest(least(Over, CachedNursery), Overshoot / 32 * 31);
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
