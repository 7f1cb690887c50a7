// What a handler may do depends on what its signal interrupted.
//
// Foreign code: the handler is a callback like any other, but that code may
// hold any lock of the C library. So the runtime takes none of those.
//
// The runtime, which may hold a lock: the signal is blocked, and is sent again
// when the runtime is done.
//
// Running code, between two safepoints: nothing collects until the handler
// ends. That code may be half way through an allocation or a barrier, so the
// handler gets a buffer of its own, and leaves the thread's list of stores as
// it found it. If it jumps away, that code may never reach its barrier.
#include "threads/Handlers.h"

#include "os/Signals.h"
#include "threads/Cleanups.h"
#include "threads/RuntimeScope.h"
#include "unwind/Unwind.h"
#include "unwind/UnwindTables.h"

#include <gnu/libc-version.h>
#include <utility>

namespace seedpoint {
namespace {

/// A function's address, and its form in the top bit. Atomic.
uintptr_t ProgramHandlers[NSIG];
constexpr uintptr_t TakesInfo = bit(63);

/// A sanitizer's sigaction calls ours, with a handler that calls dispatch.
thread_local bool Installing = false;

/// Atomic. The handlers that interrupted foreign code, and have not returned.
/// They are not guarded, so one that jumped away still counts.
size_t HandlersOverForeignCode = 0;

void dispatch(int Signal, siginfo_t *Info, void *Context);

void defer(Thread &Self, int Signal, siginfo_t *Info, ucontext_t &Context) {
  KeepErrno Kept;
  sigset_t Only;
  sigemptyset(&Only);
  sigaddset(&Only, Signal);
  pthread_sigmask(SIG_BLOCK, &Only, nullptr);
  sigaddset(&Context.uc_sigmask, Signal);
  Self.DeferredInfo[Signal - 1] = *Info;
  __atomic_fetch_or(&Self.DeferredSignals, bit(Signal - 1), __ATOMIC_RELAXED);

  // The kernel has used up a handler that was to run once.
  if (struct sigaction Now; changeAction(Signal, nullptr, &Now) == 0 &&
                            Now.sa_flags & SA_RESETHAND &&
                            Now.sa_handler == SIG_DFL) {
    Now.sa_sigaction = dispatch;
    Now.sa_flags |= SA_SIGINFO;
    changeAction(Signal, &Now, nullptr);
  }
}

bool isFault(int Signal, const siginfo_t &Info) {
  return Signal == SIGABRT ||
         (Info.si_code > 0 &&
          (Signal == SIGSEGV || Signal == SIGBUS || Signal == SIGILL ||
           Signal == SIGFPE || Signal == SIGTRAP || Signal == SIGSYS));
}

void exchangeBuffers(Thread &Self, IdleBuffer &Other) {
  std::swap(Self.Buffer, Other.Buffer);
  std::swap(Self.Buffer.Counting, Other.Buffer.Counting);
  std::swap(sp_mutator_v1.top, Other.Cursor.top);
  Self.Buffer.Mutator = &sp_mutator_v1;
  Other.Buffer.Mutator = &Other.Cursor;
  Self.Buffer.publish();
}

template <class Function> void withSignalsBlocked(Function Body) {
  BlockSignals Blocked;
  Body();
}

void beginInterruption(Thread &Self) {
  if (!Self.Interruption)
    __atomic_store_n(&Self.Interruption, ++Self.InterruptionsSoFar,
                     __ATOMIC_RELAXED);
}

void beginHandler(Thread &Self) {
  SP_CHECK(Self.Handlers < Thread::MaxHandlers,
           "signal handlers are nested more than %u deep", Thread::MaxHandlers);
  exchangeBuffers(Self, Self.HandlerBuffers[Self.Handlers++]);
  Self.HandlerBuffersUsed = greatest(Self.HandlerBuffersUsed, Self.Handlers);
  ++Self.Inhibited;
  beginInterruption(Self);
}

void endHandler(Thread &Self) {
  --Self.Inhibited;
  exchangeBuffers(Self, Self.HandlerBuffers[--Self.Handlers]);
  if (!Self.Handlers && !Self.Crossings)
    endInterruption(Self);
}

void endCrossing(Thread &Self) {
  // A jump that landed inside the handler has cleared the count.
  Self.Crossings -= Self.Crossings != 0;
  if (!Self.Handlers && !Self.Crossings)
    endInterruption(Self);
}

void callHandler(int Signal, siginfo_t *Info, void *Context) {
  uintptr_t Handler =
      __atomic_load_n(&ProgramHandlers[Signal], __ATOMIC_ACQUIRE);
  if (Handler & TakesInfo)
    reinterpret_cast<void (*)(int, siginfo_t *, void *)>(Handler - TakesInfo)(
        Signal, Info, Context);
  else
    reinterpret_cast<void (*)(int)>(Handler)(Signal);
}

[[gnu::noinline]] void runGuarded(void (*OnJump)(void *), Thread &Self,
                                  int Signal, siginfo_t *Info, void *Context) {
  // A cancellation would take a cleanup at the stack pointer for a callee's.
  struct {
    uintptr_t Padding[2];
    _pthread_cleanup_buffer Cleanup;
  } Guard;
  pushCleanup(Guard.Cleanup, OnJump, &Self);
  callHandler(Signal, Info, Context);
  SP_RUN_CLEANUP_ON_UNWIND();
  popCleanup(Guard.Cleanup);
}

void interruptRunning(Thread &Self, int Signal, siginfo_t *Info,
                      void *Context) {
  SlotBuffer &Slots = *Self.Slots;
  uintptr_t *Next = Slots.Next, Pending = Next != Slots.End ? *Next : 0;
  withSignalsBlocked([&] { beginHandler(Self); });
  runGuarded([](void *Own) { abandonHandler(*static_cast<Thread *>(Own)); },
             Self, Signal, Info, Context);
  withSignalsBlocked([&] {
    if (Slots.Next != Next) {
      Lock Held(TheHeap.Mutex);
      TheHeap.Remembered.flush(Slots);
      Slots.Next = Next;
      if (Next != Slots.End)
        *Next = Pending;
    }
    endHandler(Self);
  });
}

/// The thread is crossing the boundary, and may not touch the heap yet.
void interruptCrossing(Thread &Self, int Signal, siginfo_t *Info,
                       void *Context) {
  ++Self.Crossings;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  beginInterruption(Self);
  runGuarded([](void *Own) { endCrossing(*static_cast<Thread *>(Own)); }, Self,
             Signal, Info, Context);
  endCrossing(Self);
}

void interruptForeign(int Signal, siginfo_t *Info, void *Context) {
  __atomic_fetch_add(&HandlersOverForeignCode, 1, __ATOMIC_RELAXED);
  callHandler(Signal, Info, Context);
  __atomic_fetch_sub(&HandlersOverForeignCode, 1, __ATOMIC_RELAXED);
}

void refuseJump(void *) {
  fatal("a signal handler jumped out of the collector, or out of a trace "
        "callback or a scanner that crashed, and the heap is half changed");
}

void dispatchByState(int Signal, siginfo_t *Info, void *Context) {
  Thread *Self = ThisThread;
  bool IsInside = sp_mutator_v1.outside == SP_INSIDE;
  if (Self && Self->state() == State::Running)
    (IsInside ? interruptRunning : interruptCrossing)(*Self, Signal, Info,
                                                      Context);
  else if (!Self || !IsInside)
    interruptForeign(Signal, Info, Context);
  else if (Self->state() == State::InRuntime && !isFault(Signal, *Info))
    defer(*Self, Signal, Info, *static_cast<ucontext_t *>(Context));
  else
    runGuarded(refuseJump, *Self, Signal, Info, Context);
}

bool isInLibc(uintptr_t Address) {
  LoadedImage Image, Libc;
  return findLoadedImage(Address, Image) &&
         findLoadedImage(addressOf(gnu_get_libc_version()), Libc) &&
         Image.Identity == Libc.Identity;
}

/// glibc makes cancellation asynchronous around a system call that waits. The
/// program did not ask for that, and the runtime could be cut short by it, in
/// the handler or after a jump from there.
void dispatch(int Signal, siginfo_t *Info, void *Context) {
  int Type = PTHREAD_CANCEL_DEFERRED;
  if (isInLibc(interruptedPC(*static_cast<ucontext_t *>(Context))))
    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &Type);
  dispatchByState(Signal, Info, Context);
  if (Type != PTHREAD_CANCEL_DEFERRED)
    pthread_setcanceltype(Type, nullptr);
}

/// The handlers of a program that knows nothing of Seedpoint may still call a
/// library that uses it. Those for crashes keep their place in line.
[[gnu::constructor(102)]] void adoptHandlers() {
  KeepErrno Kept;
  LoadedImage Runtime;
  if (!findLoadedImage(addressOf(ProgramHandlers), Runtime) || !*Runtime.Path ||
      !interposeAfterLibc())
    return;
  for (int Signal = 1; Signal < NSIG; ++Signal)
    if (struct sigaction Now;
        !fatalSignalName(Signal) && changeAction(Signal, nullptr, &Now) == 0 &&
        Now.sa_handler != SIG_DFL && Now.sa_handler != SIG_IGN)
      installHandler(Signal, &Now, nullptr, changeAction);
}

} // namespace

