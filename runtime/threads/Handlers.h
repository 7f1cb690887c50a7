// The signal handlers that a program installs. Handlers.cpp has the rules.
#ifndef SEEDPOINT_THREADS_HANDLERS_H
#define SEEDPOINT_THREADS_HANDLERS_H

#include "threads/Thread.h"

namespace seedpoint {

/// The sigaction that the program would have called, such as a sanitizer's.
using Sigaction = int (*)(int, const struct sigaction *, struct sigaction *);

/// As sigaction, but the kernel calls the runtime, which calls the handler.
int installHandler(int Signal, const struct sigaction *New,
                   struct sigaction *Old, Sigaction Real);

/// Ends the newest handler that interrupted running code, which was left by a
/// jump.
void abandonHandler(Thread &Self);

/// The world is stopped.
void sealHandlerBuffers(Thread &T);

} // namespace seedpoint

#endif
