// Where old objects may refer to young ones.
//
// A thread appends the slots that its barrier catches to its own buffer. A full
// buffer is emptied into one bitmap for each block, so storing to a slot again
// costs no more memory. A bit says only that a word was written: the collector
// asks the holder's type what the word is now. The bit of an object's header
// stands for the whole object.
#ifndef SEEDPOINT_HEAP_REMEMBEREDSET_H
#define SEEDPOINT_HEAP_REMEMBEREDSET_H

#include "heap/Heap.h"

namespace seedpoint {

/// The entry stubs append to this themselves, and rely on its layout. An entry
/// is a slot's address or, plus WholeObject, an address in an object.
struct SlotBuffer {
  uintptr_t *Next;
  uintptr_t *End;

  static constexpr size_t Capacity = 1024;
  static constexpr uintptr_t WholeObject = 1;
  uintptr_t *begin() const { return End - Capacity; }
};

/// The blocks that have a bitmap, in the order first written.
inline Vector<Block *> RememberedBlocks;

// Callers hold HeapLock.

inline void rememberWord(uintptr_t Address) {
  Block &B = blockOf(Address);
  if (!B.Remembered) [[unlikely]] {
    B.Remembered = takeWordMap();
    RememberedBlocks.push(&B);
  }
  setBit(B.Remembered->Bits, wordIndex(Address));
}
inline void rememberObject(uintptr_t Object) {
  rememberWord(Object - WordBytes);
}

void flushSlotBuffer(SlotBuffer &Buffer);

/// For when no object is young any more.
void forgetRemembered();

/// Whether a minor collection would visit a slot of an old object. Every buffer
/// must have been flushed, as it is when a collection starts.
bool isRemembered(uintptr_t Holder, uintptr_t Slot);

} // namespace seedpoint

#endif
