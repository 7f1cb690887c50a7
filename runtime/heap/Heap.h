// One heap: its blocks, the holes in them, and its tables of objects. It knows
// nothing of threads or roots, so a test can have one of its own.
//
// No order here depends on an address, so protection changes no choice that the
// collector makes.
#ifndef SEEDPOINT_HEAP_HEAP_H
#define SEEDPOINT_HEAP_HEAP_H

#include "base/Lock.h"
#include "heap/AmbiguousUse.h"
#include "heap/BlockSupply.h"
#include "heap/FinalizerQueue.h"
#include "heap/HoleLists.h"
#include "heap/MarkStack.h"
#include "heap/RememberedSet.h"
#include "heap/Types.h"

namespace seedpoint {

/// Callers hold Mutex, except for the queries of Space. It has no destructor,
/// so that the process's heap outlives every exit handler.
class Heap : public Space {
public:
  constexpr Heap() = default;
  Heap(const Heap &) = delete;
  Heap &operator=(const Heap &) = delete;

  /// Guards the blocks and every table of objects or roots. Nobody waits for a
  /// thread while holding it. The collector takes it once the world has
  /// stopped.
  pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;

  Tagging Tags;
  bool TagsDeclared = false;
  TypeArena Types;
  AmbiguousUse Ambiguous;
  Journal Events;
  BlockSupply Supply{*this, Events};
  RememberedSet Remembered{*this};
  /// The data is a count, a hash and a function.
  ObjectTable Pins{*this}, Hashes{*this}, Finalizers{*this};
  /// The objects that never move. The data is unused.
  ObjectTable Anchors{*this};
  FinalizerQueue ReadyFinalizers;

  /// Whether a slot of an object may point into an object, or just past one.
  /// Until the program says so, each is a start, and tracing needs no search.
  bool hasInteriorSlots() const {
    return __atomic_load_n(&InteriorSlots, __ATOMIC_RELAXED);
  }
  /// It needs no lock, and is async-signal-safe.
  void allowInteriorSlots() {
    if (!hasInteriorSlots())
      __atomic_store_n(&InteriorSlots, true, __ATOMIC_RELAXED);
  }
  /// For tests, which know that their heap holds no such slot.
  void forgetInteriorSlots() { InteriorSlots = false; }
  /// The object that a slot of an object keeps alive, given where it points. An
  /// address outside the heap comes back as it is, and a stale one as null.
  Ref referent(uintptr_t Target) {
    return hasInteriorSlots() && contains(Target) ? findObject(Target)
                                                  : Ref(Target);
  }

  /// Call once young objects have grown old.
  void promoteTables();

  //--- Blocks ---------------------------------------------------------------

  /// The first block of each run in use, in the order taken.
  Vector<Block *> YoungBlocks, OldBlocks;

  /// Takes a run and lists it. State is Young or Old, and perhaps Aged or
  /// Large. Null if the system has no more memory.
  Block *takeBlocks(size_t Count, uint8_t State);
  /// Frees a run, which the caller takes off its list.
  void releaseBlocks(Block &First);
  /// Changes a run's state, and leaves the lists to the caller.
  void makeOld(Block &First);

  /// Calls Visit(Ref) for every object, dead or not. No region may be open.
  template <class Function> void forEachObject(Function &&Visit) const {
    for (const Block *B : OldBlocks)
      forEachObjectIn(*B, Visit);
    for (const Block *B : YoungBlocks)
      forEachObjectIn(*B, Visit);
  }

  //--- Regions and holes (Holes.cpp) ----------------------------------------

  /// A schedule turns it off, so that a stale pointer never finds a new object.
  bool ReusesHoles = true;

  /// Opens a hole of at least Bytes, sweeping a few blocks if it must.
  bool openHole(BlockState Generation, size_t Bytes, Region &Opened) {
    if (!holesOf(Generation).take(Bytes, Opened) &&
        (Generation != Old || !sweepFor(Bytes, Opened)))
      return false;
    Block &B = blockOf(Opened.Top);
    B.Idle = false;
    if (Opened.End % BlockBytes == BlockCapacity)
      B.Used = BlockCapacity;
    Supply.reuseCells(Opened);
    return true;
  }
  /// Opens all of a block that was just taken.
  Region openBlock(Block &B) const;
  /// Makes the rest of a region a hole, so that its block can be read.
  void close(Region &Open);

  /// Turns the unmarked cells of a block into fillers, and clears its marks.
  /// With Reuse, they are listed as holes.
  void sweep(Block &B, bool Reuse);
  /// Sweeps up to Count blocks. True if none is left unswept.
  bool sweepSome(size_t Count);
  /// A compaction has no use for holes, so it marks without sweeping first.
  /// Between these two, unswept blocks have clear marks, and their dead objects
  /// stay hidden.
  void setSweepAside();
  void dropSweep();
  /// Call before a generation's blocks are swept again, or emptied.
  void forgetHoles(BlockState Generation) { holesOf(Generation).clear(); }

