// One thread has the turn, and every other sleeps on a word of its own.
//
// A thread numbers its STEPS: its safepoints, and its calls that may wait for
// another thread. The turn changes hands only at a step. A call that would
// block does not reach the C library. It leaves a Wait, which any thread can
// test, and is made for real once it can no longer block. So locks and pipes
// keep their own state, and nothing need hear of an unlock or a write.
//
// Only the thread with the turn changes what those tests read, so what happens
// next depends on nothing but the steps so far. Where that stops being true, as
// when a thread blocks unseen or a signal comes from outside, the threads are
// RELEASED: each makes its call for real, and they run freely from then on.
#ifndef SEEDPOINT_INTERLEAVE_TURNS_H
#define SEEDPOINT_INTERLEAVE_TURNS_H

#include "base/Vector.h"
#include "interleave/Clock.h"
#include "interleave/Interleave.h"

#include <signal.h>

namespace seedpoint::interleave {

struct Participant;

/// What can end a wait, besides another thread or its deadline.
enum class EndedBy : uint8_t { ThreadsOnly, Handlers, Outside };

/// What a signal's handler does to a wait.
enum class OnSignal : uint8_t { Resume, FailUnlessRestart, Fail };

struct Wait {
  /// Follows "waits" in a report.
  const char *Reason = nullptr;
  const void *Object = nullptr;
  /// Any thread may call it. Null if only wake or the deadline ends the wait.
  bool (*IsOver)(const Participant &Waiter) = nullptr;
  /// The one thread that can end the wait, if that is known.
  const Participant *(*Blocker)(const Participant &Waiter) = nullptr;
  long Value = 0;
  Deadline Until = {};
  EndedBy Ends = EndedBy::ThreadsOnly;
  OnSignal Interruption = OnSignal::Resume;
  bool Cancellable = false;
  /// The caller acts on signals and cancellation itself, and so returns early.
  bool EndsIfDisturbed = false;
  /// Set by await: the runtime is waiting, to stop threads or to resume.
  bool ForCollection = false;
};

/// The wait of a thread that could go on at once.
inline constexpr Wait ForTurn = {
    .Reason = "for its turn",
    .IsOver = [](const Participant &) { return true; }};

struct Participant {
  uint32_t Number = 0;
  pthread_t Id = 0;
  pid_t SystemId = 0;
  schedule::Thread *Record = nullptr;
  const unsigned *RuntimeDepth = nullptr;

  /// Its steps, and how many of them were safepoints, as of its latest call or
  /// offer.
  uint64_t Steps = 0, Safepoints = 0;
  /// The steps at which the fixed order, the seed and SEEDPOINT_SWITCHES next
  /// want another thread.
  uint64_t SliceEnd = 0, SeededEnd = 0, NextPlanned = 0;
  /// Its slice ended while no other thread could run.
  bool Overdue = false;
  /// How often it has read the clock since a step, and which step that was.
  uint64_t Readings = 0, StepOfReadings = 0;
  /// It has locked this many streams, for which others would wait unseen.
  unsigned LockedStreams = 0;

  bool IsWaiting = false;
  Wait Waiting;
  /// Orders the waiters on one object.
  uint64_t Ticket = 0;
  bool Woken = false;
  /// Another thread has sent it a signal, or cancelled it.
  bool Disturbed = false;
  /// The signals that it must raise when it has the turn.
  uint64_t Signals = 0;
  Frame Top = {};
  uintptr_t CalledFrom = 0;
  /// The processor time that the process has used during this wait.
  uint64_t TimeUsed = 0;
  /// Atomic. It sleeps on this.
  uint32_t Summoned = 0;

