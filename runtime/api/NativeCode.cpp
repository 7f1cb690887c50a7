// What the plugin has native code tell the runtime, in place of the barriers
// and the transitions that it lacks.
#include "api/Arguments.h"
#include "heap/OutsideWatch.h"
#include "threads/UnseenSwitches.h"

#include <ucontext.h>

using namespace seedpoint;

/// The frame of the function that it is inlined into.
[[gnu::always_inline]] static inline Frame thisFrame() {
  Frame Here;
  captureFrame(Here);
  return Here;
}

/// A null target stands for a jump by instrumented code, which never returns.
SP_EXPORT void sp_native_call(void *Target) {
  Thread *Self = ThisThread;
  if (!Self)
    return;
  uintptr_t SP = addressOf(__builtin_frame_address(0));
  if (Target) {
    // Asking is enough to end the watch, if the target may copy references.
    isForeign(addressOf(Target));
    if (!isOnKnownStack(*Self, SP)) [[unlikely]]
      checkStackIsKnown(*Self, thisFrame());
  }
  if (!Self->Departed)
    Self->Current->NativeCall = SP;
}

SP_EXPORT void sp_native_returned() {
  Thread *Self = ThisThread;
  if (!Self)
    return;
  if (sp_mutator_v1.outside != SP_INSIDE) [[unlikely]] {
    Frame Caller = thisFrame();
    stepFrame(Caller);
    return checkReturnOutside(*Self, Caller);
  }
  Self->Current->NativeCall = 0;
  if (!isOnKnownStack(*Self, addressOf(__builtin_frame_address(0))))
    checkStackIsKnown(*Self, thisFrame());
}

SP_EXPORT void sp_native_stored(void *Start) {
  if (sp_mutator_v1.outside == SP_INSIDE)
    WatchedOutside.noteWrite(TheHeap, addressOf(Start));
}

/// It never returns to the frames that it leaves.
SP_EXPORT int sp_setcontext(const ucontext_t *Context) {
  if (Thread *Self = ThisThread; Self && sp_mutator_v1.outside == SP_INSIDE)
    Self->Current->NativeCall = addressOf(__builtin_frame_address(0));
  return setcontext(Context);
}
