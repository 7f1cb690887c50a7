// Attaching threads, and blocking calls.
#include "api/Arguments.h"
#include "base/AddressMap.h"
#include "collect/Collector.h"
#include "collect/Startup.h"

#include <stdlib.h>
#include <threads.h>
#include <unwind.h>

using namespace seedpoint;

namespace {

/// Has an exception or a cancellation that passes the enclosing function call a
/// personality routine. That needs no C++ runtime, as a destructor would.
#define SP_ON_UNWIND(Routine)                                                  \
  __asm__ volatile(".cfi_personality 0x1b, " #Routine)

/// A new thread is numbered by its creator, so that the numbers do not depend
/// on which thread runs first.
template <class Result> struct Launch {
  Result (*Body)(void *);
  void *Argument;
  uint32_t Number;

  static Launch *make(Result (*Body)(void *), void *Argument) {
    KeepErrno Kept;
    startRuntime();
    auto *Made = static_cast<Launch *>(malloc(sizeof(Launch)));
    if (Made)
      *Made = {Body, Argument, schedule::takeThreadNumber()};
    return Made;
  }

  static Result run(void *Made) {
    Launch Self = *static_cast<Launch *>(Made);
    free(Made);
    attachNumberedThread(Self.Number);
    Result Returned = Self.Body(Self.Argument);
    SP_ON_UNWIND(seedpointUnwindBlocking);
    return Returned;
  }
};

/// The numbers of std::threads that have yet to start, by their state objects.
/// HeapLock guards it. A failed start leaves a number that no thread has.
AddressMap<uint32_t> Announced;

/// In an inhibit region other threads' collections wait, even for a blocking
/// call. Only the outermost call matters.
bool letsOthersCollect(const MutatorThread &Self) {
  return Self.Blocked == 1 && !(Self.Inhibited | Self.Busy);
}

} // namespace

SP_EXPORT int sp_pthread_create(pthread_t *Thread,
                                const pthread_attr_t *Attributes,
                                void *(*Body)(void *), void *Argument) {
  auto *Made = Launch<void *>::make(Body, Argument);
  int Error =
      Made ? pthread_create(Thread, Attributes, Made->run, Made) : EAGAIN;
  if (Error)
    free(Made);
  return Error;
}

SP_EXPORT int sp_thrd_create(thrd_t *Thread, thrd_start_t Body,
                             void *Argument) {
  auto *Made = Launch<int>::make(Body, Argument);
  int Status = Made ? thrd_create(Thread, Made->run, Made) : thrd_nomem;
  if (Status != thrd_success)
    free(Made);
  return Status;
}

static void adoptThread() {
  startRuntime();
  if (!ThisThread)
    attachNumberedThread(schedule::takeThreadNumber());
}

SP_EXPORT void sp_thread_announce(void *State) {
  if (!State)
    return;
  KeepErrno Kept;
  startRuntime();
  checkOutsideCollector(__func__);
  Lock Held(HeapLock);
  Announced.insert(addressOf(State)) = schedule::takeThreadNumber();
}

SP_EXPORT void sp_thread_adopt_announced(void *State) {
  startRuntime();
  if (ThisThread)
    return;
  uint32_t Number;
  {
    Lock Held(HeapLock);
    const uint32_t *Found = Announced.find(addressOf(State));
    Number = Found ? *Found : schedule::takeThreadNumber();
    Announced.erase(addressOf(State));
  }
  attachNumberedThread(Number);
}

SP_EXPORT void sp_thread_attach() {
  startRuntime();
  if (ThisThread)
    ++ThisThread->Attachments;
  else
    adoptThread();
}

SP_EXPORT void sp_thread_detach() { detachThread(); }

/// Entry.S calls this for sp_blocking_enter.
extern "C" void seedpointEnterBlocking(const Frame &Caller) {
  if (MutatorThread *Self = ThisThread) {
    ++Self->Blocked;
    if (letsOthersCollect(*Self))
      suspendThread(*Self, Caller);
  }
}

SP_EXPORT void sp_blocking_leave() {
  if (MutatorThread *Self = ThisThread; Self && Self->Blocked) {
    if (letsOthersCollect(*Self))
      resumeThread(*Self);
    --Self->Blocked;
  }
}

/// Ends a blocking call that is unwound, while the frames that a collection may
/// be reading are still whole.
extern "C" [[gnu::used]] _Unwind_Reason_Code
seedpointUnwindBlocking(int, _Unwind_Action Actions, uint64_t,
                        _Unwind_Exception *, _Unwind_Context *) {
  if (Actions & _UA_CLEANUP_PHASE)
    sp_blocking_leave();
  return _URC_CONTINUE_UNWIND;
}

extern "C" void sp_blocking_enter();

SP_EXPORT void *sp_blocking(void *(*Function)(void *), void *Argument) {
  sp_blocking_enter();
  void *Result = Function(Argument);
  SP_ON_UNWIND(seedpointUnwindBlocking);
  sp_blocking_leave();
  return Result;
}

SP_EXPORT intptr_t sp_mutator_offset() {
  return intptr_t(addressOf(&sp_mutator_v1) -
                  addressOf(__builtin_thread_pointer()));
}
