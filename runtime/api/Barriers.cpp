#include "api/Arguments.h"
#include "threads/Thread.h"

using namespace seedpoint;

/// arch/Safepoints.inc calls this when the thread's buffer is full or missing.
extern "C" void seedpointRememberSlot(uintptr_t Entry) {
  if (!inHeap(Entry))
    return;
  SlotBuffer &Buffer = SeedpointSlotBuffer;
  if (Buffer.Next == Buffer.End) {
    runningThread("a store to the heap");
    HeapAccess Held("a store to the heap");
    flushSlotBuffer(Buffer);
  }
  *Buffer.Next++ = Entry;
}

/// Any word that looks young is noted. The collection checks it by its type.
SP_EXPORT void sp_barrier_range(void *Start, size_t Bytes) {
  uintptr_t At = alignDown(addressOf(Start), WordBytes);
  if (!isOld(At))
    return;
  for (uintptr_t End = addressOf(Start) + Bytes; At < End; At += WordBytes)
    if (stateByte(*wordAt(At)) & Young)
      seedpointRememberSlot(At);
}

SP_EXPORT void sp_remember(sp_ref Object) {
  noteHandManaged();
  if (uintptr_t Address = alignDown(addressOf(Object), WordBytes);
      isOld(Address))
    seedpointRememberSlot(Address + SlotBuffer::WholeObject);
}
