// Where the transition stubs find things. threads/Transitions.cpp checks each
// number.
#ifndef SEEDPOINT_ARCH_OFFSETS_H
#define SEEDPOINT_ARCH_OFFSETS_H

#include <seedpoint/quick-call.h>

#define TRANSITION_TARGET 32
#define TRANSITION_BYTES 80
// How far below its record a stub saves the first argument.
#if defined(__x86_64__)
#define TRANSITION_ARGUMENT_WORDS 8
#else
#define TRANSITION_ARGUMENT_WORDS 10
#endif

#define DETOURS 128
#define DETOUR_BYTES 32
#define DETOUR_ENTRY 8

#endif
