// A thread that comes back from outside makes itself Running and then reads its
// requests. The collector sets a StopRequest and then reads the thread's state.
// Between its two steps it has the kernel run a memory barrier on every thread,
// so at least one side sees the other's write, and the thread needs no fence.
// Either the collector sees a running thread and waits for it, or the thread
// sees the request before it touches anything, and waits for ThreadLock.
//
// The collector reads states under that lock. So a thread that it finds outside
// stays there, and its frames stay as they are, until the world resumes.
//
// A thread that goes outside may miss the request and wake nobody, so the
// collector also looks again after a short time.
//
// A thread that has stopped may hold a lock that a running one is waiting for,
// as when a signal handler stops it inside malloc. So a collector that has
// waited long lets the stopped threads run for a moment, and then asks again.
//
// Nobody starves. Threads wait in one queue, each wakes the next as it resumes,
// and no new turn starts until one of those that the last turn held up has run.
// Threads that would find no processor stay asleep, and cost the next stop
// nothing.
#include "threads/Handshake.h"

#include "base/Cancellation.h"
#include "interleave/Interleave.h"
#include "os/MemoryLimits.h"
#include "threads/Handlers.h"
#include "threads/RaceDetector.h"
#include "threads/Transitions.h"

#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace seedpoint {
namespace {

constexpr long FirstWaitMicroseconds = 100, LongestWaitMicroseconds = 10'000;
/// The time between respites doubles, so threads that are merely slow to stop
/// do all stop in the end.
constexpr long FirstRespiteAfter = 50'000, RespiteMicroseconds = 2000;

struct Waiter {
  uint32_t Woken = 0;
  Waiter *Next = nullptr;
};

/// ThreadLock guards all but Arrivals.
struct Handshake {
  /// A thread is collecting. It wants the others stopped, but for a respite.
  bool TurnTaken = false;
  bool StopWanted = false;
  /// A thread that the last stop held up has been woken, and has yet to run.
  bool RunOwed = false;
  Waiter *First = nullptr, *Last = nullptr;
  /// The threads that were asked to stop, and have not parked since.
  size_t Awaited = 0;
  /// Atomic. The collector sleeps on it.
  uint32_t Arrivals = 0;
} World;

enum class Barrier { Unknown, Kernel, OwnFence } BarrierKind = Barrier::Unknown;
void *CollectorStackTop = nullptr;

void sleepFor(long Microseconds) {
  timespec Time = {0, Microseconds * 1000};
  nanosleep(&Time, nullptr);
}

void wakeOne(uint32_t &Word) {
  syscall(SYS_futex, &Word, FUTEX_WAKE_PRIVATE, 1);
}

/// A thread that was woken in vain keeps its place at the front.
void sleepInQueue(bool AtFront) {
  Waiter Self;
  if (!World.First)
    World.First = World.Last = &Self;
  else if (AtFront)
    Self.Next = World.First, World.First = &Self;
  else
    World.Last = World.Last->Next = &Self;

  pthread_mutex_unlock(&ThreadLock);
  while (!__atomic_load_n(&Self.Woken, __ATOMIC_ACQUIRE))
    syscall(SYS_futex, &Self.Woken, FUTEX_WAIT_PRIVATE, 0, nullptr);
  pthread_mutex_lock(&ThreadLock);
  World.RunOwed = false;
}

/// Releases ThreadLock, and wakes the first in the queue. A futex may be woken
/// after its memory has gone, since every waiter expects to wake in vain.
void unlockAndWakeNext() {
  Waiter *Next = World.First;
  if (Next) {
    World.First = Next->Next;
    __atomic_store_n(&Next->Woken, 1, __ATOMIC_RELEASE);
  }
  pthread_mutex_unlock(&ThreadLock);
  if (Next)
    wakeOne(Next->Woken);
}

/// Returns whether it slept, and so must wake the next.
bool sleepWhileStopped() {
  bool Slept = false;
  for (; World.StopWanted; Slept = true)
    sleepInQueue(Slept);
  return Slept;
}

void setPoll(Thread &T, bool Stop) {
  T.Asked = Stop;
  __atomic_store_n(&T.Buffer.Mutator->poll,
                   (T.Buffer.Counting ? PollToCount : 0) |
                       (Stop ? PollToStop : 0) |
                       (T.collectionOwed() ? PollToCollect : 0),
                   __ATOMIC_RELAXED);
}

void noteArrival(Thread &Self) {
  if (!Self.Asked || Self.Stopped || !World.Awaited)
    return;
  if (--World.Awaited == 0)
    wakeCollector();
}

void resumeAfterStop(Thread &Self) {
  noteArrival(Self);
  bool Slept = sleepWhileStopped();
  Self.become(State::Running);
  if (Slept)
    unlockAndWakeNext();
  else
    pthread_mutex_unlock(&ThreadLock);
}

Frame topOf(StateWord Word) {
  if (!isOutside(Word.state()))
    return *Word.place<Frame>();
  const auto *Call = Word.place<Transition>();
  return Call ? callerOf(*Call) : Frame{};
}

/// The code that a signal interrupted is at no safepoint, so its thread is not
/// stopped, whatever the handler calls. A thread checks that before it parks.
bool countsAsStopped(const Thread &T, StateWord Word) {
  if (!isOutside(Word.state()))
    return Word.state() == State::Parked || Word.state() == State::Collecting;
  Frame Top = topOf(Word);
  return !Top.PC || !T.stack().isInSignalHandler(Top);
}

/// Notes the threads that have stopped, and asks the rest to.
bool gatherThreads() {
  World.Awaited = 0;
  forEachThread([](Thread &T) {
    if (T.Stopped)
      return;
    if (T.hasEnded())
      return retireEndedThread(T);
    if (StateWord Word = T.word(); countsAsStopped(T, Word)) {
      T.Top = topOf(Word);
      T.Stopped = true;
      return;
    }
    // A loop whose only safepoint is an allocation finds its buffer full.
    setPoll(T, /*Stop=*/true);
    __atomic_store_n(&T.Buffer.Mutator->limit, 0, __ATOMIC_RELAXED);
    ++World.Awaited;
  });
  return !World.Awaited;
}

void requestStop() {
  World.StopWanted = true;
  if (Threads.Attached == (ThisThread ? 1 : 0))
    return;
  forEachThread([](Thread &T) {
    __atomic_fetch_or(&T.Requests, StopRequest, __ATOMIC_SEQ_CST);
  });
  SP_CHECK(
      BarrierKind == Barrier::OwnFence ||
          syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0,
      "the system has stopped allowing membarrier, which the collector "
      "needs in a program with threads");
}

void withdrawStop() {
  forEachThread([](Thread &T) {
    T.Stopped = false;
    if (T.Asked)
      setPoll(T, /*Stop=*/false);
    if (T.requests() & StopRequest)
      __atomic_fetch_and(&T.Requests, ~StopRequest, __ATOMIC_RELEASE);
  });
  World.StopWanted = false;
}

void letOthersRun() {
  withdrawStop();
  // One that wants a turn of its own would not wake the next.
  while (Waiter *Next = World.First) {
    World.First = Next->Next;
    __atomic_store_n(&Next->Woken, 1, __ATOMIC_RELEASE);
    wakeOne(Next->Woken);
  }
  pthread_mutex_unlock(&ThreadLock);
  sleepForRespite();
  pthread_mutex_lock(&ThreadLock);
  requestStop();
}

bool waitForThreads(LatecomerWatch &Latecomers) {
  long Wait = FirstWaitMicroseconds, Waited = 0,
       NextRespite = FirstRespiteAfter;
  for (;;) {
    uint32_t Seen = __atomic_load_n(&World.Arrivals, __ATOMIC_ACQUIRE);
    if (gatherThreads())
      return true;
    if (Latecomers.givesUp(Waited))
      return false;
    pthread_mutex_unlock(&ThreadLock);
    timespec Time = {0, Wait * 1000};
    bool TimedOut = syscall(SYS_futex, &World.Arrivals, FUTEX_WAIT_PRIVATE,
                            Seen, &Time) != 0 &&
                    errno == ETIMEDOUT;
    pthread_mutex_lock(&ThreadLock);
    if (!TimedOut)
      continue;
    Waited += Wait;
    if (Waited >= NextRespite) {
      NextRespite *= 2;
      letOthersRun();
    }
    Wait = long(least(2 * Wait, LongestWaitMicroseconds));
  }
}

/// With no record of which stores had no barrier, any old object may have one.
void rememberOldObjects() {
  // A dead object's slots must never be read.
  TheHeap.sweepSome(SIZE_MAX);
  TheHeap.forEachObject([](Ref Object) {
    if (TheHeap.isOld(Object))
      TheHeap.Remembered.add(Object);
  });
}

/// The caller holds ThreadLock, and still does if this gives up.
bool stopWorld(LatecomerWatch &Latecomers) {
  World.TurnTaken = true;
  requestStop();
  if (!waitForThreads(Latecomers))
    return false;
  races::after(races::WentOutside);

  pthread_mutex_lock(&TheHeap.Mutex);
  bool BarrierLost = false;
  for (Thread *T = Threads.First; T; T = T->Next) {
    if (T->Asked)
      setPoll(*T, /*Stop=*/false);
    T->Buffer.seal(TheHeap);
    sealHandlerBuffers(*T);
    if (T->Slots)
      TheHeap.Remembered.flush(*T->Slots);
    BarrierLost |= T->MayHaveLostBarrier;
    T->MayHaveLostBarrier = false;
  }
  if (BarrierLost)
    rememberOldObjects();
  pthread_mutex_unlock(&ThreadLock);
  return true;
}

/// Trace callbacks and scanners run on it too, so it is as large as a thread's.
void *collectorStackTop() {
  if (!CollectorStackTop) {
    size_t Bytes = alignUp(least(8 << 20, addressLimit() / 256), pageSize());
    auto *Stack = static_cast<char *>(mapTable(pageSize() + Bytes));
    mprotect(Stack, pageSize(), PROT_NONE);
    CollectorStackTop = Stack + pageSize() + Bytes;
  }
  return CollectorStackTop;
}

} // namespace