  union {
    void *(*Posix)(void *);
    int (*C11)(void *);
  } Body = {};
  void *Argument = nullptr;
  unsigned ExitRounds = 0;
  /// Records are reused and never freed.
  Participant *NextFree = nullptr;
};

enum class Phase : uint8_t { OneThread, InTurns, Released };

/// The thread with the turn may read all this. Any other use, and any change,
/// is made under a TurnsLock.
struct Turns {
  /// Atomic.
  Phase Mode = Phase::OneThread;
  SpinLock Lock;
  /// Null if every thread waits with no deadline.
  Participant *Holder = nullptr;
  /// In the order that they were created.
  Vector<Participant *> Live;
  Participant *Free = nullptr;
  /// A thread that has given up the turn for good, and may not yet have ended.
  pid_t Departing = 0;
  bool MainHasLeft = false;
  bool Inexact = false;
  /// No thread could run, so the clock was moved to the holder's deadline.
  bool Idle = false;
  uint64_t Switches = 0, Tickets = 0;
  /// Atomic. The number of HoldOthers.
  unsigned Reports = 0;
  DeadlockHandler OnDeadlock = nullptr;
  /// Why threads cannot take turns in this process, or null.
  const char *Obstacle = nullptr;
};
inline constinit Turns TheTurns;

/// Null in a thread that was not seen to start.
[[gnu::tls_model(
    "initial-exec")]] inline constinit thread_local Participant *Self = nullptr;
/// The return address of the program's call to the C library.
[[gnu::tls_model(
    "initial-exec")]] inline constinit thread_local uintptr_t CalledFrom = 0;

inline Phase phase() {
  Phase Now;
  __atomic_load(&TheTurns.Mode, &Now, __ATOMIC_ACQUIRE);
  return Now;
}

/// Also blocks signals, since a handler may need the lock or jump away.
class TurnsLock {
public:
  TurnsLock();
  TurnsLock(const TurnsLock &) = delete;
  TurnsLock &operator=(const TurnsLock &) = delete;
  ~TurnsLock();

private:
  sigset_t Before;
};

/// Whether the calling thread has the turn. If it runs without it, the threads
/// are released.
bool hasTurn();

// The calling thread must have the turn for the next five.

/// Adds the steps and the time of the safepoints that took the quick path.
void catchUp();

enum class WaitResult { Over, TimedOut, Interrupted, Released };
/// Takes a step, and lets other threads run until the wait is over. They may
/// also run if it is over already.
WaitResult await(const Wait &What);
/// Takes a step at which another thread runs, if any can.
void yield();
/// Takes a step that is no likelier than a safepoint to end the turn.
void takeStep();
/// Ends up to Count waits on an object, oldest first, if there are at least
/// AtLeast of them. Returns how many it ended.
size_t wake(const void *Object, size_t Count, size_t AtLeast = 1);

/// Whether what a thread waits for has happened.
bool isOver(const Participant &Thread);
/// Whether a thread's wait has ended, or it has something else to do.
bool canRun(const Participant &Thread);
/// Whether any other thread can run, or may come to without this one.
bool othersMayRun(const Participant *Than);
/// Where the program is, in a thread that waits or is passing the turn on.
void stackOf(const Participant &Thread, protocol::Stack &Out);

/// Makes the record of a thread that is about to start. It cannot run until it
/// is given a wait, since a replaced malloc may pass the turn on meanwhile.
Participant &newParticipant(uint32_t Number);
void freeParticipant(Participant &Gone);
/// Gives the calling thread the first turn.
void beginTurns();
/// For a new thread: returns when it first has the turn.
void enterTurns(Participant &New);
/// For a thread that is ending.
void leaveTurns();
/// Lets every thread run freely for the rest of the run. The arguments tell the
/// user why the run will not replay.
void release(const char *Format, ...) SP_FORMAT(1);

/// Sleeps while a word is zero, but not past a reading of realNanoseconds.
/// False if a signal handler ran. With no limit, a handler that has SA_RESTART
/// goes unnoticed.
bool sleepWhileZero(uint32_t &Word, uint64_t Limit = Never);
void setAndWake(uint32_t &Word);

} // namespace seedpoint::interleave

#endif
