// Where the transition stubs find things. threads/Transitions.cpp checks each
// number.
#ifndef SEEDPOINT_ARCH_OFFSETS_H
#define SEEDPOINT_ARCH_OFFSETS_H

#define MUTATOR_TOP 0
#define MUTATOR_OUTSIDE 20

#define THREAD_STATE 0
#define THREAD_REQUESTS 8
#define THREAD_CLEANUP_LIST 16
#define THREAD_LAST_TOP 24
#define THREAD_SWITCHING 32
#define THREAD_MUTATOR 40

#define TRANSITION_ROUTINE 0
#define TRANSITION_PREVIOUS 24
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

#define CALLEE_CACHE_BITS 12
#define CALLEE_CACHE_MULTIPLIER 0x61c88647

#endif
