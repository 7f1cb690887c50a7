// Hand-managed code may switch stacks with no word to the runtime. The frames
// that it suspends would then be skipped, so the program is stopped first.
//
// To suspend instrumented frames, a fiber must call code that switches. So each
// call that may reach such code checks that the thread is on a stack which a
// collection could walk. When it returns, it checks that the thread did not
// come back by a switch that only the other side had announced.
#ifndef SEEDPOINT_THREADS_UNSEENSWITCHES_H
#define SEEDPOINT_THREADS_UNSEENSWITCHES_H

#include "threads/Thread.h"

extern "C" __attribute__((visibility("default"))) void *__libc_stack_end;

namespace seedpoint {

/// Linux maps nothing this close below the main thread's stack.
inline bool isOnMainStack(uintptr_t SP) {
  return addressOf(__libc_stack_end) - SP < uintptr_t(64) << 20;
}

/// Whether checkStackIsKnown has nothing to do. A fiber whose stack is a local
/// array lies within another stack, but above the call that started it.
inline bool isOnKnownStack(const Thread &Self, uintptr_t SP) {
  const StackRecord &Stack = *Self.Current;
  return (!Stack.NativeCall || SP <= Stack.NativeCall) &&
         (Stack.Roots.holds(SP) || Stack.Kind == StackRecord::Unknown ||
          (Stack.Kind == StackRecord::Own && isOnMainStack(SP)));
}

/// Stops the program if Top and its callers hold references, on a stack that
/// the thread reached unseen.
void checkStackIsKnown(Thread &Self, const Frame &Top);

/// The same for whoever is calling the runtime. Compiled code calls a
/// hand-managed file with no stub if it passes a reference, which that file
/// must then put somewhere. It keeps the vector registers.
void checkCallerIsOnKnownStack();

/// A call that Top made while inside has returned with the thread outside.
void checkReturnOutside(Thread &Self, const Frame &Top);

/// A Running thread has left a stack that has frames, and is now at Top.
void checkLeftForGood(const Thread &Self, const Frame &Top);

} // namespace seedpoint

#endif