int installHandler(int Signal, const struct sigaction *New,
                   struct sigaction *Old, Sigaction Real) {
  if (Signal <= 0 || Signal >= NSIG || Installing)
    return Real(Signal, New, Old);
  BlockSignals Blocked;
  uintptr_t &Entry = ProgramHandlers[Signal];
  uintptr_t Previous = __atomic_load_n(&Entry, __ATOMIC_ACQUIRE);
  struct sigaction Ours;
  if (New && New->sa_handler != SIG_DFL && New->sa_handler != SIG_IGN &&
      New->sa_sigaction != dispatch) {
    __atomic_store_n(&Entry,
                     reinterpret_cast<uintptr_t>(New->sa_handler) |
                         (New->sa_flags & SA_SIGINFO ? TakesInfo : 0),
                     __ATOMIC_RELEASE);
    Ours = *New;
    Ours.sa_sigaction = dispatch;
    Ours.sa_flags |= SA_SIGINFO;
    New = &Ours;
  }
  Installing = true;
  int Status = Real(Signal, New, Old);
  Installing = false;
  if (Status == 0 && Old && Old->sa_sigaction == dispatch) {
    Old->sa_handler = reinterpret_cast<void (*)(int)>(Previous & ~TakesInfo);
    if (!(Previous & TakesInfo))
      Old->sa_flags &= ~SA_SIGINFO;
  }
  return Status;
}

int changeProgramAction(int Signal, const struct sigaction *New,
                        struct sigaction *Old) {
  return installHandler(Signal, New, Old, changeAction);
}

void abandonHandler(Thread &Self) {
  withSignalsBlocked([&] { endHandler(Self); });
  Self.MayHaveLostBarrier = true;
}

bool wantsTurnInHandler(const Thread &T) {
  return T.WantsTurn &&
         __atomic_load_n(&HandlersOverForeignCode, __ATOMIC_RELAXED) &&
         hasSignalFrame(*T.word().place<Frame>());
}

void sealHandlerBuffers(Thread &T) {
  for (uint32_t I = 0; I < T.HandlerBuffersUsed; ++I)
    T.HandlerBuffers[I].Buffer.seal(TheHeap);
}

} // namespace seedpoint
