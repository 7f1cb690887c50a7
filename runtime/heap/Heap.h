// Which blocks are in use, and what becomes of memory that has been emptied.
// Callers hold HeapLock.
#ifndef SEEDPOINT_HEAP_HEAP_H
#define SEEDPOINT_HEAP_HEAP_H

#include "base/Lock.h"
#include "base/Vector.h"
#include "heap/Block.h"
#include "settings/Settings.h"

namespace seedpoint {

/// Guards the blocks and every table of objects or roots. Nobody waits for a
/// thread while holding it. The collector takes it once the world has stopped.
inline pthread_mutex_t HeapLock = PTHREAD_MUTEX_INITIALIZER;

/// The first block of each run in use, in the order taken. No order in the
/// collector depends on an address, so protection changes nothing else.
inline Vector<Block *> YoungBlocks, OldBlocks;
inline size_t BlocksInUse = 0;
/// The ends of blocks that pins kept from being emptied or filled.
inline size_t BytesSpared = 0;
/// What counts against the heap's limit.
inline size_t bytesInUse() { return BlocksInUse * BlockBytes - BytesSpared; }

/// Calls Visit(uintptr_t Object) for every object. Dead ones are whole too:
/// their slots are as valid as a live object's. Buffers must be sealed.
template <class Function> void forEachObject(Function &&Visit) {
  for (const Block *B : OldBlocks)
    forEachObjectIn(*B, Visit);
  for (const Block *B : YoungBlocks)
    forEachObjectIn(*B, Visit);
}

/// It may be turned on in mid-life, but not off.
inline Protection Protect = Protection::Off;

/// If set, is told of emptied memory just before it is poisoned or closed.
inline void (*RetiredObserver)(uintptr_t Begin, size_t Bytes) = nullptr;
/// If set, is told of each move. Bytes includes the headers.
inline void (*MovedObserver)(uintptr_t From, uintptr_t To, size_t Bytes,
                             const sp_type *Type) = nullptr;

/// Takes a run and lists it by its state. A large one is zeroed. Null if the
/// system has no more memory.
Block *takeBlocks(size_t Count, uint8_t State);
/// Whether that many single blocks can be taken without asking the system.
bool prepareBlocks(size_t Count);

/// Keeps the last few freed blocks out of use. Without that, two collections of
/// a small heap could put an object back where it was.
inline bool DelayReuse = false;

/// Frees a run, which the caller takes off its list.
void releaseBlocks(Block &First);
/// Turns dead cells among live ones into one filler.
void releaseCells(uintptr_t Begin, uintptr_t End);
/// Gives back the whole pages in a block's fillers, for one that pins will keep
/// from being emptied.
void discardFillers(const Block &B);
/// The same for the pages past its last cell, which cease to count as in use.
void discardTail(Block &B);
/// Counts all of a block again, when it is filled anew.
void reclaimTail(Block &B);
/// Call before a collection that empties the young blocks.
void expectYoungToDie();
/// Ends a collection's releases.
void finishReleases();

/// Gives back the pages of all free blocks but Keep.
void trimFreeBlocks(size_t Keep);
size_t committedBytes();

/// The unused end of a block that a collection is filling.
struct Cursor {
  uintptr_t Top = 0, Limit = 0;

  size_t room() const { return Limit - Top; }
  void open(const Block &B) {
    Top = startOf(B);
    Limit = Top + BlockCapacity;
  }
  void record() const {
    if (Top)
      blockOf(Top).Used = Top % BlockBytes;
  }
};

/// Where the next promoted object goes.
inline Cursor OldCursor;

} // namespace seedpoint

#endif
