#ifndef SEEDPOINT_API_CALLBACKS_H
#define SEEDPOINT_API_CALLBACKS_H

#include "threads/Thread.h"

namespace seedpoint {

/// It keeps the vector registers.
void attachCallingThread();

/// A thread that a library started attaches itself, and stays until it exits.
inline Thread &attachedThread() {
  if (!ThisThread) [[unlikely]]
    attachCallingThread();
  return *ThisThread;
}

} // namespace seedpoint

#endif
