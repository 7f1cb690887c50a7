// The rules, each of which reads only counts of bytes and objects:
//
// - Target: The heap, nursery included, aims to stay within the live size plus
//   45% plus 19 MiB. SEEDPOINT_HEADROOM sets the percentage. Objects that only
//   await their finalizers earn no headroom. Free blocks past the highest
//   recent target go back to the system.
// - Pressure: The next allocation would pass the nursery's size, counted since
//   the last pressure collection. Half of what sp_external_add adds counts too.
//   With no schedule and no fixed nursery, a million recorded stores (a quarter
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
// - Marking: The old objects would pass the target before marking could end. Or
//   16 times the live size plus 64 MiB has been allocated since the last
//   marking. Or external memory, or the number of old objects with finalizers,
//   has grown by half.
// - Schedules: unless the nursery is fixed, a period with a scheduled
//   collection in it is followed by a nursery of 2 MiB, and one with an
//   explicit collection keeps its size.
#include "collect/Pacer.h"

#include "os/Helpers.h"
#include "os/MemoryLimits.h"

#include <algorithm>

namespace seedpoint {
namespace {

constexpr uint64_t MiB = uint64_t(1) << 20;
constexpr uint64_t SmallestNursery = 2 * MiB, LargestNursery = 32 * MiB;
/// A larger nursery pushes the program's data out of the last cache. Survival
/// in a smaller one says too little of what lives long.
constexpr uint64_t CachedNursery = 8 * MiB;
/// The cost of a minor collection, in bytes copied, that makes a long pause.
constexpr uint64_t CostlyMinor = 12 * MiB;

/// More recorded stores than this in one period cost more than a collection.
constexpr uint64_t MostStores = 1 << 20;
/// A finalizer often stands for something scarcer than memory. A process may
/// commonly have 1,024 files open.
constexpr uint64_t FewFinalizers = 256;
/// It may have 65,000 mappings, and about half as many threads.
constexpr uint64_t ManyFinalizers = 8192;

/// With the collector's own tables, these keep the process within 1.6 times the
/// live data plus 24 MiB.
constexpr uint64_t UsualHeadroomPercent = 45, FixedHeadroom = 19 * MiB;

/// The slices' worth of work that one pause does, if that should end marking.
constexpr uint64_t ShortMarking = 6;

uint64_t excess(uint64_t Value, uint64_t Bound) {
  return Value - least(Value, Bound);
}

} // namespace

void Pacer::start(const HeapSizes &Chosen) {
  FinalizersAllowed = FewFinalizers;
  resize(Chosen);
}

void Pacer::resize(const HeapSizes &Chosen) {
  Limit = Chosen.Limit;
  FixedNursery = Chosen.Nursery;
  HeadroomPercent = Chosen.Headroom ? Chosen.Headroom : UsualHeadroomPercent;
  SliceWork = Chosen.SliceWork;
  Threads = Chosen.Threads;
  SmallestShared = Chosen.SmallestShared;
  Wanted = FixedNursery ? FixedNursery : SmallestNursery;
  Target = targetFor(Live);
  sizeNursery();
}

uint64_t Pacer::targetFor(uint64_t LiveBytes) const {
  return LiveBytes + LiveBytes / 100 * HeadroomPercent +
         greatest(FixedHeadroom, 2 * FixedNursery);
}

/// What the old objects take, dead or not, with their tables.
uint64_t Pacer::oldBytes() const {
  return H.blockBytes() - H.youngBytes() - H.oldHoleBytes() +
         H.objectTableBytes();
}

/// Slices cost room and barriers, which a short marking does not repay.
bool Pacer::isMarkingShort() const {
  return MarkingWork < ShortMarking * SliceWork / 4 * 3 && Live < 48 * MiB;
}

bool Pacer::leavesNursery() const {
  return !Limit || H.bytesInUse() + Limit / 16 <= Limit;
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
  Cramped &= !leavesNursery();
  if (Cramped)
    Rule = Promotion::All;
  // Threads cannot fill small holes, so many of them call for promotion.
  bool Leased = H.BytesCharged < LeaseEnd &&
                (PinLease || H.smallOldHoleBytes() < headroom() / 16);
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
  ExternalAdded = Stores = 0;
  BeganMarking = H.isMarking();
  Disturbed = BornOld || (BeganMarking && Nursery < Wanted);
  Scheduled = false;
  ++Period;
}

void Pacer::noteLargeObject(uint64_t Bytes) {
  SlackUntilPeriod = Period + 2;
  // It should not be promoted by the very next allocation.
  if (Bytes > Nursery)
    ChargedAtPressure += Bytes;
}

bool Pacer::chargeStores(uint64_t Count) {
  Stores += Count;
  // A schedule changes which stores are recorded, and must not move pressure.
  return Stores > (H.isMarking() ? MostStores / 4 : MostStores) &&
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
    Limit = H.bytesInUse() + availableMemory() / 4 * 3;
  return Limit;
}

bool Pacer::fitsLimit(uint64_t MoreBytes) {
  // Finding the default takes several files, which a short run is spared.
  uint64_t Bytes = H.bytesInUse() + MoreBytes;
  return (!Limit && Bytes <= 2 * SmallestNursery) || Bytes <= limitBytes();
}

size_t Pacer::blocksWanted() const {
  // Large objects leave gaps between runs, whose pages are soon needed again.
  uint64_t Slack = Period < SlackUntilPeriod ? Target / 16 + 4 * MiB : 0;
  uint64_t Room =
      greatest(excess(greatest(Target, RecentTarget) + Slack, H.bytesInUse()),
               budget() + LastCopied);
  if (Limit)
    Room = least(Room, excess(Limit, H.bytesInUse()));
  return Room / BlockBytes + 1;
}

bool Pacer::canCopy() {
  // The copies may pass the limit by this much, until their originals are
  // freed.
  constexpr uint64_t Overdraft = MiB;
  uint64_t Bytes = H.YoungBlocks.size() * BlockBytes;
  return Bytes <= Overdraft || fitsLimit(Bytes - Overdraft);
}

/// How much may grow old while marking is under way.
uint64_t Pacer::markingLead() const {
  uint64_t Usual = (expectedSlices() - 1) * SmallestNursery;
  // Where that would take much of the headroom, the periods are shorter.
  return least(std::clamp(headroom() / 8, Usual / 4, Usual), headroom() / 3);
}

bool Pacer::isOldSpaceDue(uint64_t Pending) const {
  if (isMarkingUrgent())
    return true;
  uint64_t Old = oldBytes();
  // A nursery that promotes all its survivors gains little from more room.
  uint64_t ForYoung = Rule == Promotion::All
                          ? least(2 * SmallestNursery + Nursery, headroom() / 4)
                          : least(Wanted + 2 * LastCopied, headroom() / 8 * 5);
  if (Old + greatest(ForYoung, Pending) + markingLead() > ceiling())
    return true;
  if (External - LeastExternal > (Live + LeastExternal) / 2 + 32 * MiB)
    return true;

  // Old objects die even when none are promoted, and should not stay for ever.
  // The allocation since the last marking pays for the next.
  uint64_t Allocated = H.BytesCharged - ChargedAtMarking;
  uint64_t Cost = greatest(Live, MarkingWork * WordBytes);
  if (Old && Allocated > 16 * Cost + 64 * MiB)
    return true;
  // Only marking finds the owners that died old.
  uint64_t Owners = H.Finalizers.old().size();
  return Owners > OldFinalizers / 2 * 3 + 128 &&
         (Allocated > Cost / 2 || Owners - OldFinalizers > ManyFinalizers);
}

uint64_t Pacer::sliceWork(uint64_t Pending) const {
  if (Descriptors.need() == DescriptorGauge::WholeMarking)
    return uint64_t(1) << 62;
  // The gauge asks for about ten slices before it asks for the rest.
  if (isMarkingUrgent())
    return greatest(MarkingWork / 8, SliceWork);
  // A slice owes nothing for what was allocated before marking began.
  uint64_t Grown = Pending;
  // Its pause has emptied a whole nursery, which is enough if more will follow.
  if (!BeganMarking && expectedSlices() > 4 && Pending < SmallestNursery)
    return 0;
  if (BeganMarking)
    Grown += least(excess(oldBytes(), OldAtPressure),
                   H.BytesCharged - ChargedAtPressure) +
             ExternalAdded / 2;
  // Where there is little room, marking has to go faster than usual.
  double Share = double(Grown) / double(greatest(markingLead(), MiB));
  double Work = __builtin_fmin(Share, 1) * double(MarkingWork);
  uint64_t Slices = !BeganMarking && isMarkingShort() ? ShortMarking : 1;
  return greatest(uint64_t(Work),
                  greatest(Grown / SmallestNursery, Slices) * SliceWork);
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
  // The compaction's bitmaps take what the limit allows beyond itself.
  return H.blockBytes() >= SmallestShared && fitsLimit(Blocks * BlockBytes)
             ? Blocks
             : 0;
}

bool Pacer::isStrandedByPins() const {
  return PinnedBlocks > greatest(1024, H.OldBlocks.size() / 2);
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

void Pacer::afterMarking(uint64_t TracedBytes, uint64_t Revived,
                         uint64_t Work) {
  MarkingWork = Work;
  ChargedAtMarking = H.BytesCharged;
  OldFinalizers = H.Finalizers.old().size();
  LeastExternal = External;
  Descriptors.afterMarking();
  PinnedBlocks = 0;
  BeganMarking = false;

  // Marking keeps both what died and what grew old meanwhile. Either is a fair
  // part of the live objects, but not both.
  uint64_t Old = oldBytes();
  Live = least(TracedBytes - Revived + H.objectTableBytes(),
               excess(Old, GrownWhileMarking));
  GrownWhileMarking = 0;
  // The rest, and room that cannot be used, must not make marking due at once.
  uint64_t Room = targetFor(Live) - Live;
  // What awaits finalizers is freed by the next marking, when as much again
  // will have died, so the two share the room.
  Live = greatest(Live, excess(Old, Room / 3 + least(Revived, Room / 6)));
  Target = Live + Room;
  uint64_t Marked = greatest(TracedBytes, H.ReusesHoles ? Old : 0);
  Fragmented =
      H.blockBytes() - H.youngBytes() > targetFor(Marked) / 3 * 4 + Stranded;
}

void Pacer::afterCompaction(uint64_t LiveBytes, uint64_t Revived, uint64_t Work,
                            bool ByProgram) {
  GrownWhileMarking = 0;
  Stranded = excess(H.blockBytes(), LiveBytes);
  Cramped = !leavesNursery() && H.oldHoleBytes() > Limit / 32 && H.ReusesHoles;
  afterMarking(LiveBytes, Revived, Work);
  Fragmented = false;
  Disturbed = true;
  if (ByProgram) {
    PinLease = Lease = LeaseEnd = HighSurvivals = 0;
    RecentTarget = 0;
    BornOld = false;
  }
}

} // namespace seedpoint
