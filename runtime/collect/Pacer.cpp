// The budget that ends a period, and the heap's limit. PacerNursery.cpp and
// PacerMarking.cpp have the other rules.
//
// - Pressure: The next allocation would pass the nursery's size, counted since
//   the last pressure collection. Half of what sp_external_add adds counts too.
//   With no schedule and no fixed nursery, a million recorded stores (an eighth
//   of that while marking) also collect, at the next poll.
// - Finalizers: Unless the nursery is fixed, 256 new finalizers are pressure
//   too, and end a lease of being born old. Where more than 1,024 objects have
//   one, it takes a quarter of their number, and more where a minor reads very
//   many roots.
// - Descriptors: Unless the nursery is fixed, sp_finalize samples how many are
//   open. Marking starts when half of the spare ones are gone, and ends by
//   three quarters. At most 4,096 more than those in use count as spare. Under
//   a schedule each finalizer counts as one descriptor of 1,024, so that the
//   run replays.
#include "collect/Pacer.h"

#include "os/Helpers.h"
#include "os/MemoryLimits.h"

namespace seedpoint {
namespace {

/// More recorded stores than this in one period cost more than a collection.
constexpr uint64_t MostStores = 1 << 20;
/// A finalizer often stands for something scarcer than memory. A process may
/// commonly have 1,024 files open.
constexpr uint64_t FewFinalizers = 256;

} // namespace

void Pacer::start(const HeapSizes &Chosen) {
  FinalizersAllowed = FewFinalizers;
  resize(Chosen);
}

void Pacer::resize(const HeapSizes &Chosen) {
  H.Limit = Limit = Chosen.Limit;
  FixedNursery = Chosen.Nursery;
  HeadroomPercent = Chosen.Headroom;
  SliceWork = Chosen.SliceWork;
  Threads = Chosen.Threads;
  SmallestShared = Chosen.SmallestShared;
  Wanted = FixedNursery ? FixedNursery : SmallestNursery;
  Target = targetFor(Live);
  sizeNursery();
}

bool Pacer::leavesNursery() const {
  return !Limit || H.bytesAgainstLimit() + Limit / 16 <= Limit;
}

bool Pacer::isNearTarget() const {
  return H.bytesInUse() + 2 * SmallestNursery > ceiling();
}

uint64_t Pacer::budget() const {
  if (areFinalizersDue())
    return 0;
  uint64_t Spent = H.BytesCharged - ChargedAtPressure + ExternalAdded / 2;
  // Each other thread holds up to a block that it has yet to use.
  uint64_t Held = excess(H.BufferCount, 1) * BlockBytes;
  return excess(Nursery + (Limit ? least(Held, Limit / 4) : Held), Spent);
}

void Pacer::startPeriod() {
  // Left alone, the nursery might have shrunk by now. Only the smallest is sure
  // not to postpone pressure.
  if (Scheduled && !FixedNursery)
    Wanted = SmallestNursery;
  // Finalizers that are born old add up, until they end the lease.
  if (!BornOld || areFinalizersDue())
    NewFinalizers = 0;
  Descriptors.afterPressure();
  // Where many stay alive they are not scarce, and where a minor reads many
  // roots, more of them must share its cost.
  FinalizersAllowed = FewFinalizers;
  if (!Scheduled)
    FinalizersAllowed =
        greatest(FewFinalizers, H.Finalizers.size() / 4 + IdleRoots / 256);
  if (uint64_t Owners = ownersPerMarking(); Owners < OldFinalizers / 2)
    FinalizersAllowed =
        least(FinalizersAllowed, greatest(FewFinalizers, Owners / 2));
  Cramped &= !leavesNursery();
  if (Cramped)
    Rule = Promotion::All;
  // Threads cannot fill small holes, so many of them call for promotion.
  // Marking ends with the heap at its fullest, so then fewer do.
  uint64_t FewHoles =
      H.isMarking() && isNearTarget() ? SlicePeriod / 4 : headroom() / 16;
  bool Leased = H.BytesCharged < LeaseEnd &&
                (PinLease || H.smallOldHoleBytes() < FewHoles);
  BornOld = (Leased || Cramped) && H.ReusesHoles && H.YoungBlocks.empty();
  sizeNursery();
  // Pages cost more to fetch again than to fill many times, so those of a heap
  // that swells and shrinks are kept for a while.
  if (Target >= RecentTarget && H.BytesCharged == ChargedAtMarking) {
    RecentTarget = Target;
    RecentUntil = H.BytesCharged + 10 * Target;
  } else if (H.BytesCharged > RecentUntil) {
    RecentTarget = 0;
  }
  ChargedAtPressure = H.BytesCharged;
  OldAtPressure = oldBytes();
  TablesAtPressure = H.objectTableBytes();
  ExternalAdded = Stores = 0;
  BeganMarking = H.isMarking();
  Disturbed = BornOld || (BeganMarking && Nursery < Wanted);
  Scheduled = false;
  expectSurvivors();
  ++Period;
}

void Pacer::noteLargeObject(uint64_t Bytes) {
  SlackUntilPeriod = Period + 2;
  LargestObject = greatest(LargestObject, Bytes);
  // It should not be promoted by the very next allocation.
  if (Bytes > Nursery)
    ChargedAtPressure += Bytes;
}

bool Pacer::chargeStores(uint64_t Count) {
  Stores += Count;
  // A schedule changes which stores are recorded, and must not move pressure.
  return Stores > (H.isMarking() ? MostStores / 8 : MostStores) &&
         H.ReusesHoles && !FixedNursery;
}

bool Pacer::noteFinalizer() {
  ++NewFinalizers;
  if (!FixedNursery)
    Descriptors.noteOwner(H);
  return areFinalizersDue();
}

void Pacer::addExternal(int64_t Bytes) {
  // No process has more, and sums of such sizes cannot overflow.
  constexpr uint64_t Most = uint64_t(1) << 56;
  if (Bytes < 0) {
    External = excess(External, -uint64_t(Bytes));
    LeastExternal = least(LeastExternal, External);
  } else {
    External = least(External + Bytes, Most);
    ExternalAdded = least(ExternalAdded + Bytes, Most);
  }
}

/// The rest of the memory is for the collector's bitmaps and for the program.
uint64_t Pacer::limitBytes() {
  if (!Limit)
    H.Limit = Limit = H.bytesInUse() + availableMemory() / 4 * 3;
  return Limit;
}

bool Pacer::fitsLimit(uint64_t MoreBytes) {
  // Finding the default takes several files, which a short run is spared.
  uint64_t Bytes = H.bytesAgainstLimit() + MoreBytes;
  return (!Limit && Bytes <= 2 * SmallestNursery) || Bytes <= limitBytes();
}

size_t Pacer::blocksWanted() const {
  // Large objects leave gaps between runs, whose pages are soon needed again.
  uint64_t Slack = Period < SlackUntilPeriod ? Target / 16 + 4 * MiB : 0;
  // Pages go back a chunk at a time, which may leave that much too few.
  Slack = greatest(Slack, Overshoot + ChunkBytes);
  uint64_t Room =
      greatest(excess(greatest(Target, RecentTarget) + Slack, H.bytesInUse()),
               budget() + greatest(LastCopied, SurvivorBlocks * BlockBytes));
  if (Limit)
    Room = least(Room, excess(Limit, H.bytesAgainstLimit()));
  return Room / BlockBytes + 1;
}

bool Pacer::canCopy() {
  // The copies may pass the limit by this much, until their originals are
  // freed.
  constexpr uint64_t Overdraft = MiB;
  uint64_t Bytes = H.YoungBlocks.size() * BlockBytes;
  return Bytes <= Overdraft || fitsLimit(Bytes - Overdraft);
}

size_t Pacer::helpers() const {
  // A helper could not report the crash that a schedule is looking for.
  if (H.blockBytes() < SmallestShared || !H.ReusesHoles ||
      H.Supply.Protect != Protection::Off)
    return 0;
  return (Threads ? Threads : countProcessors()) - 1;
}

size_t Pacer::spareBlocks() {
  size_t Blocks = least(H.blockBytes() / BlockBytes / 32, 2 * ChunkBlocks);
  // A heap that is compacted for its size has little to spare.
  if (isFragmented())
    Blocks = least(Blocks, ChunkBlocks / 2);
  // The compaction's bitmaps take what the limit allows beyond itself.
  return H.blockBytes() >= SmallestShared && fitsLimit(Blocks * BlockBytes)
             ? Blocks
             : 0;
}

bool Pacer::isStrandedByPins() const {
  return PinnedBlocks > greatest(1024, H.OldBlocks.size() / 2);
}

} // namespace seedpoint
