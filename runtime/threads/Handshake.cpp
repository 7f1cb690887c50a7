// A thread sets its Stopped flag to say that it will not touch the heap, and
// the collector sets StopWanted to say that it is about to. Each writes its own
// flag and then reads the other's, all sequentially consistent, so at least one
// sees the other. Either the collector sees a running thread, and waits for it,
// or the thread sees the request before it touches anything, and stops again.
// So a blocking call costs two atomic stores and no lock.
//
// No wake-up is lost: a thread that stops and sees a request takes the lock to
// signal, and the collector reads the flags under that lock before it sleeps.
// A flag's store also publishes all that its thread wrote before.
//
// Nobody starves: turns go by ticket, and one starts only when all the threads
// that the last one held up are running again.
#include "threads/Handshake.h"

#include "base/Condition.h"

namespace seedpoint {
namespace {

constexpr unsigned PatienceSeconds = 3;

struct Handshake {
  /// Guards all this and the list of threads. A turn holds it but to wait.
  pthread_mutex_t Guard = PTHREAD_MUTEX_INITIALIZER;
  Condition ThreadStopped, WorldResumed, TurnOver;
  uint64_t NextTicket = 0, Serving = 0;
  /// These two are atomic.
  bool StopWanted = false;
  uint32_t HeldUp = 0;
} World;

template <class T> T load(const T &Flag) {
  return __atomic_load_n(&Flag, __ATOMIC_SEQ_CST);
}
void store(bool &Flag, bool Value) {
  __atomic_store_n(&Flag, Value, __ATOMIC_SEQ_CST);
}

void setPoll(MutatorThread &T, bool Stop) {
  __atomic_store_n(&T.Buffer.Mutator->poll,
                   (T.Buffer.Counting ? PollToCount : 0) |
                       (Stop ? PollToStop : 0),
                   __ATOMIC_RELAXED);
}

bool allStopped() {
  bool All = true;
  forEachThread([&](MutatorThread &T) { All &= load(T.Stopped); });
  return All;
}

void nameLatecomers() {
  forEachThread([](MutatorThread &T) {
    if (!load(T.Stopped))
      print("warning: a collection has waited %u seconds for thread t%u (tid "
            "%d), which is in native code or an inhibit region; make long "
            "native calls through sp_blocking",
            PatienceSeconds, T.Number, T.SystemId);
  });
}

} // namespace

void suspendThread(MutatorThread &Self, const Frame &Top) {
  Self.Locals.refresh();
  Self.Top = Top;
  Self.Buffer.Mutator->limit = 0;
  store(Self.Stopped, true);
  if (load(World.StopWanted)) {
    Lock Held(World.Guard);
    World.ThreadStopped.wakeAll();
  }
}

void resumeThread(MutatorThread &Self) {
  store(Self.Stopped, false);
  if (load(World.StopWanted)) {
    store(Self.Stopped, true);
    __atomic_fetch_add(&World.HeldUp, 1, __ATOMIC_SEQ_CST);
    Lock Held(World.Guard);
    World.ThreadStopped.wakeAll();
    while (load(World.StopWanted))
      World.WorldResumed.wait(World.Guard);
    store(Self.Stopped, false);
    if (__atomic_sub_fetch(&World.HeldUp, 1, __ATOMIC_SEQ_CST) == 0)
      World.TurnOver.wakeAll();
  }
  Self.Buffer.publish();
}

void enlistThread(MutatorThread &Self) {
  Lock Held(World.Guard);
  MutatorThread **Link = &FirstThread;
  while (*Link)
    Link = &(*Link)->Next;
  *Link = &Self;
  setPoll(Self, /*Stop=*/false);
}

void delistThread(MutatorThread &Self) {
  Lock Held(World.Guard);
  MutatorThread **Link = &FirstThread;
  while (*Link != &Self)
    Link = &(*Link)->Next;
  *Link = Self.Next;
  World.ThreadStopped.wakeAll();
}

void resetHandshake() {
  World = {};
  forEachThread([](MutatorThread &T) { setPoll(T, /*Stop=*/false); });
}

WorldTurn::WorldTurn(MutatorThread *Self, const Frame &Top) : Self(Self) {
  if (Self)
    suspendThread(*Self, Top);
  pthread_mutex_lock(&World.Guard);
  uint64_t Ticket = World.NextTicket++;
  while (World.Serving != Ticket || load(World.HeldUp))
    World.TurnOver.wait(World.Guard);
}

void WorldTurn::stopWorld() {
  store(World.StopWanted, true);
  forEachThread([](MutatorThread &T) { setPoll(T, /*Stop=*/true); });
  for (bool Named = false; !allStopped();) {
    if (!World.ThreadStopped.wait(World.Guard, Named ? 0 : PatienceSeconds)) {
      nameLatecomers();
      Named = true;
    }
  }
  pthread_mutex_lock(&HeapLock);
  WorldStopped = true;
  forEachThread([](MutatorThread &T) {
    setPoll(T, /*Stop=*/false);
    T.Buffer.seal();
    flushSlotBuffer(*T.Slots);
  });
}

WorldTurn::~WorldTurn() {
  if (WorldStopped) {
    pthread_mutex_unlock(&HeapLock);
    store(World.StopWanted, false);
    World.WorldResumed.wakeAll();
  }
  if (Self) {
    store(Self->Stopped, false);
    Self->Buffer.publish();
  }
  ++World.Serving;
  World.TurnOver.wakeAll();
  pthread_mutex_unlock(&World.Guard);
}

} // namespace seedpoint
