// Types, tagged words, and services for single objects.
#include "api/Arguments.h"
#include "api/Safepoints.h"
#include "base/Random.h"
#include "collect/Collector.h"
#include "heap/Heap.h"
#include "heap/Types.h"
#include "threads/Thread.h"

using namespace seedpoint;

/// The start of the heap object that Pointer points into. A trace callback runs
/// under the heap's mutex, and has only starts to ask about.
static Ref startOfArgument(const void *Pointer, const char *Function) {
  if (ThisThread && ThisThread->state() == State::Collecting)
    return Ref(addressOf(Pointer));
  HeapAccess Held(Function);
  return objectArgument(Pointer, Function);
}

SP_EXPORT size_t sp_length(const void *Object) {
  SP_CHECK(TheHeap.contains(addressOf(Object)), "sp_length of %s",
           Object ? "an address outside the heap" : "null");
  return lengthOf(startOfArgument(Object, __func__));
}

SP_EXPORT const sp_type *sp_type_of(const void *Object) {
  if (!TheHeap.contains(addressOf(Object)))
    return nullptr;
  return typeOf(startOfArgument(Object, __func__));
}

SP_EXPORT const sp_type *sp_type_new(const sp_type *Description) {
  checkType(Description);
  HeapAccess Held(__func__);
  return TheHeap.Types.copy(*Description);
}

SP_EXPORT void *sp_raw(const void *Object) {
  return const_cast<void *>(Object);
}

SP_EXPORT void sp_keep_alive(const void *) {}

SP_EXPORT void sp_tagging(uint64_t Mask, uint64_t Tag) {
  constexpr uint64_t FreeBits = 0xffff000000000007;
  SP_CHECK(!(Mask & ~FreeBits) && !(Tag & ~Mask),
           "sp_tagging(0x%lx, 0x%lx): the mask must lie in the low 3 and top "
           "16 bits, and the tag within the mask",
           Mask, Tag);
  HeapAccess Held(__func__);
  if (TheHeap.TagsDeclared) {
    SP_CHECK(Mask == TheHeap.Tags.Mask && Tag == TheHeap.Tags.Bits,
             "sp_tagging(0x%lx, 0x%lx) after sp_tagging(0x%lx, 0x%lx): a "
             "process has one tagging",
             Mask, Tag, TheHeap.Tags.Mask, TheHeap.Tags.Bits);
    return;
  }
  TheHeap.TagsDeclared = true;
  TheHeap.Tags.Mask = Mask;
  TheHeap.Tags.Bits = Tag;
}

SP_EXPORT sp_value sp_value_from_ref(const void *Object, uint64_t Tag) {
  return sp_value_from_bits(addressOf(Object) + Tag);
}

SP_EXPORT sp_ref sp_value_to_ref(sp_value Value, uint64_t Tag) {
  return wordAt(sp_value_bits(Value) - Tag);
}

SP_EXPORT void sp_trace_ref(sp_tracer *Tracer, void *Word) {
  Tracer->Visit(*Tracer, Slot(static_cast<uintptr_t *>(Word)));
}

SP_EXPORT void sp_trace_value(sp_tracer *Tracer, void *Word) {
  Tracer->Visit(*Tracer, Slot(static_cast<uintptr_t *>(Word), SP_SLOT_VALUE));
}

SP_EXPORT void *sp_pin(sp_ref Object) {
  noteHandManaged();
  HeapAccess Held(__func__);
  if (TheHeap.contains(addressOf(Object)))
    ++TheHeap.Pins[objectArgument(Object, "sp_pin")];
  return Object;
}

SP_EXPORT void sp_unpin(sp_ref Object) {
  if (!TheHeap.contains(addressOf(Object)))
    return;
  HeapAccess Held(__func__);
  Ref Start = objectArgument(Object, "sp_unpin");
  uint64_t *Count = TheHeap.Pins.find(Start);
  SP_CHECK(Count, "sp_unpin of a '%s' that is not pinned",
           nameOf(typeOf(Start)));
  if (!--*Count)
    TheHeap.Pins.erase(Start);
}