void sleepForRespite() { sleepFor(RespiteMicroseconds); }

void wakeCollector() {
  KeepErrno Kept;
  __atomic_fetch_add(&World.Arrivals, 1, __ATOMIC_RELEASE);
  wakeOne(World.Arrivals);
}

void waitWhileStopped() {
  while (sleepWhileStopped()) {
    unlockAndWakeNext();
    pthread_mutex_lock(&ThreadLock);
  }
}

uint32_t initialRequests() {
  // Registering takes milliseconds once a process has a second thread.
  if (BarrierKind == Barrier::Unknown)
    BarrierKind = syscall(SYS_membarrier,
                          MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0
                      ? Barrier::Kernel
                      : Barrier::OwnFence;
  return BarrierKind == Barrier::OwnFence || races::areWatched()
             ? uint32_t(FenceRequest)
             : 0;
}

void park(Thread &Self, const Frame &Top) {
  probeStack();
  DeferCancellation Deferred;
  KeepErrno Kept;
  BlockSignals Blocked;
  refreshLocals(Self);
  pthread_mutex_lock(&ThreadLock);
  Self.become({State::Parked, &Top});
  resumeAfterStop(Self);
}

void parkForTurn(Thread &Self, const Frame &Top) {
  probeStack();
  DeferCancellation Deferred;
  KeepErrno Kept;
  BlockSignals Blocked;
  refreshLocals(Self);
  Self.become({State::Parked, &Top});
  interleave::offerTurn(Top);
  pthread_mutex_lock(&ThreadLock);
  resumeAfterStop(Self);
}

void waitOnReturn(Thread &Self, StateWord Outside) {
  DeferCancellation Deferred;
  KeepErrno Kept;
  BlockSignals Blocked;
  pthread_mutex_lock(&ThreadLock);
  if (World.StopWanted && isOutside(Outside.state()) &&
      (Self.Stopped || countsAsStopped(Self, Outside))) {
    Self.become(Outside);
    return resumeAfterStop(Self);
  }
  // A thread between two states cannot say where its frames begin. This stop
  // has read that already, but the next must find the thread running and wait.
  while (Self.Stopped) {
    pthread_mutex_unlock(&ThreadLock);
    sleepFor(FirstWaitMicroseconds);
    pthread_mutex_lock(&ThreadLock);
  }
  pthread_mutex_unlock(&ThreadLock);
}

void resetHandshake() {
  World = {};
  forEachThread([](Thread &T) {
    T.Requests &= ~StopRequest;
    T.Stopped = false;
    setPoll(T, /*Stop=*/false);
  });
}

WorldTurn::WorldTurn(Thread *Self, const Frame &Top) : Self(Self), Top(Top) {
  if (Self)
    refreshLocals(*Self);
  pthread_mutex_lock(&ThreadLock);
  if (Self) {
    Self->become({State::Parked, &Top});
    Self->WantsTurn = true;
    noteArrival(*Self);
  }
  for (bool Slept = false; World.TurnTaken || (World.RunOwed && !Slept);
       Slept = true)
    sleepInQueue(Slept);
  if (Self)
    Self->become({State::Collecting, &Top});
}

bool WorldTurn::stopWorldFor(void (*Work)(void *), void *Argument,
                             Patience Wait) {
  LatecomerWatch Latecomers(Wait);
  if (Latecomers.givesUpAtOnce())
    return false;
  AskedToStop = true;
  auto Job = [&] {
    WorldStopped = stopWorld(Latecomers);
    if (WorldStopped)
      Work(Argument);
  };
  seedpointOnStack([](void *Own) { (*static_cast<decltype(Job) *>(Own))(); },
                   &Job, collectorStackTop());
  return WorldStopped;
}

WorldTurn::~WorldTurn() {
  if (WorldStopped) {
    races::before(races::WorldResumed);
    pthread_mutex_unlock(&TheHeap.Mutex);
    pthread_mutex_lock(&ThreadLock);
  }
  if (AskedToStop) {
    withdrawStop();
    World.TurnTaken = false;
    World.RunOwed = World.First;
  }
  if (Self) {
    Self->WantsTurn = false;
    Self->become({State::Parked, &Top});
    Self->become(State::Running);
  }
  unlockAndWakeNext();
}

} // namespace seedpoint
