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
    collectAsAsked(Self, Caller);
}

/// Whether the poll has been dealt with. It makes no call.
[[gnu::always_inline]] static inline bool pollQuietly(const Frame &Caller) {
  Thread *Self = ThisThread;
  if (!Self || !Self->mayCollect()) [[unlikely]]
    return true;
  uint32_t Poll = __atomic_load_n(&sp_mutator_v1.poll, __ATOMIC_RELAXED);
  return !(Poll & (PollToStop | PollToCollect)) &&
         (!Self->Buffer.Counting || schedule::dismiss(Caller, 0));
}

extern "C" void seedpointPoll(const Frame &Caller) {
  if (!pollQuietly(Caller)) [[unlikely]]
    pollSlowly(*ThisThread, Caller);
}

extern "C" uintptr_t seedpointAllocate(const sp_type *Type, size_t Length,
                                       const Frame &Caller) {
  return allocate(Type, Length, Caller);
}

// Under a schedule every poll and allocation is a call, and nearly all are in a
// quiet context. The entry points in assembly save every register. These stand
// in front of two of them, serve only that usual case, and pass on the rest.
#if defined(__clang__) && defined(__x86_64__)
#define SP_PRESERVING __attribute__((preserve_most))
#define SP_CALLER                                                              \
  Frame{addressOf(__builtin_return_address(0)),                                \
        addressOf(__builtin_frame_address(0)) + 2 * WordBytes, 0, 0}

extern "C" SP_PRESERVING void seedpointPollEntry();
extern "C" SP_PRESERVING uintptr_t seedpointAllocateEntry(const sp_type *,
                                                          size_t);

/// Whether the thread is running, is not inhibited, and is asked for nothing
/// but to count.
[[gnu::always_inline]] static inline bool onlyCounts(const Thread *Self) {
  return Self && !(Self->word().Bits | (Self->requests() ^ CountRequest) |
                   Self->Inhibited);
}

SP_EXPORT SP_PRESERVING void sp_poll_slow() {
  if (sp_mutator_v1.poll != PollToCount || !onlyCounts(ThisThread) ||
      !schedule::dismiss(SP_CALLER, 0, /*CacheOnly=*/true)) [[unlikely]]
    [[clang::musttail]] return seedpointPollEntry();
}

[[gnu::noinline]] static SP_PRESERVING uintptr_t
allocateArrayQuietly(const sp_type *Type, size_t Length) {
  if (uintptr_t Object = allocateQuietly(Type, Length, SP_CALLER,
                                         /*CacheOnly=*/true)) [[likely]]
    return Object;
  [[clang::musttail]] return seedpointAllocateEntry(Type, Length);
}

/// Compiled code comes here only with a type that it could allocate inline.
SP_EXPORT SP_PRESERVING uintptr_t sp_alloc_slow(const sp_type *Type,
                                                size_t Length) {
  if (Type->element.size) [[unlikely]]
    [[clang::musttail]] return allocateArrayQuietly(Type, Length);
  schedule::Thread *Counts = schedule::Current;
  if (!onlyCounts(ThisThread) ||
      !schedule::isQuiet(Counts, SP_CALLER, /*CacheOnly=*/true)) [[unlikely]]
    [[clang::musttail]] return seedpointAllocateEntry(Type, 0);

  const size_t Bytes = alignUp(WordBytes + Type->head.size, WordBytes);
  const uintptr_t Top = sp_mutator_v1.top, End = Top + Bytes;
  detect::Recorder *Recorder = detect::ThisRecorder;
  if (End > ThisThread->Buffer.Limit ||
      (Recorder ? !Recorder->Room : detect::recording())) [[unlikely]]
    [[clang::musttail]] return seedpointAllocateEntry(Type, 0);

  if (Recorder) [[likely]]
    Recorder->add({Top, Bytes, Type, SP_CALLER.PC});
  __builtin_assume(Bytes != 0);
  Counts->count(Bytes);
  // As in compiled code, each new line of the nursery would miss.
  __builtin_prefetch(wordAt(End + 2048), 1);
  clearCell(Top, End);
  *wordAt(Top) = addressOf(Type);
  finishInitialising();
  __atomic_store_n(&sp_mutator_v1.top, End, __ATOMIC_RELAXED);
  return Top + WordBytes;
}
#endif

extern "C" void seedpointCollect(int Which, const Frame &Caller) {
  startRuntime();
  Thread &Self = runningThread("sp_collect");
  SP_CHECK(Which == SP_MINOR || Which == SP_FULL,
           "sp_collect(%d): the kind must be SP_MINOR or SP_FULL", Which);
  // The code that the signal interrupted is at no safepoint.
  if (Interruption(Self).lasts()) {
    __atomic_fetch_or(&Self.CollectionOwed, 1U << Which, __ATOMIC_RELAXED);
    __atomic_fetch_or(&sp_mutator_v1.poll, PollToCollect, __ATOMIC_RELAXED);
    return;
  }
  SP_CHECK(!Self.Inhibited, "sp_collect inside an inhibit region: call "
                            "sp_inhibit_end first");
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
