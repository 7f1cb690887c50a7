#include "heap/RememberedSet.h"

#include "heap/OutsideWatch.h"
#include "heap/Types.h"

namespace seedpoint {

bool RememberedSet::hasWord(uintptr_t Address) const {
  const WordMap *Map =
      Memory.isOld(Address) ? Memory.blockOf(Address).Remembered : nullptr;
  return Map && Map->has(Address);
}

[[gnu::noinline]] void RememberedSet::checkStore(uintptr_t Address) {
  Ref Holder = Memory.findObject(Address + WordBytes);
  if (!Holder || Address < Holder.address() || mayBeSlot(Holder, Address))
    return;
  Ref Stored(*wordAt(Address));
  if (Stored && Memory.findObject(Stored.address()) == Stored)
    reportMissingSlot(Holder, Address, Stored);
}

void RememberedSet::flush(SlotBuffer &Buffer) {
  // Finding a holder costs more than its store did, so most are left to the
  // next minor collection, which must find it anyway.
  size_t Checks = StoresToCheck;
  for (uintptr_t *At = Buffer.begin(); At < Buffer.Next && Checks; ++At)
    if (*At % WordBytes == 0 && Memory.isOld(*At)) {
      checkStore(*At);
      --Checks;
    }
  // The program has run since the last flush, so the bitmaps have left the
  // cache. Prefetching from a null one does no harm.
  for (uintptr_t *At = Buffer.begin(); At < Buffer.Next; ++At)
    if (Memory.contains(*At))
      __builtin_prefetch(wordAt(addressOf(Memory.blockOf(*At).Remembered) +
                                wordIndex(*At) / 8),
                         1);
  for (uintptr_t *At = Buffer.begin(), *End = Buffer.Next; At < End; ++At) {
    uintptr_t Entry = *At;
    // The barrier's table lets through some addresses outside the heap.
    if (!Memory.isOld(Entry)) {
      WatchedOutside.noteWrite(Memory, Entry);
    } else if (!(Entry & SlotBuffer::WholeObject)) {
      addWord(Entry); // Its low bits name no other word.
      if (Entry & SlotBuffer::Untyped)
        Memory.blockOf(Entry).HasUntypedStores = true;
    } else if (Ref Holder =
                   Memory.findObject(Entry - SlotBuffer::WholeObject)) {
      add(Holder);
    }
  }
  Buffer.Next = Buffer.begin();
}

void RememberedSet::takeAll(Vector<WrittenBlock> &Written) {
  for (Block *B : Blocks) {
    Written.push({B, B->Remembered});
    B->Remembered = nullptr;
  }
  Blocks.clear();
}

void RememberedSet::clear() {
  for (Block *B : Blocks) {
    Memory.Maps.release(B->Remembered);
    B->HasUntypedStores = false;
  }
  Blocks.clear();
}

void RememberedSet::dropUnmarked() {
  Blocks.filter([&](Block *B) {
    const Block &First = B->LargeObject ? Memory.blockOf(B->LargeObject) : *B;
    if (!First.LiveWords)
      Memory.Maps.release(B->Remembered);
    else if (B->Marks)
      for (size_t I = 0; I < WordMap::Length; ++I)
        B->Remembered->Bits[I] &= B->Marks->Bits[I];
    return B->Remembered != nullptr;
  });
}

void RememberedSet::checkInvariants() const {
  for (const Block *B : Blocks)
    SP_ASSERT(B->Remembered && Memory.stateOf(*B) & Old);
}

} // namespace seedpoint
