// The part of the pacer that says when the old objects are collected, how much
// one slice marks, and how far the heap may then grow:
//
// - Target: The heap, nursery included, aims to stay within the live size plus
//   45% plus 19 MiB. SEEDPOINT_HEADROOM sets the percentage. Objects that only
//   await their finalizers earn no headroom, nor do tables. Free blocks past
//   the highest recent target go back to the system.
// - Marking: The old objects would pass the target before marking could end. Or
//   16 times the live size plus 64 MiB has been allocated since the last
//   marking. Or external memory, or the number of old objects with finalizers,
//   has grown by half.
// - Compaction: The old blocks are a third over the target when marking ends.
//   Or they have grown about to it, past holes that take a quarter of the
//   headroom.
// - Slices: Each marks in proportion to what has grown old since the last, and
//   to the allocation that is waiting, unless that is half as large again as
//   any before.
#include "collect/Pacer.h"

#include <algorithm>

namespace seedpoint {
namespace {

/// A process may have 65,000 mappings, and about half as many threads.
constexpr uint64_t ManyFinalizers = 8192;

/// With the collector's own tables, these keep the process within 1.6 times the
/// live data plus 24 MiB.
constexpr uint64_t UsualHeadroomPercent = 45, FixedHeadroom = 19 * MiB;

/// The most slices' worth of work that one pause does, if that should end
/// marking.
constexpr uint64_t ShortMarking = 11;

} // namespace

uint64_t Pacer::targetFor(uint64_t LiveBytes) const {
  uint64_t Percent = HeadroomPercent ? HeadroomPercent : UsualHeadroomPercent;
  return LiveBytes + LiveBytes / 100 * Percent +
         greatest(FixedHeadroom, 2 * FixedNursery);
}

/// What the old objects take, dead or not, with their tables.
uint64_t Pacer::oldBytes() const {
  return H.blockBytes() - H.youngBytes() - H.oldHoleBytes() +
         H.objectTableBytes();
}

/// The holes that have been passed over for new blocks since the last marking.
/// They do not fit what the program now allocates, so they are no room.
uint64_t Pacer::unfitHoleBytes() const {
  if (!H.ReusesHoles ||
      H.blockBytes() - H.youngBytes() <= OldBlocksAtMarking + ChunkBytes / 2)
    return 0;
  return excess(H.oldHoleBytes(), StrandedHoles);
}

/// Slices cost room and barriers, which a short marking does not repay.
bool Pacer::isMarkingShort() const {
  return MarkingWork < ShortMarking * SliceWork / 4 * 3 && Live < 48 * MiB;
}

/// How much may grow old while marking is under way.
uint64_t Pacer::markingLead() const {
  uint64_t Usual = (expectedSlices() - 1) * SlicePeriod;
  // Where that would take much of the headroom, the periods are shorter.
  return least(std::clamp(headroom() / 8, Usual / 4, Usual), headroom() / 3);
}

/// A frame that a finalizer destroys may have held the next owner of a chain,
/// so each marking frees only one link of each. Fewer must be made meanwhile
/// than it freed, or the dead would pile up and pass for live.
uint64_t Pacer::ownersPerMarking() const {
  constexpr uint64_t LongestChain = 256;
  uint64_t Usual = OldFinalizers / 2;
  uint64_t Freed = greatest(RootsFinalized, RootsFinalizedBefore);
  return Freed > OldFinalizers / LongestChain ? least(Usual, Freed / 2) : Usual;
}

bool Pacer::isOldSpaceDue(uint64_t Pending) const {
  if (isMarkingUrgent())
    return true;
  uint64_t Old = oldBytes();
  // A nursery that promotes all its survivors gains little from more room.
  uint64_t ForYoung = Rule == Promotion::All
                          ? least(2 * SmallestNursery + Nursery, headroom() / 4)
                          : least(Wanted + 2 * LastCopied, headroom() / 8 * 5);
  // Any heap has a few such holes, and compaction sees to very many.
  uint64_t Unfit = excess(unfitHoleBytes(), H.smallOldHoleBytes());
  Unfit = Unfit > headroom() / 6 ? least(Unfit, headroom() / 4) : 0;
  if (Old + Unfit + greatest(ForYoung, Pending) + markingLead() > ceiling())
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
  return Owners > OldFinalizers + ownersPerMarking() + 128 &&
         (Allocated > Cost / 2 || Owners - OldFinalizers > ManyFinalizers);
}

bool Pacer::isFragmented() const {
  // Little would be freed where most blocks may have a pin.
  if (Fragmented || H.Pins.size() > H.OldBlocks.size() / 2)
    return Fragmented;
  // The pause grows with the heap, and so does the room that 1.6 times the live
  // data leaves past the target. A large heap uses that first.
  uint64_t Held = oldBytes() + H.oldHoleBytes() + 6 * SmallestNursery;
  return unfitHoleBytes() > headroom() / 4 && Held > Target + Live / 16;
}

uint64_t Pacer::sliceWork(uint64_t Pending) const {
  if (Descriptors.need() == DescriptorGauge::WholeMarking)
    return uint64_t(1) << 62;
  // The gauge asks for about ten slices before it asks for the rest.
  if (isMarkingUrgent())
    return greatest(MarkingWork / 8, SliceWork);
  // A slice owes nothing for what was allocated before marking began.
  uint64_t Grown = Pending;
  // An object far larger than any before is mostly a table that has grown. It
  // adds to the live size, so it need not wait for room to be freed.
  if (Pending >= LargestObject / 2 * 3 &&
      (!Limit || H.bytesAgainstLimit() + 2 * Pending <= Limit))
    Grown = least(Pending, SlicePeriod / 4);
  // Its pause has emptied a whole nursery, which is enough if more will follow.
  if (!BeganMarking && expectedSlices() > 8 && Pending < SmallestNursery)
    return 0;
  if (BeganMarking)
    Grown += least(excess(oldBytes(), OldAtPressure),
                   H.BytesCharged - ChargedAtPressure +
                       excess(H.objectTableBytes(), TablesAtPressure)) +
             ExternalAdded / 2;
  // Where there is little room, marking has to go faster than usual.
  double Share = double(Grown) / double(greatest(markingLead(), MiB));
  double Work = __builtin_fmin(Share, 1) * double(MarkingWork);
  uint64_t Slices = 1;
  // A heap that has grown since may take far longer than was expected.
  if (!BeganMarking && isMarkingShort())
    Slices = std::clamp(MarkingWork / 3 * 4 / SliceWork + 1, ShortMarking / 3,
                        ShortMarking);
  return greatest(uint64_t(Work),
                  greatest(Grown / SlicePeriod, Slices) * SliceWork);
}

void Pacer::afterMarking(uint64_t TracedBytes, uint64_t Revived,
                         uint64_t Work) {
  MarkingWork = Work;
  ChargedAtMarking = H.BytesCharged;
  OldFinalizers = H.Finalizers.old().size();
  RootsFinalizedBefore = RootsFinalized;
  RootsFinalized = 0;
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
  // Tables are counted at the most that they may take, which is their headroom.
  uint64_t Objects = least(Live, TracedBytes - Revived);
  // The rest, and room that cannot be used, must not make marking due at once.
  uint64_t Room = targetFor(Objects) - Objects;
  // What awaits finalizers is freed by the next marking, when as much again
  // will have died, so the two share the room.
  Live = greatest(Live, excess(Old, Room / 3 + least(Revived, Room / 6)));
  Target = Live + Room;
  uint64_t Marked = greatest(TracedBytes, H.ReusesHoles ? Old : 0);
  OldBlocksAtMarking = H.blockBytes() - H.youngBytes();
  Fragmented = OldBlocksAtMarking > targetFor(Marked) / 3 * 4 + Stranded;
}

void Pacer::afterCompaction(uint64_t LiveBytes, uint64_t Revived, uint64_t Work,
                            bool ByProgram) {
  GrownWhileMarking = 0;
  Stranded = excess(H.blockBytes(), LiveBytes);
  StrandedHoles = H.oldHoleBytes();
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
