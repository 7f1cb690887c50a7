// Whatever may collect. arch/Safepoints.inc calls the seedpoint* functions.
#include "api/Arguments.h"
#include "base/Cancellation.h"
#include "collect/Allocate.h"
#include "collect/Startup.h"
#include "heap/Types.h"

using namespace seedpoint;

static bool isAskedToCollect() {
  return __atomic_load_n(&sp_mutator_v1.poll, __ATOMIC_RELAXED) & PollToCollect;
}

[[gnu::noinline]] static void pollSlowly(Thread &Self, const Frame &Caller) {
  // A loop that only computes may be cancelled asynchronously.
  probeStack();
  DeferCancellation Deferred;
  Kind Scheduled =
      Self.Buffer.Counting ? countSafepoint(Caller, 0) : Kind::None;
  if (Scheduled != Kind::None || isAskedToStop())
    answerSafepoint(Self, Scheduled, Caller);
  if (isAskedToCollect())
    collectForStores(Self, Caller);
}

extern "C" void seedpointPoll(const Frame &Caller) {
  Thread *Self = ThisThread;
  if (!Self || !Self->mayCollect()) [[unlikely]]
    return;
  if (isAskedToStop() || isAskedToCollect() ||
      (Self->Buffer.Counting && !schedule::dismiss(Caller, 0))) [[unlikely]]
    pollSlowly(*Self, Caller);
}

extern "C" uintptr_t seedpointAllocate(const sp_type *Type, size_t Length,
                                       const Frame &Caller) {
  return allocate(Type, Length, Caller);
}

extern "C" void seedpointCollect(int Which, const Frame &Caller) {
  startRuntime();
  Thread &Self = runningThread("sp_collect");
  SP_CHECK(Self.Inhibited == Self.Handlers,
           "sp_collect inside an inhibit region: call "
           "sp_inhibit_end first");
  SP_CHECK(Which == SP_MINOR || Which == SP_FULL,
           "sp_collect(%d): the kind must be SP_MINOR or SP_FULL", Which);
  CollectionTurn(Self, Caller)
      .collect(Which == SP_FULL ? Kind::Full : Kind::Minor, Cause::Explicit);
}

static uintptr_t newWeakObject(const sp_type &Type, sp_ref Key, sp_ref Value,
                               const Frame &Caller, const char *Function) {
  startRuntime();
  Thread &Self = runningThread(Function);
  {
    HeapAccess Held(Function);
    Self.Arguments[KeyWord] = objectArgument(Key, Function).address();
    Self.Arguments[ValueWord] =
        Key ? objectArgument(Value, Function).address() : 0;
    TheHeap.WeakTableBytes += WeakProcessor::tableBytesFor(&Type);
  }
  uintptr_t Object = seedpointAllocate(&Type, 0, Caller);
  memcpy(wordAt(Object), Self.Arguments, Type.head.size);
  memset(Self.Arguments, 0, sizeof Self.Arguments);
  return Object;
}

extern "C" uintptr_t seedpointNewWeak(sp_ref Target, const Frame &Caller) {
  return newWeakObject(WeakType, Target, nullptr, Caller, "sp_weak_new");
}

extern "C" uintptr_t seedpointNewEphemeron(sp_ref Key, sp_ref Value,
                                           const Frame &Caller) {
  return newWeakObject(EphemeronType, Key, Value, Caller, "sp_ephemeron_new");
}

SP_EXPORT void sp_inhibit_begin() {
  noteHandManaged();
  if (ThisThread)
    ++ThisThread->Inhibited;
}

SP_EXPORT void sp_inhibit_end() {
  if (!ThisThread)
    return;
  SP_CHECK(ThisThread->Inhibited, "sp_inhibit_end without sp_inhibit_begin");
  --ThisThread->Inhibited;
}
