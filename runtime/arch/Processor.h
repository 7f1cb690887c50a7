// Picks the processor's folder. Each has a Registers.h with the same names.
#ifndef SEEDPOINT_ARCH_PROCESSOR_H
#define SEEDPOINT_ARCH_PROCESSOR_H

#if defined(__x86_64__)
#include "arch/x86_64/Registers.h"
#elif defined(__aarch64__)
#include "arch/aarch64/Registers.h"
#else
#error "Seedpoint runs on x86-64 and AArch64"
#endif

#endif
