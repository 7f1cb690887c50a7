// The usual switch, between two added stacks by a thread with nothing to attend
// to. These make no call. Each does as Switches.cpp would, or returns false.
#ifndef SEEDPOINT_THREADS_QUICKSWITCH_H
#define SEEDPOINT_THREADS_QUICKSWITCH_H

#include "threads/Switches.h"

namespace seedpoint {

/// Makes Call the newest record of the thread's stack.
[[gnu::always_inline]] inline void openSwitch(Thread &Self, Transition &Call) {
  Call.Home = Self.Current;
  Call.Life = Self.Current->Life;
  Call.WasSwitching = Self.Switching;
  Call.Cleanup.__routine = abandonSwitch;
  Call.Cleanup.__prev = *Self.CleanupList;
}

[[gnu::always_inline]] inline void depart(Thread &Self, StackRecord &Stack) {
  if (!Stack.Listed) [[unlikely]] {
    Stack.Listed = true;
    Stack.NextListed = Self.FirstListed;
    Self.FirstListed = &Stack;
  }
  Stack.Ran = true;
  Stack.Runner = nullptr;
  Self.Departed = true;
  *Self.CleanupList = nullptr;
}

[[gnu::always_inline]] inline void
suspendIn(Thread &Self, const Transition &Call,
          _pthread_cleanup_buffer *Cleanups) {
  StackRecord &Stack = *Self.Current;
  Stack.Call = &Call;
  Stack.Top = callerOf(Call);
  Stack.Cleanups = Cleanups;
  depart(Self, Stack);
}

[[gnu::always_inline]] inline void takeStack(Thread &Self, StackRecord &Stack) {
  Stack.Runner = &Self;
  Self.Current = &Stack;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  Self.Departed = false;
}

[[gnu::always_inline]] inline void publishState(Thread &Self, State Now) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  __atomic_store_n(&Self.Word.Bits, uintptr_t(Now), __ATOMIC_RELEASE);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

[[gnu::always_inline]] inline bool departQuickly(Transition &Call) {
  Thread *Self = ThisThread;
  if (!Self || (Self->word().Bits | Self->requests() | Self->Inhibited) ||
      !Self->Current->holds(&Call)) [[unlikely]]
    return false;
  openSwitch(*Self, Call);
  suspendIn(*Self, Call, &Call.Cleanup);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  sp_mutator_v1.outside = SP_OUTSIDE_SWITCHING;
  Self->LastTop = sp_mutator_v1.top;
  publishState(*Self, State::Blocking);
  return true;
}

/// If it returns false, the thread may be Running, and has yet to come back.
[[gnu::always_inline]] inline bool returnQuickly(const Transition &Call) {
  Thread *Self = ThisThread;
  auto *Home = static_cast<StackRecord *>(Call.Home);
  if (!Self || !Self->Departed || !Home || Self->requests()) [[unlikely]]
    return false;
  publishState(*Self, State::Running);
  if (Self->requests() || Home->Call != &Call || Home->Life != Call.Life ||
      Home->Runner) [[unlikely]]
    return false;
  takeStack(*Self, *Home);
  Self->Switching = Call.WasSwitching;
  *Self->CleanupList = Call.Cleanup.__prev;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  sp_mutator_v1.outside = SP_INSIDE;
  return true;
}

} // namespace seedpoint

#endif
