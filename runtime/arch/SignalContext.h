// The registers that a signal interrupted, and the frame that the kernel builds
// for its handler. Each processor's header defines the same names.
#ifndef SEEDPOINT_ARCH_SIGNALCONTEXT_H
#define SEEDPOINT_ARCH_SIGNALCONTEXT_H

#if defined(__x86_64__)
#include "arch/x86_64/SignalContext.h"
#else
#include "arch/aarch64/SignalContext.h"
#endif

#endif