/// A thread's n-th hash is a fixed scrambling of n and the thread's number. The
/// caller holds the heap's mutex.
static uint64_t hashOf(Ref Object, Thread &Self) {
  constexpr uint64_t FinalizerBit = uint64_t(1) << 43;
  uint64_t &Hash = TheHeap.Hashes[Object];
  if (!Hash) {
    uint64_t Count = Self.Finalizing ? FinalizerBit | ++Self.HashesInFinalizers
                                     : ++Self.HashesMade;
    Hash = splitmix64(uint64_t(Self.Number) << 44 ^ Count);
  }
  return Hash;
}

SP_EXPORT uint64_t sp_hash(const void *Object) {
  if (!Object)
    return 0;
  Thread &Self = runningThread("sp_hash");
  HeapAccess Held(__func__);
  return hashOf(objectArgument(Object, "sp_hash"), Self);
}

static sp_ref weakWord(const void *Object, const sp_type &Type, size_t Index,
                       const char *Function) {
  noteHandManaged();
  SP_CHECK(TheHeap.contains(addressOf(Object)) &&
               typeOf(Ref(addressOf(Object))) == &Type,
           "%s of something that is no %s", Function, Type.name);
  return wordAt(wordAt(addressOf(Object))[Index]);
}

SP_EXPORT sp_ref sp_weak_get(const void *Weak) {
  return weakWord(Weak, WeakType, KeyWord, "sp_weak_get");
}

SP_EXPORT sp_ref sp_ephemeron_key(const void *Ephemeron) {
  return weakWord(Ephemeron, EphemeronType, KeyWord, "sp_ephemeron_key");
}

SP_EXPORT sp_ref sp_ephemeron_value(const void *Ephemeron) {
  return weakWord(Ephemeron, EphemeronType, ValueWord, "sp_ephemeron_value");
}

SP_EXPORT void sp_finalize(sp_ref Object, void (*Finalizer)(sp_ref)) {
  if (!TheHeap.contains(addressOf(Object)))
    return;
  HeapAccess Held(__func__);
  Ref Start = objectArgument(Object, "sp_finalize");
  bool HadOne = TheHeap.Finalizers.find(Start);
  if (!Finalizer) {
    if (HadOne)
      TheCollector.Pace.noteFinalizerRemoved();
    TheHeap.Finalizers.erase(Start);
    return;
  }
  TheHeap.Finalizers[Start] = reinterpret_cast<uintptr_t>(Finalizer);
  // The thread's next allocation must find that the budget is spent.
  if (!HadOne && TheCollector.Pace.noteFinalizer() && ThisThread)
    ThisThread->Buffer.revoke(TheHeap);
  // A hash first made in the finalizer would depend on the order of deaths.
  if (ThisThread)
    hashOf(Start, *ThisThread);
}

/// There is no safepoint between the queue and the call, after which the object
/// is the finalizer's own argument. The call may return on another thread, so
/// the address of nothing thread-local may be kept for the next.
[[gnu::noinline]] static bool runNextFinalizer() {
  FinalizerQueue::Entry Next{};
  if (HeapAccess Held("sp_run_finalizers"); !TheHeap.ReadyFinalizers.pop(Next))
    return false;
  Thread &Self = *ThisThread;
  bool Nested = Self.Finalizing;
  Self.Finalizing = true;
  reinterpret_cast<void (*)(sp_ref)>(Next.Finalizer)(wordAt(Next.Object));
  Self.Finalizing = Nested;
  return true;
}

SP_EXPORT size_t sp_run_finalizers() {
  runningThread("sp_run_finalizers");
  countAsSafepoint();
  size_t Count = 0;
  while (runNextFinalizer())
    ++Count;
  return Count;
}