  /// Gives back the pages past a run's last cell, which cease to count as in
  /// use. If Exactly, so does the rest of that cell's page.
  void trimTail(Block &First, bool Exactly);
  /// Trims every old run, if together they leave much unused, or if the heap is
  /// over its limit.
  void trimTails();
  /// Counts all of a run again, before its end is filled.
  void reclaimTail(Block &First);

  //--- Marking --------------------------------------------------------------

  /// Whether the program is running between slices of marking. See Marker.h.
  bool isMarking() const { return Marking; }
  /// Turns the barrier on or off for stores of old objects.
  void setMarking(bool On);
  /// Has the barrier record stores of old objects even while no marking needs
  /// them, so that the verifier can tell a store that had no barrier.
  void watchOldForEver();
  MarkStack Grey{*this};
  /// Frees the old runs that have no mark, and leaves the rest to be swept.
  /// Returns the bytes that are marked.
  uint64_t reclaimUnmarked();

  //--- Sizes, in bytes ------------------------------------------------------

  /// All that was ever allocated, counting as used all that buffers may yet
  /// allocate. Once they have given that back it is exact, wherever blocks
  /// happened to end.
  uint64_t BytesCharged = 0;
  /// The part of that which stands for room that big objects may waste.
  uint64_t BytesSurcharged = 0;
  /// What handles and registered roots take.
  size_t RootTableBytes = 0;
  /// What a collection may need for the weak references and ephemerons.
  size_t WeakTableBytes = 0;
  /// The threads that have a buffer in this heap.
  size_t BufferCount = 0;

  size_t blockBytes() const { return BlocksInUse * BlockBytes - BytesTrimmed; }
  size_t youngBytes() const;
  size_t objectTableBytes() const;
  size_t bytesInUse() const {
    return blockBytes() + objectTableBytes() + RootTableBytes + WeakTableBytes;
  }
  /// The bitmaps of a block of small objects, and a compaction's plan for it,
  /// take up to a tenth of its size, trimmed or not. This is the part that the
  /// 7% beyond the limit does not cover. A schedule cuts blocks short at pins,
  /// and must not exhaust the heap by that.
  size_t bitmapSurcharge() const {
    return ReusesHoles ? SmallBlocks * (BlockBytes / 32) + BytesTrimmed / 14
                       : 0;
  }
  size_t bytesAgainstLimit() const { return bytesInUse() + bitmapSurcharge(); }
  /// Zero if it is not known yet. The pacer sets and enforces it.
  uint64_t Limit = 0;
  /// Free room in old blocks, swept or not.
  size_t oldHoleBytes() const { return OldHoles.bytes() + UnsweptFreeBytes; }
  /// The part of that which is too small for threads to fill. For unswept
  /// blocks it is estimated from the swept ones.
  size_t smallOldHoleBytes() const;
  size_t committedBytes() const {
    return blockBytes() + Supply.idleBlocks() * BlockBytes;
  }

  /// Asserts what holds between collections, when no region is open. It reads
  /// every block's entry and every hole.
  void checkInvariants() const;

private:
  HoleLists &holesOf(BlockState Generation) {
    return Generation == Old ? OldHoles : YoungHoles;
  }
  bool sweepFor(size_t Bytes, Region &Opened);
  bool passesLimit(size_t MoreBytes) const {
    return Limit && bytesAgainstLimit() + MoreBytes > Limit;
  }
  size_t freeBytesIn(const Block &B) const;
  void checkRun(const Block &First, BlockState Generation) const;

  size_t BlocksInUse = 0, SmallBlocks = 0, BytesTrimmed = 0;
  HoleLists YoungHoles, OldHoles;
  /// The blocks from NextToSweep on are unswept.
  Vector<Block *> ToSweep;
  size_t NextToSweep = 0, UnsweptFreeBytes = 0;
  /// What sweeps have listed since marking ended, and the small part of it.
  size_t SweptBytes = 0, SweptSmallBytes = 0;
  /// Each chunk that gives up huge pages may split a mapping, and the system
  /// allows some 65,000 of those.
  size_t SplitsLeft = 8192;
  bool Marking = false, InteriorSlots = false, AlwaysWatchesOld = false;
  bool watchesOld() const { return Marking || AlwaysWatchesOld; }
};

/// The heap behind the public interface.
inline constinit Heap TheHeap;

} // namespace seedpoint

#endif
