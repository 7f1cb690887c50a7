// A call that may switch stacks is a foreign call that belongs to its stack and
// not to its thread. The thread *departs*: it records where the stack's frames
// begin, takes the stack's cleanups off glibc's list, and goes outside with no
// frames of its own. From then on any thread may resume the stack.
//
// A thread *arrives* wherever it next comes in: as such a call returns, at a
// function's entry, where a jump lands, or as an exception passes. It has come
// back by then, so no collection sees it between two stacks.
//
// What the code that switches calls back is still part of the switch, so each
// foreign call from there departs again.
//
// Any other foreign call may turn out to have switched, and the thread then
// departs as it arrives. That is too late only if another thread has resumed
// the stack meanwhile, which stops the program. Running code that leaves its
// stack, as by longjmp, gives its frames up, and resuming them does the same.
//
// The stubs call into this file, so it uses general registers only.
#include "threads/Switches.h"

#include "arch/Offsets.h"
#include "os/ThreadStack.h"
#include "threads/Cleanups.h"
#include "threads/QuickSwitch.h"
#include "threads/RuntimeScope.h"
#include "threads/StackTable.h"
#include "threads/SwitchChecks.h"
#include "threads/Transitions.h"
#include "threads/UnseenSwitches.h"

namespace seedpoint {

// Their addresses tell the records apart, so they must not be merged.
void abandonSwitch(void *) { __asm__ volatile("nop"); }
void abandonArrival(void *) { __asm__ volatile("nop\n\tnop"); }

namespace {

constexpr const char *Activity = "a switch of stacks";

/// Stacks grow down, so nothing new starts above a suspended call.
bool continuesAt(const StackRecord &Stack, uintptr_t SP) {
  return Stack.Call && SP < addressOf(Stack.Call);
}

StackRecord &stackAt(Thread &Self, uintptr_t SP) {
  if (StackRecord &Last = *Self.Current;
      Self.Departed && Last.Roots.holds(SP) && continuesAt(Last, SP))
    return Last;
  StackRecord *Added = nullptr;
  if (TheStacks.isUsed())
    withVectors([&] {
      HeapAccess Held(Activity);
      Added = TheStacks.find(SP);
    });
  if (Added)
    return *Added;
  // Memory above its suspended call is a local array.
  StackRecord &Own = Self.OwnStack;
  return Own.Roots.holds(SP) &&
                 (Own.Runner || !Own.Call || continuesAt(Own, SP))
             ? Own
             : Self.UnknownStack;
}

/// A callback on an unknown stack is taken to nest in its call, as a signal
/// handler does. This finds the first such of the thread's stack.
Transition *findCallbackElsewhere(const Thread &Self) {
  Transition *First = nullptr;
  for (auto *Cleanup = *Self.CleanupList; Cleanup; Cleanup = Cleanup->__prev)
    if (Transition *Callback = asTransition(Cleanup, abandonCallback))
      if (!Self.Current->holds(Callback) ||
          (Callback->Outer && Callback > Callback->Outer))
        First = Callback;
  return First;
}

/// Assumes nothing of Call, which may be null. Returns false if that is on a
/// stack that was not added.
bool suspendWithCare(Thread &Self, const Transition *Call) {
  StackRecord &Stack = *Self.Current;
  findOwnStack(Self);
  if (Stack.Kind == StackRecord::Removed) {
    withVectors([&] {
      HeapAccess Held(Activity);
      Self.Current = &Self.UnknownStack;
      TheStacks.release(Stack);
    });
    depart(Self, Self.UnknownStack);
    return true;
  }

  bool IsKnown = Stack.Kind != StackRecord::Unknown;
  const Transition *Kept = IsKnown ? Call : nullptr;
  if (Transition *First =
          Call && IsKnown ? findCallbackElsewhere(Self) : nullptr) {
    IsKnown = false;
    Kept = First->Outer;
    *Self.CleanupList = First->Cleanup.__prev;
    First->Cleanup.__prev = nullptr;
    First->Cleanup.__routine = abandonArrival;
    First->Origin = Transition::Arrived;
    First->Outer = nullptr;
  }
  if (Call && !IsKnown)
    withVectors([&] { checkHoldsNothing(*Call); });
  if (!Kept) {
    Stack.dropFrames();
    depart(Self, Stack);
    return IsKnown;
  }
  if (!Stack.holds(Kept))
    refuseUnseenSwitch(Kept->PC);
  suspendIn(Self, *Kept, *Self.CleanupList);
  return IsKnown;
}

/// For a thread that has come in on another stack, and had not departed.
void departLate(Thread &Self, StateWord Outside) {
  suspendWithCare(Self, isOutside(Outside.state()) ? Outside.place<Transition>()
                                                   : nullptr);
}

void arrive(Thread &Self, StackRecord &Stack) {
  if (Stack.Runner) [[unlikely]]
    refuseResuming(Stack);
  takeStack(Self, Stack);
}

/// With no callback to end the walk, the frames of an unknown stack end
/// wherever they can be followed to.
void arriveAtUnknown(Thread &Self, const _pthread_cleanup_buffer *Cleanups) {
  arrive(Self, Self.UnknownStack);
  if (!Cleanups)
    findStackBase(Self);
}

/// A jump to where getcontext returned overwrites the newer frames there before
/// the thread comes in, so no collection may be reading them.
template <class Function>
void goOutsideUnlessLanding(Thread &Self, Function FindContext) {
  bool Lands = false;
  withVectors([&] {
    const ucontext_t *Next = FindContext();
    Lands = Next && landsInInstrumentedCode(Next);
  });
  if (Lands)
    sp_mutator_v1.outside = SP_OUTSIDE_SWITCHING;
  else
    goOutsideToSwitch(Self);
}

/// Whether a callback during Call began on another stack, and has not ended.
bool leftCallbackElsewhere(const Thread &Self, const Transition &Call) {
  const _pthread_cleanup_buffer *Newest = *Self.CleanupList;
  return Newest && Newest != &Call.Cleanup && Newest != Call.Cleanup.__prev &&
         (!Self.Current->holds(Newest) || Newest > &Call.Cleanup);
}

void returnToStack(Thread &Self, const Transition &Call, StateWord Outside) {
  findOwnStack(Self);
  if (!Self.Departed && isOutside(Outside.state()))
    departLate(Self, Outside);
  auto *Home = static_cast<StackRecord *>(Call.Home);
  StackRecord &Stack = !isSwitch(Call) ? stackAt(Self, addressOf(&Call) - 1)
                       : Home          ? *Home
                                       : Self.UnknownStack;
  if (!Self.Departed) {
    if (!Self.Inhibited &&
        (&Stack == Self.Current ? leftCallbackElsewhere(Self, Call)
                                : *Self.CleanupList != nullptr))
      withVectors([&] { checkLeftForGood(Self, callerOf(Call)); });
    if (&Stack == Self.Current)
      return;
    departLate(Self, Outside);
  }
  if (&Stack == &Self.UnknownStack)
    return arriveAtUnknown(Self, Call.Cleanup.__prev);
  if (!Stack.Call || (isSwitch(Call) && Call.Life != Stack.Life))
    refuseResuming(Stack);
  if (Stack.Call > &Call && !Stack.Runner)
    refuseUnknownStack(Stack.Top.PC);
  arrive(Self, Stack);
}

} // namespace

void findOwnStack(Thread &Self) {
  if (StackRoots &Own = Self.OwnStack.Roots; !Own.size())
    withVectors([&] {
      RuntimeScope Scope(Activity);
      uintptr_t Low;
      size_t Size;
      findThreadStack(Low, Size);
      Own.setMemory(Low, Size);
    });
}

void leaveStack(Thread &Self, const Transition *Call) {
  if (Self.Current->holds(Call))
    suspendIn(Self, *Call, *Self.CleanupList);
  else
    suspendWithCare(Self, Call);
  goOutsideToSwitch(Self);
}

void endFiber(Thread &Self, const Transition &Entry) {
  suspendWithCare(Self, nullptr);
  goOutsideUnlessLanding(Self, [&] { return findLink(Entry); });
}

bool beginSwitch(Transition &Call) {
  Thread *Self = ThisThread;
  if (!Self || Self->Departed)
    return false;
  if (sp_mutator_v1.outside != SP_INSIDE) [[unlikely]] {
    // Hand-managed code may get here from foreign or blocking code.
    if (sp_mutator_v1.outside != SP_OUTSIDE_FOREIGN)
      return false;
    noteHandManaged();
  }
  if (Self->Handlers || Self->state() != State::Running) [[unlikely]] {
    // That is a jump like any other.
    if (isSetContext(Call))
      return false;
    fatal("a signal handler that interrupted running code, or a callback of "
          "the collector, cannot switch stacks: that code is at no safepoint. "
          "Set a flag, and switch where the fiber tests it");
  }
  openSwitch(*Self, Call);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  *Self->CleanupList = &Call.Cleanup;
  if (Self->Current->holds(&Call))
    suspendIn(*Self, Call, &Call.Cleanup);
  else if (!suspendWithCare(*Self, &Call))
    Call.Home = nullptr;
  if (isSetContext(Call))
    goOutsideUnlessLanding(*Self, [&] {
      return reinterpret_cast<const ucontext_t *const *>(
          &Call)[-TRANSITION_ARGUMENT_WORDS];
    });
  else
    goOutsideToSwitch(*Self);
  return true;
}

void arriveByReturn(Thread &Self, const Transition &Call, StateWord Outside) {
  returnToStack(Self, Call, Outside);
  Self.Switching = isSwitch(Call) && Call.WasSwitching;
}

bool arriveByCall(Thread &Self, uintptr_t SP, StateWord Outside) {
  if (Self.Departed) {
    // Otherwise this is a signal in the middle of a transition.
    if (!isOutside(Outside.state()) && !Self.Inhibited)
      return false;
  } else if (!TheStacks.isUsed() || !isOutside(Outside.state()) ||
             (Self.Current->Roots.holds(SP) &&
              SP < addressOf(Outside.place<Transition>()))) {
    return false;
  }
  StackRecord &Stack = stackAt(Self, SP);
  if (!Self.Departed) {
    if (&Stack == Self.Current || &Stack == &Self.UnknownStack)
      return false;
    departLate(Self, Outside);
  }
  arrive(Self, Stack);
  if (!continuesAt(Stack, SP))
    Stack.dropFrames();
  *Self.CleanupList = Stack.Cleanups;
  Self.Switching = Stack.Call != nullptr;
  return true;
}

void prepareLanding(const Thread &Self, sp_landing_state &Saved) {
  if (Self.Departed)
    return;
  // A jump from here would suspend the stack with no other word to the runtime.
  checkCallerIsOnKnownStack();
  Saved.stack = Self.Current;
  Saved.life = Self.Current->Life;
  Saved.switching = Self.Switching;
}

void arriveByJump(Thread &Self, const sp_landing_state &Saved,
                  StateWord Outside) {
  auto *Home = static_cast<StackRecord *>(Saved.stack);
  if (!Home)
    return;
  if (Self.Departed || Home != Self.Current) {
    // The record may have stood for a stack that has been told apart since.
    bool IsUnknown = Home->Kind == StackRecord::Unknown ||
                     (Home->Kind == StackRecord::Own && Home->Roots.size() &&
                      !Home->holds(__builtin_frame_address(0)));
    if (!Self.Departed)
      departLate(Self, Outside);
    if (IsUnknown)
      arriveAtUnknown(Self,
                      static_cast<_pthread_cleanup_buffer *>(Saved.cleanups));
    else if (Home->Life != Saved.life)
      refuseResuming(*Home);
    else
      arrive(Self, *Home);
  }
  Self.Current->NativeCall = 0;
  Self.Switching = Saved.switching;
}

bool unwindSwitch(bool EndsThread) {
  Thread *Self = ThisThread;
  if (Self && (Self->Departed || TheStacks.isUsed())) {
    StateWord Outside = Self->word();
    comeBack(*Self, Outside);
    arriveByCall(*Self, addressOf(__builtin_frame_address(0)), Outside);
  }
  // An unknown stack keeps no list while it is suspended.
  _pthread_cleanup_buffer *Newest = cleanupList();
  if (!Newest)
    return true;
  Transition *Call = asTransition(Newest, abandonSwitch),
             *Callback = asTransition(Newest, abandonArrival);
  if (!Call && !Callback)
    return false;
  popCleanup(*Newest);
  if (!Self)
    return true;
  if (Call) {
    Self->Switching = Call->WasSwitching;
    return true;
  }
  // glibc goes on from the base of the thread's own stack.
  if (EndsThread && !Callback->Outer && !Self->OwnStack.Runner)
    Self->OwnStack.dropFrames();
  leaveStack(*Self, Callback->Outer);
  return true;
}

bool isOnNewStack(Thread &Self) {
  uintptr_t SP = addressOf(__builtin_frame_address(0));
  return !continuesAt(stackAt(Self, SP), SP);
}

void adoptIfCurrent(Thread &Self, StackRecord &Added) {
  findOwnStack(Self);
  if (Self.Current != &Self.UnknownStack ||
      !Added.holds(__builtin_frame_address(0)))
    return;
  Self.UnknownStack.Runner = nullptr;
  Self.UnknownStack.dropFrames();
  arrive(Self, Added);
  if (!*Self.CleanupList)
    findStackBase(Self);
}

} // namespace seedpoint
