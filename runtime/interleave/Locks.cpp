// Locks, condition variables, semaphores, barriers and futexes. The tests read
// glibc's objects, whose layout has not changed in these parts since 2.25.
#include "interleave/Hooks.h"

#include "os/Threads.h"

#include <linux/futex.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/syscall.h>

namespace seedpoint::interleave {
namespace {

template <class T> T *objectOf(const Participant &Waiter) {
  return static_cast<T *>(const_cast<void *>(Waiter.Waiting.Object));
}

template <class T> T load(const volatile T &From) {
  return __atomic_load_n(&From, __ATOMIC_RELAXED);
}

EndedBy endsIf(bool Shared, EndedBy Otherwise = EndedBy::ThreadsOnly) {
  return Shared ? EndedBy::Outside : Otherwise;
}

const Participant *findBySystemId(pid_t Id) {
  for (const Participant *Each : TheTurns.Live)
    if (Each->SystemId == Id)
      return Each;
  return nullptr;
}

/// A thread whose attempt fails is likely to be spinning.
template <auto Try>
constexpr auto yieldOnFailure = [](auto *Object) {
  takeStep();
  int Status = Real<Try>(Object);
  if (Status != 0)
    yield();
  return Status;
};

//--- Mutexes ------------------------------------------------------------------

constexpr int MutexTypeMask = 3, MutexHasCeiling = 64, MutexIsShared = 128;

bool mutexIsFree(const Participant &Waiter) {
  const auto &Mutex = objectOf<pthread_mutex_t>(Waiter)->__data;
  int Type = load(Mutex.__kind) & MutexTypeMask;
  return !(load(Mutex.__lock) & FUTEX_TID_MASK) ||
         (load(Mutex.__owner) == Waiter.SystemId &&
          (Type == PTHREAD_MUTEX_RECURSIVE ||
           Type == PTHREAD_MUTEX_ERRORCHECK));
}

const Participant *mutexOwner(const Participant &Waiter) {
  return findBySystemId(
      load(objectOf<pthread_mutex_t>(Waiter)->__data.__owner));
}

int lockMutex(pthread_mutex_t *Mutex, clockid_t Clock = CLOCK_REALTIME,
              const timespec *Time = nullptr) {
  const int Kind = load(Mutex->__data.__kind);
  Wait What = {.Reason = "for a mutex",
               .Object = Mutex,
               .IsOver = mutexIsFree,
               .Blocker = mutexOwner,
               .Ends = endsIf(Kind & MutexIsShared)};
  if (!(Kind & MutexHasCeiling) && readDeadline(Clock, Time, What.Until) &&
      await(What) == WaitResult::TimedOut)
    return ETIMEDOUT;
  return Time ? Real<pthread_mutex_clocklock>(Mutex, Clock, Time)
              : Real<pthread_mutex_lock>(Mutex);
}

pthread_mutex_t *toPosix(mtx_t *Mutex) {
  return reinterpret_cast<pthread_mutex_t *>(Mutex);
}

//--- Condition variables ------------------------------------------------------

constexpr unsigned ConditionIsShared = 1, ConditionIsMonotonic = 2;

/// The real variable is never waited on. A wait that is disturbed or released
/// returns early, as POSIX allows.
int waitOnCondition(pthread_cond_t *Condition, pthread_mutex_t *Mutex,
                    clockid_t Clock = CLOCK_REALTIME,
                    const timespec *Time = nullptr) {
  Wait What = {.Reason = "on a condition variable",
               .Object = Condition,
               .EndsIfDisturbed = true};
  if (load(Condition->__data.__wrefs) & ConditionIsShared ||
      !readDeadline(Clock, Time, What.Until))
    return Time ? Real<pthread_cond_clockwait>(Condition, Mutex, Clock, Time)
                : Real<pthread_cond_wait>(Condition, Mutex);
  pthread_testcancel();
  if (int Error = pthread_mutex_unlock(Mutex))
    return Error;
  WaitResult Result = await(What);
  if (int Error = lockMutex(Mutex))
    return Error;
  if (Result != WaitResult::Over)
    pthread_testcancel();
  return Result == WaitResult::TimedOut ? ETIMEDOUT : 0;
}

int waitUntil(pthread_cond_t *Condition, pthread_mutex_t *Mutex,
              const timespec *Time) {
  bool Monotonic = load(Condition->__data.__wrefs) & ConditionIsMonotonic;
  return waitOnCondition(Condition, Mutex,
                         Monotonic ? CLOCK_MONOTONIC : CLOCK_REALTIME, Time);
}

int signalOne(pthread_cond_t *Condition) {
  wake(Condition, 1);
  return Real<pthread_cond_signal>(Condition);
}

int signalAll(pthread_cond_t *Condition) {
  wake(Condition, SIZE_MAX);
  return Real<pthread_cond_broadcast>(Condition);
}

pthread_cond_t *toPosix(cnd_t *Condition) {
  return reinterpret_cast<pthread_cond_t *>(Condition);
}

//--- Read-write locks and spin locks ------------------------------------------

const Participant *writerOf(const Participant &Waiter) {
  pid_t Id = load(objectOf<pthread_rwlock_t>(Waiter)->__data.__cur_writer);
  return Id ? findBySystemId(Id) : nullptr;
}

/// The writer's own attempt fails at once, with EDEADLK.
template <auto Try> bool rwlockIsFree(const Participant &Waiter) {
  auto *Lock = objectOf<pthread_rwlock_t>(Waiter);
  if (load(Lock->__data.__cur_writer) == Waiter.SystemId)
    return true;
  int Error = Real<Try>(Lock);
  if (!Error)
    pthread_rwlock_unlock(Lock);
  return Error != EBUSY;
}

template <bool Writes>
int lockRwlock(pthread_rwlock_t *Lock, clockid_t Clock, const timespec *Time) {
  Wait What = {.Reason = "for a read-write lock",
               .Object = Lock,
               .IsOver = Writes ? rwlockIsFree<pthread_rwlock_trywrlock>
                                : rwlockIsFree<pthread_rwlock_tryrdlock>,
               .Blocker = writerOf,
               .Ends = endsIf(Lock->__data.__shared)};
  if (readDeadline(Clock, Time, What.Until) &&
      await(What) == WaitResult::TimedOut)
    return ETIMEDOUT;
  if (!Time)
    return Writes ? Real<pthread_rwlock_wrlock>(Lock)
                  : Real<pthread_rwlock_rdlock>(Lock);
  return Writes ? Real<pthread_rwlock_clockwrlock>(Lock, Clock, Time)
                : Real<pthread_rwlock_clockrdlock>(Lock, Clock, Time);
}

template <bool Writes>
constexpr auto lockRwlockUntil =
    [](pthread_rwlock_t *Lock, const timespec *Time = nullptr) {
      return lockRwlock<Writes>(Lock, CLOCK_REALTIME, Time);
    };

/// The lock does not say whether another process shares it.
int lockSpinLock(pthread_spinlock_t *Lock) {
  await({.Reason = "for a spin lock",
         .Object = const_cast<const int *>(Lock),
         .IsOver =
             [](const Participant &Waiter) {
               auto *Own = objectOf<pthread_spinlock_t>(Waiter);
               return Real<pthread_spin_trylock>(Own) == 0 &&
                      pthread_spin_unlock(Own) == 0;
             },
         .Ends = EndedBy::Outside});
  return Real<pthread_spin_lock>(Lock);
}

//--- Semaphores, barriers and once --------------------------------------------

struct SemaphoreLayout {
  uint64_t ValueAndWaiters;
  int Shared;
};

struct BarrierLayout {
  unsigned Entered, Round, Count;
  int Shared;
};

int waitOnSemaphore(sem_t *Semaphore, clockid_t Clock = CLOCK_REALTIME,
                    const timespec *Time = nullptr) {
  Wait What = {
      .Reason = "on a semaphore",
      .Object = Semaphore,
      .IsOver =
          [](const Participant &Waiter) {
            int Value = 0;
            return sem_getvalue(objectOf<sem_t>(Waiter), &Value) != 0 ||
                   Value > 0;
          },
      .Ends = endsIf(reinterpret_cast<SemaphoreLayout *>(Semaphore)->Shared,
                     EndedBy::Handlers),
      .Interruption = Time ? OnSignal::Fail : OnSignal::FailUnlessRestart,
      .Cancellable = true};
  if (readDeadline(Clock, Time, What.Until))
    if (WaitResult Result = await(What);
        Result == WaitResult::TimedOut || Result == WaitResult::Interrupted)
      return failWith(Result == WaitResult::TimedOut ? ETIMEDOUT : EINTR);
  return Time ? Real<sem_clockwait>(Semaphore, Clock, Time)
              : Real<sem_wait>(Semaphore);
}

/// The real barrier is used only if all of a round's threads are released.
int waitAtBarrier(pthread_barrier_t *Barrier) {
  const auto &Layout = *reinterpret_cast<BarrierLayout *>(Barrier);
  if (!Layout.Shared && Layout.Count > 1) {
    if (wake(Barrier, SIZE_MAX, Layout.Count - 1))
      return PTHREAD_BARRIER_SERIAL_THREAD;
    if (await({.Reason = "at a barrier", .Object = Barrier}) ==
        WaitResult::Over)
      return 0;
  }
  return Real<pthread_barrier_wait>(Barrier);
}

int runOnce(pthread_once_t *Once, void (*Function)()) {
  constexpr int InProgress = 1, Done = 2;
  if (!(load(*Once) & Done))
    await({.Reason = "for another thread's call of a once function",
           .Object = Once,
           .IsOver = [](const Participant &Waiter) {
             return !(load(*objectOf<pthread_once_t>(Waiter)) & InProgress);
           }});
  return Real<pthread_once>(Once, Function);
}

//--- Futexes ------------------------------------------------------------------

/// A thread whose word has changed might have entered the kernel that late, so
/// its wait may end even if nobody is seen to wake it.
bool waitOnFutex(const uint32_t *Word, int Operation, uint32_t Expected,
                 const timespec *Time, long &Status) {
  const bool Relative = (Operation & FUTEX_CMD_MASK) == FUTEX_WAIT;
  Wait What = {
      .Reason = "on a futex",
      .Object = Word,
      .IsOver =
          [](const Participant &Waiter) {
            return load(*objectOf<uint32_t>(Waiter)) != Waiter.Waiting.Value;
          },
      .Value = Expected,
      .Ends = Operation & FUTEX_PRIVATE_FLAG || !isInSharedMemory(Word)
                  ? EndedBy::Handlers
                  : EndedBy::Outside,
      .Interruption = Time ? OnSignal::Fail : OnSignal::FailUnlessRestart};
  if (!Word || (Time && !isValid(Time)) || load(*Word) != Expected)
    return false;
  if (Time)
    What.Until = Relative ? deadlineAfter(toNanoseconds(*Time))
                          : deadlineAt(Operation & FUTEX_CLOCK_REALTIME
                                           ? CLOCK_REALTIME
                                           : CLOCK_MONOTONIC,
                                       *Time);
  WaitResult Result = await(What);
  Status = Result == WaitResult::Over       ? 0
           : Result == WaitResult::TimedOut ? failWith(ETIMEDOUT)
           : Result == WaitResult::Released ? 0
                                            : failWith(EINTR);
  return Result != WaitResult::Released;
}

/// The C++ and Rust libraries build their waits on this.
long systemCall(long Number, long A, long B, long C, long D, long E, long F) {
  const int Command = int(B) & FUTEX_CMD_MASK;
  const auto *Word = reinterpret_cast<const uint32_t *>(A);
  long Result = 0;
  // The collector waits in this way for its helpers, which need no turn.
  if (Number == SYS_futex && RuntimeDepth && !(B & FUTEX_PRIVATE_FLAG)) {
    HoldOthers Held;
    return Real<syscall>(Number, A, B, C, D, E, F);
  }
  if (Number == SYS_futex && hasTurn()) {
    CalledFrom = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
    if (Command == FUTEX_WAIT || Command == FUTEX_WAIT_BITSET) {
      if (waitOnFutex(Word, int(B), uint32_t(C),
                      reinterpret_cast<const timespec *>(D), Result))
        return Result;
      Result = 0;
    } else if (Command == FUTEX_WAKE) {
      Result = long(wake(Word, uint32_t(C)));
    } else {
      // The other operations choose among the waiters, or move them.
      wake(Word, SIZE_MAX);
    }
  }
  return Result + Real<syscall>(Number, A, B, C, D, E, F);
}

} // namespace

void addLockHooks(HookList &Hooks) {
  SP_HOOK(pthread_mutex_lock, [](auto *Mutex) { return lockMutex(Mutex); });
  SP_HOOK(pthread_mutex_timedlock, [](auto *Mutex, auto *Time) {
    return lockMutex(Mutex, CLOCK_REALTIME, Time);
  });
  SP_HOOK(pthread_mutex_clocklock, lockMutex);
  SP_HOOK(pthread_mutex_trylock, yieldOnFailure<pthread_mutex_trylock>);
  SP_HOOK(mtx_lock,
          [](auto *Mutex) { return toC11(lockMutex(toPosix(Mutex))); });
  SP_HOOK(mtx_timedlock, [](auto *Mutex, auto *Time) {
    return toC11(lockMutex(toPosix(Mutex), CLOCK_REALTIME, Time));
  });
  SP_HOOK(mtx_trylock, yieldOnFailure<mtx_trylock>);

  SP_HOOK(pthread_cond_wait, [](auto *Condition, auto *Mutex) {
    return waitOnCondition(Condition, Mutex);
  });
  SP_HOOK(pthread_cond_timedwait, waitUntil);
  SP_HOOK(pthread_cond_clockwait, waitOnCondition);
  SP_HOOK(pthread_cond_signal, signalOne);
  SP_HOOK(pthread_cond_broadcast, signalAll);
  SP_HOOK(cnd_wait, [](auto *Condition, auto *Mutex) {
    return toC11(waitOnCondition(toPosix(Condition), toPosix(Mutex)));
  });
  SP_HOOK(cnd_timedwait, [](auto *Condition, auto *Mutex, auto *Time) {
    return toC11(waitUntil(toPosix(Condition), toPosix(Mutex), Time));
  });
  SP_HOOK(cnd_signal,
          [](auto *Condition) { return toC11(signalOne(toPosix(Condition))); });
  SP_HOOK(cnd_broadcast,
          [](auto *Condition) { return toC11(signalAll(toPosix(Condition))); });

  SP_HOOK(pthread_rwlock_rdlock, lockRwlockUntil<false>);
  SP_HOOK(pthread_rwlock_wrlock, lockRwlockUntil<true>);
  SP_HOOK(pthread_rwlock_timedrdlock, lockRwlockUntil<false>);
  SP_HOOK(pthread_rwlock_timedwrlock, lockRwlockUntil<true>);
  SP_HOOK(pthread_rwlock_clockrdlock, lockRwlock<false>);
  SP_HOOK(pthread_rwlock_clockwrlock, lockRwlock<true>);
  SP_HOOK(pthread_rwlock_tryrdlock, yieldOnFailure<pthread_rwlock_tryrdlock>);
  SP_HOOK(pthread_rwlock_trywrlock, yieldOnFailure<pthread_rwlock_trywrlock>);
  SP_HOOK(pthread_spin_lock, lockSpinLock);
  SP_HOOK(pthread_spin_trylock, yieldOnFailure<pthread_spin_trylock>);

  SP_HOOK(sem_wait, [](auto *Semaphore) { return waitOnSemaphore(Semaphore); });
  SP_HOOK(sem_timedwait, [](auto *Semaphore, auto *Time) {
    return waitOnSemaphore(Semaphore, CLOCK_REALTIME, Time);
  });
  SP_HOOK(sem_clockwait, waitOnSemaphore);
  SP_HOOK(sem_trywait, yieldOnFailure<sem_trywait>);
  SP_HOOK(pthread_barrier_wait, waitAtBarrier);
  SP_HOOK(pthread_once, runOnce);
  SP_HOOK(call_once, [](once_flag *Once, void (*Function)()) {
    runOnce(&Once->__data, Function);
  });
  Hooks.add<syscall>("syscall", systemCall);

  SP_HOOK(flockfile, [](FILE *Stream) {
    while (ftrylockfile(Stream) != 0)
      if (yield(), !hasTurn())
        return Real<flockfile>(Stream);
    ++Self->LockedStreams;
  });
  SP_HOOK(funlockfile, [](FILE *Stream) {
    Self->LockedStreams -= Self->LockedStreams != 0;
    Real<funlockfile>(Stream);
  });
}

} // namespace seedpoint::interleave
