// A call into foreign code goes through a stub, which makes the thread Foreign
// and leaves a Transition that says where its frames begin. A collection may
// then run without it, and never reads the foreign frames.
//
// Foreign code can reach instrumented code only at a function's entry. Each
// function that it could know of tests sp_mutator::outside there, and if that
// is set has a second stub come back in and call it again. That stub's record
// links to the call's, so a walk of the stack passes from one to the other.
//
// Control may also leave a stub by a jump, an exception or a cancellation. Each
// runs the record's cleanup first, which does what returning would have done.
// So the state is right wherever control lands, and no frame is overwritten
// while a collector is reading it.
//
// sp_mutator::outside is set before the state says so, and cleared only after
// the thread has looked for a StopRequest. So a signal handler that finds it
// clear may touch the heap at once.
//
// The stubs save only general registers, so this file is compiled to use no
// others, and calls out through withVectors.
#include "threads/Transitions.h"

#include "arch/Offsets.h"
#include "threads/Callees.h"
#include "threads/Cleanups.h"
#include "threads/Handshake.h"
#include "threads/RaceDetector.h"
#include "threads/Switches.h"

#include <stddef.h>

namespace seedpoint {

static_assert(SP_MUTATOR_TOP == offsetof(sp_mutator, top));
static_assert(SP_MUTATOR_OUTSIDE == offsetof(sp_mutator, outside));
static_assert(SP_THREAD_STATE == offsetof(Thread, Word));
static_assert(SP_THREAD_REQUESTS == offsetof(Thread, Requests));
static_assert(SP_THREAD_REQUESTS + 4 == offsetof(Thread, Inhibited));
static_assert(SP_THREAD_CLEANUP_LIST == offsetof(Thread, CleanupList));
static_assert(SP_THREAD_LAST_TOP == offsetof(Thread, LastTop));
static_assert(SP_THREAD_SWITCHING == offsetof(Thread, Switching));
static_assert(SP_THREAD_CALLEES == offsetof(Thread, Callees));
static_assert(SP_THREAD_ABANDON == offsetof(Thread, Abandon));
static_assert(SP_THREAD_MUTATOR == offsetof(Thread, Buffer.Mutator));
static_assert(SP_CLEANUP_ROUTINE == offsetof(Transition, Cleanup.__routine));
static_assert(SP_CLEANUP_PREVIOUS == offsetof(Transition, Cleanup.__prev));
static_assert(TRANSITION_TARGET == offsetof(Transition, Target));
static_assert(TRANSITION_BYTES == sizeof(Transition));
#if defined(__x86_64__)
static_assert(SP_STUB_RECORD == 8 * TRANSITION_ARGUMENT_WORDS &&
              SP_STUB_FRAME == SP_STUB_RECORD + sizeof(Transition));
#endif
static_assert(int(State::Running) == 0 && int(State::Foreign) == 1 &&
              SP_INSIDE == 0 && SP_OUTSIDE_FOREIGN == 1);

namespace {

void setOutside(uint32_t Value) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  sp_mutator_v1.outside = Value;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

void returnToCaller(Transition &Callback, bool Stay) {
  Thread *Self = ThisThread;
  if (!Self)
    return;
  if (Callback.Origin == Transition::Interrupted) {
    --Self->Inhibited;
    return setOutside(SP_OUTSIDE_FOREIGN);
  }
  if (Self->state() != State::Running)
    return;
  if (Callback.Origin == Transition::Arrived && !Stay)
    return Callback.Outer ? leaveStack(*Self, Callback.Outer)
                          : endFiber(*Self, Callback);
  if (!Stay && !Self->Inhibited)
    return goOutside(*Self,
                     {Callback.Origin == Transition::Blocking ? State::Blocking
                                                              : State::Foreign,
                      Callback.Outer});
  if (!Callback.Outer)
    findStackBase(*Self);
}

} // namespace

void findStackBase(Thread &Self) {
  if (!Self.stack().hasBase())
    withVectors([&] {
      RuntimeScope Scope("a callback");
      if (Self.Current->Kind == StackRecord::Own)
        Self.stack().attach();
      else
        Self.Current->Preface = Self.stack().attachFiber();
    });
}

void abandonCallback(void *Callback) {
  returnToCaller(*static_cast<Transition *>(Callback), /*Stay=*/false);
}

void refreshLocals(Thread &Self) {
  if (!(Self.requests() & LocalsRequest) ||
      (Self.Locals.awaitsCopies() && !Self.Locals.isStale()))
    return;
  __atomic_fetch_and(&Self.Requests, ~LocalsRequest, __ATOMIC_ACQ_REL);
  if (Self.Locals.isStale())
    withVectors([&] {
      RuntimeScope Scope("a foreign call");
      Self.Locals.refresh();
    });
  if (Self.Locals.awaitsCopies())
    __atomic_fetch_or(&Self.Requests, LocalsRequest, __ATOMIC_RELAXED);
}

void goOutside(Thread &Self, StateWord Outside) {
  refreshLocals(Self);
  if (races::areWatched())
    withVectors([] { races::before(races::WentOutside); });
  setOutside(Outside.state() == State::Foreign ? SP_OUTSIDE_FOREIGN
             : Self.Departed                   ? SP_OUTSIDE_SWITCHING
                                               : SP_OUTSIDE_OTHERWISE);
  Self.LastTop = sp_mutator_v1.top;
  Self.become(Outside);
  if (Self.requests() & StopRequest)
    withVectors([] { wakeCollector(); });
}

void goOutsideToSwitch(Thread &Self) {
  if (Self.Inhibited)
    setOutside(SP_OUTSIDE_SWITCHING);
  else
    goOutside(Self, State::Blocking);
}

void comeBack(Thread &Self, StateWord Outside) {
  if (sp_mutator_v1.outside == SP_INSIDE)
    return;
  if (Self.state() != State::Running)
    Self.become(State::Running);
  // Unlike a load, this orders itself after the store above.
  if (Self.requests() & (StopRequest | FenceRequest) &&
      __atomic_fetch_or(&Self.Requests, 0, __ATOMIC_SEQ_CST) & StopRequest)
    withVectors([&] { waitOnReturn(Self, Outside); });
  if (races::areWatched())
    withVectors([] { races::after(races::WorldResumed); });
  setOutside(SP_INSIDE);
}

bool enterInPlace(Thread &Self) {
  StateWord Outside = Self.word();
  comeBack(Self, Outside);
  bool Arrived =
      arriveByCall(Self, addressOf(__builtin_frame_address(0)), Outside);
  // No record marks where such a thread's frames end.
  if (!(Arrived ? Self.Current->Call : Outside.place<Transition>()))
    findStackBase(Self);
  return Arrived;
}

void leaveIfEntered(Thread &Self) {
  if (!Self.mayCollect())
    return;
  _pthread_cleanup_buffer *Newest = cleanupList();
  for (; Newest && !asTransition(Newest, seedpointAbandonCall);
       Newest = Newest->__prev) {
    if (asTransition(Newest, abandonCallback) ||
        asTransition(Newest, abandonArrival))
      return;
    if (const Transition *Switch = asTransition(Newest, abandonSwitch))
      return leaveStack(Self, Switch);
  }
  if (!Newest && Self.Current->Kind != StackRecord::Own)
    return leaveStack(Self, nullptr);
  goOutside(Self, {State::Foreign, Newest});
}

Thread &runningThread(const char *Function) {
  noteHandManaged();
  SP_CHECK(ThisThread,
           "%s on a thread that is not attached: call sp_thread_attach first",
           Function);
  SP_CHECK(ThisThread->state() != State::Blocking,
           "%s inside a blocking call, where the heap must not be touched",
           Function);
  checkOutsideRuntime(Function);
  return *ThisThread;
}

void beginCallback(Thread &Self, Transition &Callback) {
  StateWord Outside = Self.word();
  Callback.Outer = Outside.place<Transition>();
  Callback.Origin = Outside.state() == State::Foreign ? Transition::Foreign
                    : Outside.state() == State::Blocking
                        ? Transition::Blocking
                        : Transition::Interrupted;
  comeBack(Self, Outside);
  if (arriveByCall(Self, addressOf(&Callback), Outside)) [[unlikely]] {
    Callback.Outer = Self.Current->Call;
    Callback.Origin = Transition::Arrived;
    if (!Callback.Outer)
      Self.Current->Preface = callerOf(Callback).SP;
    return pushCleanup(Callback.Cleanup, abandonArrival, nullptr);
  }
  Self.Inhibited += Callback.Origin == Transition::Interrupted;
  pushCleanup(Callback.Cleanup, abandonCallback, &Callback);
}

void endCallback(Transition &Callback, bool Stay) {
  popCleanup(Callback.Cleanup);
  returnToCaller(Callback, Stay);
}

bool isForeign(uintptr_t Target) {
  CalleeKind Kind = cachedCalleeKind(Target);
  if (Kind == CalleeKind::Unknown)
    withVectors([&] { Kind = findCalleeKind(Target); });
  return Kind == CalleeKind::Foreign;
}

bool beginCall(Transition &Call, State Outside) {
  Thread *Self = ThisThread;
  if (!Self || !Self->mayCollect())
    return false;
  pushCleanup(Call.Cleanup, seedpointAbandonCall, nullptr);
  goOutside(*Self, {Outside, &Call});
  return true;
}

// The stubs call the rest.

extern "C" void seedpointAbandonCall(void *) {
  if (Thread *Self = ThisThread)
    comeBack(*Self, Self->word());
}

extern "C" void seedpointEndDetour() {
  if (Thread *Self = ThisThread)
    leaveIfEntered(*Self);
}

} // namespace seedpoint
