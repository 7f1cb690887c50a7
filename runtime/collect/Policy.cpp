#include "collect/Policy.h"

#include "heap/AllocationBuffer.h"

namespace seedpoint {
namespace {

constexpr uint64_t MiB = uint64_t(1) << 20;
constexpr uint64_t SmallestNursery = 2 * MiB, LargestNursery = 32 * MiB;
/// A larger nursery pushes the program's data out of the last cache. Survival
/// in a smaller one says too little of what lives long.
constexpr uint64_t CachedNursery = 8 * MiB;

/// With the collector's own tables, this keeps the process within 2.5 times the
/// live data plus 48 MiB.
uint64_t targetFor(uint64_t Live) { return Live / 5 * 11 + 40 * MiB; }

uint64_t oldBytes() {
  size_t Blocks = BlocksInUse;
  for (const Block *B : YoungBlocks)
    Blocks -= B->Count;
  return Blocks * BlockBytes - BytesSpared;
}

} // namespace

void Pacer::start(uint64_t HeapLimit, uint64_t NurseryBytes) {
  Limit = HeapLimit;
  FixedNursery = NurseryBytes != 0;
  resize(FixedNursery ? NurseryBytes : SmallestNursery);
  Target = greatest(targetFor(0), Nursery + 8 * MiB);
}

void Pacer::resize(uint64_t Bytes) {
  Nursery = Limit ? least(Bytes, Limit / (FixedNursery ? 2 : 4)) : Bytes;
}

uint64_t Pacer::budget() const {
  uint64_t Spent = BytesCharged - ChargedAtPressure;
  return Nursery - least(Spent, Nursery);
}

void Pacer::restartBudget() {
  // Left alone, the nursery might have shrunk by now. Only the smallest is sure
  // not to postpone pressure.
  if (Scheduled && !FixedNursery)
    resize(SmallestNursery);
  ChargedAtPressure = BytesCharged;
  Disturbed = Scheduled = false;
  ++Period;
}

/// The rest of the memory is for the collector's tables and for the program.
uint64_t Pacer::limitBytes() {
  if (!Limit)
    Limit = bytesInUse() + availableMemory() / 4 * 3;
  return Limit;
}

bool Pacer::fitsLimit(size_t MoreBlocks) {
  // Finding the default takes several files, which a short run is spared.
  uint64_t Bytes = bytesInUse() + MoreBlocks * BlockBytes;
  return (!Limit && Bytes <= 2 * SmallestNursery) || Bytes <= limitBytes();
}

Pacer::Choice Pacer::choose(size_t Blocks) {
  uint64_t Old = oldBytes(), Wanted = greatest(Nursery, Blocks * BlockBytes);
  uint64_t After = InPlace ? bytesInUse() : Old + 2 * LastCopied;
  if (After + Wanted > Target || (Limit && After + Wanted > Limit) ||
      (!InPlace && !fitsLimit(YoungBlocks.size())))
    return Choice::Full;
  // Old objects die even when none are promoted, and should not stay for ever.
  if (Old > 16 * MiB && BytesCharged - ChargedAtFull > 64 * Old)
    return Choice::Full;
  return InPlace ? Choice::InPlace : Choice::Minor;
}

bool Pacer::needsFull() const {
  return PinnedBlocks > greatest(1024, BlocksInUse / 2);
}

/// Grows the nursery while collecting costs much, and shrinks it, to stay in
/// the cache, while it costs nothing.
void Pacer::adapt(const Outcome &Done) {
  // In bytes copied, or their equal in time.
  uint64_t Cost = Done.LiveBytes + 32 * Done.YoungRoots + 4 * Done.RootsRead;
  bool High =
      Done.NewLiveBytes > Done.NewBytes / 3 * 2 && Done.NewBytes > Nursery / 8;
  HighSurvivals = High ? HighSurvivals + 1 : 0;
  LowSurvivals = Cost < Nursery / (Nursery > CachedNursery ? 128 : 1024)
                     ? LowSurvivals + 1
                     : 0;
  Rule = High ? Promotion::All : Promotion::Aged;

  // A disturbed period says too little to choose a size by.
  if (HighSurvivals >= 2 &&
      Nursery >= (Disturbed ? SmallestNursery : CachedNursery)) {
    InPlace = true;
  } else if (FixedNursery || Disturbed) {
    return;
  } else if (Cost > Nursery / (Nursery < CachedNursery ? 128 : 16)) {
    resize(least(Nursery * (Cost > Nursery / 16 ? 4 : 2), LargestNursery));
  } else if (LowSurvivals >= 4) {
    resize(greatest(Nursery / 2, SmallestNursery));
    LowSurvivals = 0;
  }
}

void Pacer::afterMinor(const Outcome &Done, bool ByPressure) {
  PinnedBlocks += Done.PinnedBlocks;
  if (ByPressure) {
    LastCopied = Done.LiveBytes;
    adapt(Done);
  }
  Disturbed = true;
}

void Pacer::afterFull(const Outcome &Done, bool ByProgram) {
  // Promotion in place goes on for as long as it proves right.
  if (ByProgram || Done.NewLiveBytes < Done.NewBytes / 3) {
    InPlace = false;
    HighSurvivals = 0;
  }
  Target = greatest(targetFor(Done.LiveBytes),
                    bytesInUse() / 4 * 5 + Nursery + 4 * MiB);
  ChargedAtFull = BytesCharged;
  LastCopied = PinnedBlocks = 0;
  Disturbed = true;
}

void Pacer::afterCollection(bool UnderSchedule) {
  BornOld = InPlace && YoungBlocks.empty() && !UnderSchedule;
}

size_t Pacer::blocksWanted() const {
  uint64_t Peak = Limit ? least(Target, Limit) : Target;
  return greatest(Peak - least(Peak, bytesInUse()), Nursery) / BlockBytes + 1;
}

} // namespace seedpoint
