#include "threads/Thread.h"

#include "threads/Cleanups.h"
#include "threads/Fork.h"
#include "threads/Handlers.h"
#include "threads/Handshake.h"
#include "threads/RuntimeScope.h"
#include "threads/StackTable.h"
#include "threads/Transitions.h"

#include <limits.h>
#include <linux/futex.h>
#include <new>
#include <sys/syscall.h>
#include <unistd.h>

extern "C" {
[[gnu::visibility("default")]] extern const uint8_t sp_detached_state =
    SP_BLOCK_OLD | SP_BLOCK_YOUNG;
__thread sp_mutator sp_mutator_v1 = {
    0, 0, 0, SP_OUTSIDE_OTHERWISE, &sp_detached_state, 0};
__thread seedpoint::SlotBuffer SeedpointSlotBuffer;
}

namespace seedpoint {
namespace {

pthread_key_t ExitKey;

template <class Function>
void forEachObjectInLocals(Thread &Self, Function Visit) {
  refreshLocals(Self);
  RuntimeScope Scope("detaching a thread");
  RootLambda Visitor([&](uintptr_t *Word, unsigned Kind) {
    if (TheHeap.contains(Slot(Word, Kind).target(TheHeap.Tags)))
      Visit(Word);
    return false;
  });
  Self.Locals.scan(Visitor);
}

bool isOnlyThread() {
  Lock Held(ThreadLock);
  return Threads.Attached == 1;
}

/// Other keys' destructors may still use the heap, so this one keeps asking for
/// another round. The last is left to sanitizers, which end the thread there.
void onThreadExit(void *Value) {
  Thread *Self = ThisThread;
  if (!Self)
    return;
  Self->Inhibited = 0;
  if (uintptr_t Round = addressOf(Value);
      Round < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
    leaveIfEntered(*Self);
    pthread_setspecific(ExitKey, wordAt(Round + 1));
    return;
  }
  comeBack(*Self, Self->word());
  // A handler would attach the thread again, and nothing would detach it before
  // its memory goes. The last thread may go on to run the exit functions.
  BlockSignals Blocked;
  if (!isOnlyThread())
    Blocked.keepBlocked();
  forEachObjectInLocals(*Self, [](uintptr_t *Word) { *Word = 0; });
  detachThread();
}

/// A thread that ends unannounced is otherwise noticed only by a collection.
/// Looking each time that the threads have doubled keeps this linear.
void retireEndedThreads() {
  static size_t NextLook = 64;
  if (Threads.Attached < NextLook)
    return;
  forEachThread([](Thread &T) {
    if (T.hasEnded())
      retireEndedThread(T);
  });
  NextLook = greatest(64, 2 * Threads.Attached);
}

Thread &takeRecord() {
  if (!Threads.FirstDetached)
    retireEndedThreads();
  if (Thread *Free = Threads.FirstDetached) {
    Threads.FirstDetached = Free->NextDetached;
    return *Free;
  }
  auto *New = new (mapTable(sizeof(Thread))) Thread;
  (Threads.Last ? Threads.Last->Next : Threads.First) = New;
  return *(Threads.Last = New);
}

} // namespace

bool Thread::hasEnded() const {
  return __atomic_load_n(&Life.__data.__lock, __ATOMIC_ACQUIRE) &
         FUTEX_OWNER_DIED;
}

void watchLife(Thread &Self) {
  // An emulator may have no robust mutexes. Such an ending then goes unseen.
  pthread_mutexattr_t Robust;
  pthread_mutexattr_init(&Robust);
  pthread_mutexattr_setrobust(&Robust, PTHREAD_MUTEX_ROBUST);
  if (pthread_mutex_init(&Self.Life, &Robust) != 0)
    pthread_mutex_init(&Self.Life, nullptr);
  pthread_mutexattr_destroy(&Robust);
  SP_CHECK(pthread_mutex_trylock(&Self.Life) == 0,
           "internal error: a new mutex is locked");
  Self.SystemId = pid_t(syscall(SYS_gettid));
}

void attachThread(uint32_t Number, bool Counting) {
  KeepErrno Kept;
  BlockSignals Blocked;
  // The first thread is attached before any other can be.
  if (!Threads.First) {
    SP_CHECK(pthread_key_create(&ExitKey, onThreadExit) == 0,
             "the process has no thread-specific key left for the collector");
    watchForks();
  }
  pthread_setspecific(ExitKey, wordAt(1));

  Lock Held(ThreadLock);
  waitWhileStopped();
  Thread &Self = takeRecord();
  Self.Requests =
      initialRequests() | LocalsRequest | (Counting ? CountRequest : 0U);
  Self.CleanupList = &cleanupList();
  Self.Attachments = 1;
  Self.Number = Self.OwnStack.Number = Number;
  Self.OwnStack.Runner = &Self;
  watchLife(Self);
  Self.LastTop = Self.DetachedCursor.top;
  sp_mutator_v1 = {Self.LastTop,
                   0,
                   Counting ? PollToCount : 0,
                   SP_OUTSIDE_FOREIGN,
                   TheHeap.states(),
                   TheHeap.stateMask()};
  Self.Buffer.Mutator = &sp_mutator_v1;
  Self.Buffer.Counting = Counting;
  Self.Slots = &SeedpointSlotBuffer;
  *Self.Slots = {Self.SlotStorage, Self.SlotStorage + SlotBuffer::Capacity};
  Self.become(State::Foreign);
  ++Threads.Attached;
  ThisThread = &Self;
  Lock Heap(TheHeap.Mutex);
  ++TheHeap.BufferCount;
}

void retireThread(Thread &Gone, uintptr_t Top) {
  Gone.DetachedCursor.top = Top;
  Gone.Buffer.Mutator = &Gone.DetachedCursor;
  {
    Lock Held(TheHeap.Mutex);
    Gone.Buffer.revoke(TheHeap);
    --TheHeap.BufferCount;
    TheStacks.retire(Gone);
  }
  Gone.Slots = nullptr;
  Gone.Locals.detach();
  Gone.Arguments[0] = Gone.Arguments[1] = 0;
  Gone.Inhibited = Gone.Handlers = Gone.CollectionOwed = 0;
  endInterruption(Gone);
  Gone.HashesMade = Gone.HashesInFinalizers = 0;
  Gone.HasDetoured = false;
  Gone.EnteredByAttach = Gone.DeferredSignals = 0;
  Gone.Asked = Gone.Stopped = Gone.WantsTurn = Gone.Finalizing = false;
  __atomic_store_n(&Gone.Word.Bits, uintptr_t(State::Detached),
                   __ATOMIC_RELEASE);
  Gone.NextDetached = Threads.FirstDetached;
  Threads.FirstDetached = &Gone;
  --Threads.Attached;
}

void retireEndedThread(Thread &Gone) {
  bool HasBlock = Gone.Buffer.Limit != 0;
  SP_CHECK(!HasBlock || isOutside(Gone.state()),
           "thread t%u (tid %d) ended by a bare system call in hand-managed "
           "code, and left the heap in an unknown state: call "
           "sp_thread_detach first, or pthread_exit",
           Gone.Number, Gone.SystemId);
  // The count of its pending stores went with its thread-local storage.
  Gone.MayHaveLostBarrier = true;
  retireThread(Gone, HasBlock ? Gone.LastTop : 0);
}

void detachThread() {
  Thread &Self = *ThisThread;
  KeepErrno Kept;
  probeStack();
  BlockSignals Blocked;
  Lock Held(ThreadLock);
  {
    Lock Heap(TheHeap.Mutex);
    TheHeap.Remembered.flush(*Self.Slots);
  }
  pthread_mutex_unlock(&Self.Life);
  pthread_mutex_destroy(&Self.Life);
  Self.become(State::Detached);
  retireThread(Self, sp_mutator_v1.top);
  ThisThread = nullptr;
  sp_mutator_v1 = {0, 0, 0, SP_OUTSIDE_OTHERWISE, &sp_detached_state, 0};
  SeedpointSlotBuffer = {};
  wakeCollector();
}

bool holdsObjectsInLocals(Thread &Self) {
  bool Holds = false;
  forEachObjectInLocals(Self, [&](uintptr_t *) { Holds = true; });
  return Holds;
}

void startCounting(Thread &Self) {
  Self.Buffer.Counting = true;
  Self.Buffer.publish();
  __atomic_fetch_or(&Self.Requests, CountRequest, __ATOMIC_RELAXED);
  __atomic_fetch_or(&sp_mutator_v1.poll, PollToCount, __ATOMIC_RELAXED);
}

void announceThreadLocals() {
  BlockSignals Blocked;
  Lock Held(ThreadLock);
  forEachThread([](Thread &T) {
    __atomic_fetch_or(&T.Requests, LocalsRequest, __ATOMIC_RELEASE);
  });
}

} // namespace seedpoint
