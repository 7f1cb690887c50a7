// The record that a stub keeps in its frame while control is on the other side
// of the boundary with foreign code. threads/Transitions.cpp gives the rules.
#ifndef SEEDPOINT_ARCH_TRANSITION_H
#define SEEDPOINT_ARCH_TRANSITION_H

#include <pthread.h>
#include <stdint.h>

namespace seedpoint {

struct Transition {
  /// Links it into the list that glibc runs when a jump or a cancellation
  /// passes over a frame.
  _pthread_cleanup_buffer Cleanup;
  /// The function to call, with the flags that abi.h describes.
  uintptr_t Target;

  union {
    /// For a callback: the call during which it came, or null if there is none.
    const Transition *Outer;
    /// For a call that may switch stacks: its own stack's record.
    void *Home;
  };
  /// For a callback.
  enum OriginType : uint8_t {
    Foreign,
    Blocking,
    /// A signal that arrived in the middle of another transition.
    Interrupted,
    /// The thread had left its stack, and has arrived on this one.
    Arrived
  } Origin;
  /// For a call that may switch stacks: Thread::Switching, and Home's Life.
  bool WasSwitching;
  uint32_t Life;

  /// The registers of the stub's caller, whose stack pointer is just past them.
  uintptr_t BP, FP, PC;
};

} // namespace seedpoint

extern "C" {
#pragma GCC visibility push(hidden)
/// The stubs that bring a callback in lie between these.
extern const char seedpointCallbacksBegin[], seedpointCallbacksEnd[];

/// Calls Function and keeps every floating-point and vector register, which may
/// hold the arguments or the result of the call that a stub is making.
void seedpointKeepVectors(void (*Function)(void *), void *Argument);

/// Calls Function on the stack that ends at Top.
void seedpointOnStack(void (*Function)(void *), void *Argument, void *Top);
#pragma GCC visibility pop
}

#endif
