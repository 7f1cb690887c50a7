// Functions whose frames are known exactly. Each calls Body(Words, Context),
// where Words is its stack pointer and has FrameWords free words above it.
#ifndef SEEDPOINT_UNITTESTS_ROOTS_FRAMES_H
#define SEEDPOINT_UNITTESTS_ROOTS_FRAMES_H

#include <cstdint>
#include <functional>

constexpr unsigned FrameWords = 16;
using FrameFunction = void(void (*Body)(uintptr_t *, void *), void *Context);

extern "C" {
/// Its CFA is an offset from the stack pointer. It is position-independent, and
/// calls Body so as to return to plainFrameReturn.
FrameFunction plainFrame;
extern const char plainFrameReturn[], plainFrameEnd[];
/// The same again, for a test that needs two maps.
FrameFunction otherFrame;
extern const char otherFrameReturn[];
/// Realigned as gcc does it: the CFA is loaded from the frame.
FrameFunction realignedFrame;
/// Its CFA is an expression that has no compact rule.
FrameFunction computedFrame;
FrameFunction frameWithoutUnwindData;
}

inline void inFrame(FrameFunction *Function,
                    std::function<void(uintptr_t *)> Body) {
  Function(
      [](uintptr_t *Words, void *Context) {
        (*static_cast<decltype(Body) *>(Context))(Words);
      },
      &Body);
}

#endif
