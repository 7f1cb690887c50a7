// The record of a thread that uses the heap. State.h has its states.
#ifndef SEEDPOINT_THREADS_THREAD_H
#define SEEDPOINT_THREADS_THREAD_H

#include "arch/Transition.h"
#include "heap/AllocationBuffer.h"
#include "heap/RememberedSet.h"
#include "roots/ThreadLocalRoots.h"
#include "threads/Callees.h"
#include "threads/StackRecord.h"
#include "threads/State.h"

#include <signal.h>
#include <sys/types.h>

extern "C" {
[[gnu::visibility("default")]] extern __thread sp_mutator sp_mutator_v1;
extern __thread seedpoint::SlotBuffer SeedpointSlotBuffer;
void seedpointAbandonCall(void *);
}

namespace seedpoint {

/// The bits of sp_mutator::poll.
inline constexpr uint32_t PollToCount = 1, PollToStop = 2, PollToCollect = 4;

/// What a thread must attend to when it crosses the boundary.
enum ThreadRequest : uint32_t {
  StopRequest = 1,
  /// Code with thread-local roots has been added, or the thread may yet make
  /// its copies of some.
  LocalsRequest = 2,
  /// The thread must order its own crossings: the system has no membarrier, or
  /// ThreadSanitizer is watching.
  FenceRequest = 4,
  /// Safepoints are being counted, and each call that goes outside is one.
  CountRequest = 8
};

/// An allocation buffer that no running code is using.
struct IdleBuffer {
  sp_mutator Cursor;
  AllocationBuffer Buffer;
};

/// The owner may touch these fields while it runs, and the collector while the
/// owner is stopped. Records are never freed. One that passes to another thread
/// keeps its partly filled block, so a short-lived thread strands no memory.
struct Thread {
  // The stubs read the fields as far as Buffer: see <seedpoint/quick-call.h>.
  /// Atomic.
  StateWord Word = State::Detached;
  /// Atomic. A set of ThreadRequests.
  uint32_t Requests = 0;
  /// The depth of inhibit regions. A signal handler that interrupted running
  /// code counts as one.
  uint32_t Inhibited = 0;
  /// The head of glibc's list of this thread's cleanups.
  _pthread_cleanup_buffer **CleanupList = nullptr;
  /// The buffer's top when the thread last went outside, in case it ends there.
  uintptr_t LastTop = 0;
  /// Not zero in code that a switch of stacks has called back.
  uintptr_t Switching = false;
  /// An executable's copy of the stub has no other way to name these two.
  const uintptr_t *Callees = CalleeCache;
  void (*Abandon)(void *) = seedpointAbandonCall;
  AllocationBuffer Buffer;
  SlotBuffer *Slots = nullptr;

  /// The stack that it is on. Once it has Departed, the one that it last left.
  StackRecord *Current = &OwnStack;
  bool Departed = false;
  /// The stacks that it has left since the last minor collection.
  StackRecord *FirstListed = nullptr;
  /// The stack that it added last. The heap's mutex guards it.
  StackRecord *LastAdded = nullptr;
  StackRecord OwnStack{StackRecord::Own}, UnknownStack{StackRecord::Unknown};

  /// The handshake sets these. Once the thread is Stopped, Top is its innermost
  /// frame, or has a PC of zero if it has none that matter.
  bool Asked = false, Stopped = false;
  /// It has the turn to collect, or waits for it. No respite lets it run.
  bool WantsTurn = false;
  Frame Top = {};
  ThreadLocalRoots Locals;
  /// The arguments of the runtime function that it is in.
  uintptr_t Arguments[2] = {};

  uint32_t Attachments = 0;
  /// Bit n says that the n-th nested sp_thread_attach brought the thread in.
  uint64_t EnteredByAttach = 0;
  /// Whether a frame of its own may return through a detour.
  bool HasDetoured = false;
  uint32_t Number = 0;
  pid_t SystemId = 0;
  /// A robust mutex that the thread holds, which the kernel marks if it ends.
  pthread_mutex_t Life = {};

  /// When finalizers run depends on the schedule, so they count apart.
  uint64_t HashesMade = 0, HashesInFinalizers = 0;
  bool Finalizing = false;

