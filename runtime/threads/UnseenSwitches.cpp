#include "threads/UnseenSwitches.h"

#include "threads/RuntimeScope.h"
#include "threads/SwitchChecks.h"
#include "threads/Switches.h"
#include "threads/Transitions.h"

namespace seedpoint {

void checkStackIsKnown(Thread &Self, const Frame &Top) {
  if (Self.Departed || Self.Handlers || Self.state() != State::Running)
    return;
  bool IsRooted, IsInHandler;
  {
    RuntimeScope Scope("a call of hand-managed code");
    IsInHandler = Self.stack().isInSignalHandler(Top);
    IsRooted = IsInHandler || Self.stack().leadsToBase(Top);
  }
  // A jump has ended the call that this names.
  if (IsRooted && !IsInHandler && Top.SP > Self.Current->NativeCall)
    Self.Current->NativeCall = 0;
  // That calls malloc, and spares the next call this walk.
  if (!IsInHandler)
    findOwnStack(Self);
  if (!IsRooted)
    if (uintptr_t Holder = findFrameWithReferences(Top))
      refuseUnseenSwitch(Holder);
}

void checkCallerIsOnKnownStack() {
  Thread *Self = ThisThread;
  if (!Self || isOnKnownStack(*Self, addressOf(__builtin_frame_address(0))) ||
      Self->state() != State::Running)
    return;
  Frame Here;
  captureFrame(Here);
  withVectors([&] { checkStackIsKnown(*Self, Here); });
}

void checkReturnOutside(Thread &Self, const Frame &Top) {
  StateWord Now = Self.word();
  if (!Self.Departed) {
    // Detaching takes a thread outside too, but in a call on the same stack.
    if (!isOutside(Now.state()) || !Now.place<Transition>())
      return;
    findOwnStack(Self);
    if (Self.Current->holds(Now.place<Transition>()) ==
        Self.stack().holds(Top.SP))
      return;
  }
  refuseUnseenSwitch(Top.PC);
}

/// A jump may have left it, or a call that will check when it is resumed.
void checkLeftForGood(const Thread &Self, const Frame &Top) {
  if (!Self.Current->NativeCall)
    refuseUnseenDeparture(Top.PC);
}

} // namespace seedpoint
