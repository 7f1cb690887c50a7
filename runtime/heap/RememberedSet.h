// The words of old objects that have been given a young object or, while
// marking is under way, any object.
//
// A thread appends the slots that its barrier catches to its own buffer. A full
// buffer is emptied into one bitmap for each block, so storing to a slot again
// costs no more memory. A bit says only that a word was written: the collector
// asks the holder's type what the word is now. The bit of an object's header
// stands for the whole object.
#ifndef SEEDPOINT_HEAP_REMEMBEREDSET_H
#define SEEDPOINT_HEAP_REMEMBEREDSET_H

#include "heap/Space.h"

namespace seedpoint {

/// The entry stubs append to this themselves, and rely on its layout. An entry
/// is a slot's address or, plus WholeObject, an address in an object.
struct SlotBuffer {
  uintptr_t *Next;
  uintptr_t *End;

  static constexpr size_t Capacity = 1024;
  static constexpr uintptr_t WholeObject = 1;
  /// Added to an entry whose word need not have been given a reference.
  static constexpr uintptr_t Untyped = SP_BARRIER_UNTYPED;
  uintptr_t *begin() const { return End - Capacity; }
};

/// Callers hold the heap's mutex.
class RememberedSet {
public:
  constexpr explicit RememberedSet(Space &Memory) : Memory(Memory) {}

  void add(Slot Place) { addWord(Place.address()); }
  void add(Ref Holder) { addWord(Holder.address() - WordBytes); }
  void flush(SlotBuffer &Buffer);
  /// Stops the program if a word that was given a reference is no slot.
  void checkStore(uintptr_t Address);
  /// How many stores each flush checks against their holder's layout.
  size_t StoresToCheck = 16;

  /// Whether a minor collection would visit a word of an old object. Every
  /// buffer must have been flushed, as it is when a collection starts.
  bool covers(Ref Holder, uintptr_t Address) const {
    return hasWord(Address) || hasWord(Holder.address() - WordBytes);
  }
  size_t blockCount() const { return Blocks.size(); }

  /// Gives the address of each word, and leaves the set as it is.
  template <class Function> void forEachWord(Function Visit) const {
    for (const Block *B : Blocks)
      B->Remembered->forEachWord(Memory.startOf(*B), Visit);
  }

  struct WrittenBlock {
    Block *Holder;
    WordMap *Words;
  };
  /// Empties the set into a list. The caller releases the bitmaps.
  void takeAll(Vector<WrittenBlock> &Written);
  /// For when no object is young any more.
  void clear();
  /// Call when marking ends. A dead object's slots must never be read, since
  /// what they point at may be freed.
  void dropUnmarked();

  void checkInvariants() const;

private:
  void addWord(uintptr_t Address) {
    Block &B = Memory.blockOf(Address);
    if (!B.Remembered) [[unlikely]] {
      B.Remembered = Memory.Maps.take();
      Blocks.push(&B);
    }
    B.Remembered->add(Address);
  }
  bool hasWord(uintptr_t Address) const;

  Space &Memory;
  /// The blocks that have a bitmap, in the order first written.
  Vector<Block *> Blocks;
};

} // namespace seedpoint

#endif