  /// The handlers in progress that interrupted running code. Each allocates
  /// from a buffer of its own, which changes places with the one it found.
  static constexpr uint32_t MaxHandlers = 8;
  uint32_t Handlers = 0, HandlerBuffersUsed = 0;
  IdleBuffer HandlerBuffers[MaxHandlers] = {};
  /// Those that interrupted a crossing of the boundary.
  uint32_t Crossings = 0;
  /// Atomic. Numbers the handler that keeps it from stopping, or is zero.
  uint64_t Interruption = 0;
  uint64_t InterruptionsSoFar = 0;
  /// Atomic. The kinds that such handlers gave to sp_collect, a bit for each.
  uint32_t CollectionOwed = 0;
  /// Signals that arrived InRuntime, and stay blocked until it is left.
  uint64_t DeferredSignals = 0;
  /// Its code was cut short, perhaps between a store and that store's barrier.
  bool MayHaveLostBarrier = false;

  /// Where Buffer keeps its top while no thread has the record.
  sp_mutator DetachedCursor = {};
  Thread *Next = nullptr, *NextDetached = nullptr;
  uintptr_t SlotStorage[SlotBuffer::Capacity];
  /// What came with each of DeferredSignals.
  siginfo_t DeferredInfo[64];

  StackRoots &stack() const { return Current->Roots; }

  StateWord word() const {
    StateWord Now = State::Running;
    Now.Bits = __atomic_load_n(&Word.Bits, __ATOMIC_ACQUIRE);
    return Now;
  }
  State state() const { return word().state(); }
  uint32_t requests() const {
    return __atomic_load_n(&Requests, __ATOMIC_ACQUIRE);
  }
  uint32_t collectionOwed() const {
    return __atomic_load_n(&CollectionOwed, __ATOMIC_RELAXED);
  }
  bool mayCollect() const { return state() == State::Running && !Inhibited; }

  /// Publishes all that the thread has written, or stops the program if the
  /// change is illegal.
  void become(StateWord To) {
    State From = state();
    SP_CHECK(isLegalChange(From, To.state()),
             "internal error: thread t%u is %s, and cannot be %s next", Number,
             nameOf(From), nameOf(To.state()));
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    __atomic_store_n(&Word.Bits, To.Bits, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
  }

  /// Whether it ended with no word to the runtime, as by the bare system call.
  /// Its stack and its thread-local storage may then be gone.
  bool hasEnded() const;
};

/// Null unless attached.
[[gnu::visibility("default")]] inline constinit thread_local Thread *
    ThisThread __asm__(SP_THREAD_SYMBOL) = nullptr;

/// Every record. ThreadLock guards it, and it is fixed while the world is
/// stopped.
struct ThreadList {
  Thread *First = nullptr, *Last = nullptr, *FirstDetached = nullptr;
  size_t Attached = 0;
};
inline ThreadList Threads;
/// Taken before the heap's mutex, with signals blocked.
inline pthread_mutex_t ThreadLock = PTHREAD_MUTEX_INITIALIZER;

template <class Function> void forEachThread(Function Visit) {
  for (Thread *T = Threads.First; T; T = T->Next)
    if (T->state() != State::Detached)
      Visit(*T);
}

/// Leaves the calling thread Foreign, with no frames.
void attachThread(uint32_t Number, bool Counting);
/// The calling thread must be Running.
void detachThread();

/// Whether a thread-local of the calling thread, which is Running, refers to an
/// object. Such a thread must stay attached.
bool holdsObjectsInLocals(Thread &Self);

/// Frees the record of a thread that will never run again. Top is where its
/// buffer was filled to. The caller holds ThreadLock.
void retireThread(Thread &Gone, uintptr_t Top);
/// The same for a thread that hasEnded.
void retireEndedThread(Thread &Gone);
/// Makes the kernel mark Life when the calling thread ends.
void watchLife(Thread &Self);

/// Sends all of a thread's safepoints to their slow paths.
void startCounting(Thread &Self);

/// Has each thread find its copies of new thread-local roots before it next
/// goes outside.
void announceThreadLocals();

} // namespace seedpoint

#endif
