// The list of the threads that take turns, and what can be asked of each.
#include "interleave/Hooks.h"
#include "results/Stacks.h"

#include <linux/futex.h>
#include <new>
#include <sys/syscall.h>

namespace seedpoint::interleave {

TurnsLock::TurnsLock() {
  sigset_t All;
  sigfillset(&All);
  pthread_sigmask(SIG_BLOCK, &All, &Before);
  ++RuntimeDepth;
  TheTurns.Lock.lock();
}

TurnsLock::~TurnsLock() {
  TheTurns.Lock.unlock();
  --RuntimeDepth;
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
}

HoldOthers::HoldOthers() {
  ++RuntimeDepth;
  __atomic_fetch_add(&TheTurns.Reports, 1, __ATOMIC_RELAXED);
}

HoldOthers::~HoldOthers() {
  __atomic_fetch_sub(&TheTurns.Reports, 1, __ATOMIC_RELAXED);
  --RuntimeDepth;
}

bool sleepWhileZero(uint32_t &Word, uint64_t Limit) {
  const timespec Time = toTimespec(Limit);
  while (!__atomic_load_n(&Word, __ATOMIC_ACQUIRE))
    if (Real<syscall>(SYS_futex, &Word, FUTEX_WAIT_BITSET_PRIVATE, 0,
                      Limit == Never ? nullptr : &Time, nullptr,
                      FUTEX_BITSET_MATCH_ANY) != 0 &&
        errno != EAGAIN)
      return errno != EINTR;
  return true;
}

void setAndWake(uint32_t &Word) {
  __atomic_store_n(&Word, 1, __ATOMIC_SEQ_CST);
  Real<syscall>(SYS_futex, &Word, FUTEX_WAKE_PRIVATE, 1);
}

bool isOver(const Participant &Thread) {
  return Thread.Woken ||
         (Thread.Waiting.IsOver && Thread.Waiting.IsOver(Thread));
}

bool canRun(const Participant &Thread) {
  return Thread.Disturbed || hasPassed(Thread.Waiting.Until) || isOver(Thread);
}

bool othersMayRun(const Participant *Than) {
  for (const Participant *Each : TheTurns.Live)
    if (Each != Than &&
        (Each->Waiting.Until.Virtual != Never ||
         Each->Waiting.Ends == EndedBy::Outside || canRun(*Each)))
      return true;
  return false;
}

void stackOf(const Participant &Thread, protocol::Stack &Out) {
  constexpr size_t Most = 2 * protocol::MaxFrames;
  uintptr_t Calls[Most];
  size_t Count = Thread.Top.PC ? collectStack(Thread.Top, Calls, Most) : 0;
  size_t Ours = 0;
  while (Ours < Count && Calls[Ours] != Thread.CalledFrom - 1)
    ++Ours;
  if (Ours == Count)
    Ours = 0;
  setStack(Out, Calls + Ours, Count - Ours);
}

size_t wake(const void *Object, size_t Count, size_t AtLeast) {
  const auto Waits = [&](const Participant *Each) {
    return Each->IsWaiting && !Each->Woken && Each->Waiting.Object == Object;
  };
  size_t Waiters = 0;
  for (const Participant *Each : TheTurns.Live)
    Waiters += Waits(Each);
  if (Waiters < AtLeast)
    return 0;
  TurnsLock Held;
  if (phase() != Phase::InTurns)
    return 0;
  if (Count >= Waiters) {
    for (Participant *Each : TheTurns.Live)
      Each->Woken |= Waits(Each);
    return Waiters;
  }
  for (size_t Done = 0; Done < Count; ++Done) {
    Participant *Oldest = nullptr;
    for (Participant *Each : TheTurns.Live)
      if (Waits(Each) && (!Oldest || Each->Ticket < Oldest->Ticket))
        Oldest = Each;
    Oldest->Woken = true;
  }
  return Count;
}

Participant &newParticipant(uint32_t Number) {
  TurnsLock Held;
  void *Memory = TheTurns.Free;
  if (Memory)
    TheTurns.Free = TheTurns.Free->NextFree;
  else
    Memory = mapTable(sizeof(Participant));
  auto *New = new (Memory) Participant;
  New->Number = Number;
  New->IsWaiting = true;
  New->Summoned = phase() == Phase::Released;
  TheTurns.Live.push(New);
  return *New;
}

void freeParticipant(Participant &Gone) {
  SP_ASSERT(TheTurns.Lock.isHeld());
  TheTurns.Live.filter([&](Participant *Each) { return Each != &Gone; });
  Gone.NextFree = TheTurns.Free;
  TheTurns.Free = &Gone;
}

} // namespace seedpoint::interleave
