// Plain addresses of objects, and the ways in which they stay valid.
#include "api/Arguments.h"
#include "arch/VariadicArguments.h"
#include "collect/Collector.h"
#include "heap/OutsideWatch.h"
#include "threads/Callees.h"
#include "unwind/Unwind.h"

using namespace seedpoint;

namespace {

/// Counts the calls to sp_unanchor. It is atomic.
uint64_t AnchorsDropped = 0;

/// Some objects that a thread has met since the last collection. A container
/// writes to the same block again and again, and should take no lock.
class RecentObjects {
public:
  /// The one that Address points into or just past, or null.
  Ref find(uintptr_t Address) {
    sp_stats &Counts = TheCollector.Statistics;
    uint64_t Now = Counts.minor_collections + Counts.full_collections +
                   __atomic_load_n(&AnchorsDropped, __ATOMIC_RELAXED);
    if (Now != Epoch)
      *this = {}, Epoch = Now;
    for (const Extent &Object : Objects)
      if (Address >= Object.Begin && Address <= Object.End)
        return Ref(Object.Begin);
    return {};
  }
  void add(Ref Object) {
    Objects[Added++ % Capacity] = {Object.address(), endOf(Object)};
  }

private:
  static constexpr size_t Capacity = 4;
  struct Extent {
    uintptr_t Begin = 0, End = 0;
  } Objects[Capacity];
  uint64_t Epoch = 0, Added = 0;
};
constinit thread_local RecentObjects Anchored, Written;

bool isSlot(Ref Holder, uintptr_t Address) {
  return typeOf(Holder)->trace || slotKindAt(Holder, Address) != NoSlot;
}

} // namespace

/// Only native code calls this, for which it is the same as sp_raw.
SP_EXPORT void *sp_borrow(const void *Object) {
  return const_cast<void *>(Object);
}

SP_EXPORT void *sp_anchor(sp_ref Object) {
  noteHandManaged();
  HeapAccess Held(__func__);
  if (TheHeap.contains(addressOf(Object)))
    TheHeap.Anchors[objectArgument(Object, __func__)] = 1;
  return Object;
}

SP_EXPORT void sp_unanchor(sp_ref Object) {
  noteHandManaged();
  HeapAccess Held(__func__);
  if (TheHeap.contains(addressOf(Object)))
    TheHeap.Anchors.erase(objectArgument(Object, __func__));
  __atomic_fetch_add(&AnchorsDropped, 1, __ATOMIC_RELAXED);
}

/// Compiled code has just written these bytes. Any word of them that is no slot
/// and points into an object may be a plain pointer.
SP_EXPORT void sp_anchor_targets(const void *Start, size_t Bytes) {
  uintptr_t At = alignUp(addressOf(Start), WordBytes);
  WatchedOutside.noteWrite(TheHeap, addressOf(Start));
  // The stack maps say which words of a frame are addresses.
  if (ThisThread && ThisThread->Current->holds(Start))
    return;
  for (; At + WordBytes <= addressOf(Start) + Bytes; At += WordBytes) {
    uintptr_t Word = *wordAt(At);
    if (!TheHeap.stateOf(Word))
      continue;
    Ref Holder = Written.find(At + WordBytes);
    if ((Holder && isSlot(Holder, At)) || Anchored.find(Word))
      continue;
    HeapAccess Held("a store to the heap");
    if (!Holder && (Holder = TheHeap.findObject(At + WordBytes))) {
      Written.add(Holder);
      if (isSlot(Holder, At))
        continue;
    }
    if (Ref Target = TheHeap.findObject(Word)) {
      TheHeap.Anchors[Target] = 1;
      Anchored.add(Target);
    }
  }
}

/// An instrumented caller pins its own arguments, and foreign code has none.
/// Those of a hand-managed one on the stack end no later than its frame does.
SP_EXPORT void sp_find_arguments(const VariadicArguments *List,
                                 uintptr_t ReturnAddress, uintptr_t *Bounds) {
  Bounds[0] = Bounds[1] = Bounds[2] = Bounds[3] = 0;
  if (!isInNativeCode(ReturnAddress - 1))
    return;
  Frame F;
  captureFrame(F);
  // The frames are this one, the variadic function's, and its caller's.
  for (int I = 0; I < 3; ++I)
    SP_CHECK(stepFrame(F) == Step::Caller,
             "cannot find the arguments that hand-managed code passes through "
             "'...': build it with -fasynchronous-unwind-tables");
  Bounds[0] = List->savedBegin();
  Bounds[1] = List->savedEnd();
  Bounds[2] = List->OnStack;
  Bounds[3] = F.SP;
}
