// The entry points that C++ cannot express.
//
// Some hand their caller's Frame (unwind/UnwindRule.h) to a function in
// Safepoints.cpp, so that a safepoint is known by the program's own call, and a
// stack walk starts there. Those that compiled code calls on its cold paths
// also keep the registers of LLVM's preserve_most convention.
.macro PLAIN name, target, frame
  BEGIN \name
  CALL_PLAIN \target, \frame
  END \name
.endm

// api/Safepoints.cpp may put quicker ones in front of these two.
.hidden seedpointPollEntry, seedpointAllocateEntry
.weak sp_poll_slow, sp_alloc_slow
.set sp_poll_slow, seedpointPollEntry
.set sp_alloc_slow, seedpointAllocateEntry

BEGIN seedpointPollEntry
  CALL_PRESERVING seedpointPoll, ARGUMENT_0, 0
END seedpointPollEntry

BEGIN seedpointAllocateEntry
  CALL_PRESERVING seedpointAllocate, ARGUMENT_2, 1
END seedpointAllocateEntry

BEGIN sp_alloc_unfilled
  CALL_PRESERVING seedpointAllocateUnfilled, ARGUMENT_2, 1
END sp_alloc_unfilled

BEGIN sp_barrier_slow
  APPEND_SLOT
  CALL_PRESERVING seedpointRememberSlot, ARGUMENT_1, 0
END sp_barrier_slow

PLAIN sp_safepoint, seedpointPoll, ARGUMENT_0
PLAIN sp_alloc, seedpointAllocate, ARGUMENT_2
PLAIN sp_collect, seedpointCollect, ARGUMENT_1
PLAIN sp_heap_dump, seedpointDumpHeap, ARGUMENT_1
PLAIN sp_weak_new, seedpointNewWeak, ARGUMENT_1
PLAIN sp_ephemeron_new, seedpointNewEphemeron, ARGUMENT_2
