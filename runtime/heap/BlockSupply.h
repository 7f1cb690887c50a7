// Where blocks come from, and what becomes of memory that has been emptied.
// This is all of the heap that SEEDPOINT_PROTECT changes.
#ifndef SEEDPOINT_HEAP_BLOCKSUPPLY_H
#define SEEDPOINT_HEAP_BLOCKSUPPLY_H

#include "heap/FreeBlocks.h"
#include "heap/FreshBlocks.h"
#include "heap/Journal.h"
#include "settings/Settings.h"

namespace seedpoint {

class BlockSupply {
public:
  constexpr BlockSupply(Space &Memory, Journal &Events)
      : Memory(Memory), Events(Events), Reused(Memory), Fresh(Memory) {}

  /// It may be turned on in mid-life, but not off.
  Protection Protect = Protection::Off;
  /// Keeps the last few freed blocks out of use, and the holes around young
  /// pins. Without that, a stale pointer would soon find a new object.
  bool DelayReuse = false;

  /// Null if the system has no more memory. The blocks of a long-lived run are
  /// zero, unless they say that they are recycled.
  Block *take(size_t Count, bool LongLived);
  /// Whether that many single blocks can be taken without asking the system.
  bool prepare(size_t Count);
  /// Fetches the pages of some more free blocks, if under Count have theirs.
  void stock(size_t Count) {
    if (Reused.resident() < Count && Protect != Protection::Fault)
      Reused.fetchChunk();
  }
  /// Frees a run and its bitmaps.
  void release(Block &First);

  /// Poisons or closes dead cells among live ones. It leaves the first word
  /// for the caller to make a filler.
  void retireCells(uintptr_t Begin, uintptr_t End) {
    if (Protect != Protection::Off)
      retireObjects(Begin, End);
  }
  /// Call before retired cells are filled again.
  void reuseCells(const Region &Hole) const {
    if (Protect == Protection::Fault)
      Fresh.reopenPages(Hole.Top, Hole.End);
  }
  /// Gives back the whole pages in a block's fillers.
  void discardFillers(const Block &B) const;

  /// Call before a collection that empties so many young blocks.
  void expectYoungToDie(size_t Blocks);
  /// Closes what has been released or retired, if that is still to do.
  void finishReleases() { Fresh.finishCollection(); }

  /// Blocks that have pages but are not in use.
  size_t idleBlocks() const;
  /// Gives back the pages of all free blocks but Keep.
  void trim(size_t Keep);

  void checkInvariants() const { Reused.checkInvariants(); }

private:
  /// Freed blocks wait here, oldest first out.
  template <size_t Depth> class Quarantine {
  public:
    void add(const Block &B, FreeBlocks &Afterwards) {
      const Block *&Place = Waiting[Next++ % Depth];
      if (Place)
        Afterwards.release(*Place, 1);
      Place = &B;
    }
    size_t size() const { return least(Next, Depth); }

  private:
    const Block *Waiting[Depth] = {};
    size_t Next = 0;
  };

  void retireObjects(uintptr_t Begin, uintptr_t End);
  void retire(uintptr_t Begin, uintptr_t End);

  Space &Memory;
  Journal &Events;
  FreeBlocks Reused;
  FreshBlocks Fresh;
  /// If poisoned blocks were reused at once, a stale pointer would find a new,
  /// valid object in place of the poison.
  Quarantine<256> Poisoned;
  Quarantine<32> Delayed;
};

} // namespace seedpoint

#endif
