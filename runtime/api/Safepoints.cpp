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

/// Whether the poll has been dealt with. It makes no call.
[[gnu::always_inline]] static inline bool pollQuietly(const Frame &Caller,
                                                      bool CacheOnly) {
  Thread *Self = ThisThread;
  if (!Self || !Self->mayCollect()) [[unlikely]]
    return true;
  uint32_t Poll = __atomic_load_n(&sp_mutator_v1.poll, __ATOMIC_RELAXED);
  return !(Poll & (PollToStop | PollToCollect)) &&
         (!Self->Buffer.Counting || schedule::dismiss(Caller, 0, CacheOnly));
}

extern "C" void seedpointPoll(const Frame &Caller) {
  if (!pollQuietly(Caller, /*CacheOnly=*/false)) [[unlikely]]
    pollSlowly(*ThisThread, Caller);
}

extern "C" uintptr_t seedpointAllocate(const sp_type *Type, size_t Length,
                                       const Frame &Caller) {
  return allocate(Type, Length, Caller);
}

// The entry points in assembly save every register. These replace two of them,
// save only what they use, and pass on whatever needs more.
#if defined(__clang__) && defined(__x86_64__)
#define SP_PRESERVING __attribute__((preserve_most))
#define SP_CALLER                                                              \
  Frame{addressOf(__builtin_return_address(0)),                                \
        addressOf(__builtin_frame_address(0)) + 2 * WordBytes, 0, 0}

extern "C" SP_PRESERVING void seedpointPollEntry();
extern "C" SP_PRESERVING uintptr_t seedpointAllocateEntry(const sp_type *,
                                                          size_t);

SP_EXPORT SP_PRESERVING void sp_poll_slow() {
  if (!pollQuietly(SP_CALLER, /*CacheOnly=*/true)) [[unlikely]]
    [[clang::musttail]] return seedpointPollEntry();
}

SP_EXPORT SP_PRESERVING uintptr_t sp_alloc_slow(const sp_type *Type,
                                                size_t Length) {
  if (uintptr_t Object = allocateQuietly(Type, Length, SP_CALLER,
                                         /*CacheOnly=*/true)) [[likely]]
    return Object;
  [[clang::musttail]] return seedpointAllocateEntry(Type, Length);
}
#endif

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

/// A weak slot gives back the very pointer that it was given.
static uintptr_t weakArgument(sp_ref Pointer, const char *Function) {
  if (objectArgument(Pointer, Function).address() != addressOf(Pointer))
    TheHeap.allowInteriorSlots();
  return addressOf(Pointer);
}

static uintptr_t newWeakObject(const sp_type &Type, sp_ref Key, sp_ref Value,
                               const Frame &Caller, const char *Function) {
  startRuntime();
  Thread &Self = runningThread(Function);
  {
    HeapAccess Held(Function);
    Self.Arguments[KeyWord] = weakArgument(Key, Function);
    Self.Arguments[ValueWord] = Key ? weakArgument(Value, Function) : 0;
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
