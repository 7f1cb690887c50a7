#include "api/Arguments.h"
#include "base/Cancellation.h"
#include "collect/Collector.h"
#include "heap/OutsideWatch.h"
#include "threads/Transitions.h"

using namespace seedpoint;

/// arch/Safepoints.inc calls this when the thread's buffer is full or missing.
extern "C" void seedpointRememberSlot(uintptr_t Entry) {
  if (!TheHeap.contains(Entry))
    return WatchedOutside.noteWrite(TheHeap, Entry);
  SlotBuffer &Buffer = SeedpointSlotBuffer;
  if (Buffer.Next == Buffer.End) {
    probeStack();
    DeferCancellation Deferred;
    runningThread("a store to the heap");
    HeapAccess Held("a store to the heap");
    TheHeap.Remembered.flush(Buffer);
    // A store cannot collect, so the thread's next poll does.
    if (TheCollector.Pace.chargeStores(SlotBuffer::Capacity))
      __atomic_fetch_or(&sp_mutator_v1.poll, PollToCollect, __ATOMIC_RELAXED);
  }
  *Buffer.Next++ = Entry;
}

/// Any word that looks like a watched object is noted. The collection checks it
/// by its type.
SP_EXPORT void sp_barrier_range(void *Start, size_t Bytes) {
  uintptr_t At = alignDown(addressOf(Start), WordBytes);
  if (!TheHeap.isOld(At))
    return WatchedOutside.noteWrite(TheHeap, At);
  for (uintptr_t End = addressOf(Start) + Bytes; At < End; At += WordBytes)
    if (TheHeap.stateByte(*wordAt(At)) & Watched)
      seedpointRememberSlot(At + SlotBuffer::Untyped);
}

SP_EXPORT void sp_note_interior() { TheHeap.allowInteriorSlots(); }

SP_EXPORT bool sp_note_callee(const void *Target) {
  if (isForeign(addressOf(Target)))
    TheHeap.allowInteriorSlots();
  return TheHeap.hasInteriorSlots();
}

SP_EXPORT void sp_remember(sp_ref Object) {
  noteHandManaged();
  // The compiler has not seen what was stored.
  TheHeap.allowInteriorSlots();
  if (uintptr_t Address = alignDown(addressOf(Object), WordBytes);
      TheHeap.isOld(Address))
    seedpointRememberSlot(Address + SlotBuffer::WholeObject);
}
