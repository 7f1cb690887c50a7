// glibc keeps a list of cleanups for each thread, each in the frame that pushed
// it. longjmp, siglongjmp and cancellation run those of the frames that they
// are about to leave, while the frames are still whole. That is so whoever
// jumps and however the program is linked, which interposing could not promise.
#ifndef SEEDPOINT_THREADS_CLEANUPS_H
#define SEEDPOINT_THREADS_CLEANUPS_H

#include <pthread.h>

namespace seedpoint {

/// The head of the calling thread's list. Using it directly spares a foreign
/// call two more calls. The first use must come before a second thread's.
_pthread_cleanup_buffer *&cleanupList();

inline void pushCleanup(_pthread_cleanup_buffer &Cleanup,
                        void (*Routine)(void *), void *Argument) {
  _pthread_cleanup_buffer *&Head = cleanupList();
  Cleanup.__routine = Routine;
  Cleanup.__arg = Argument;
  Cleanup.__prev = Head;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  Head = &Cleanup;
}

inline void popCleanup(const _pthread_cleanup_buffer &Cleanup) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  cleanupList() = Cleanup.__prev;
}

/// Has an exception that passes the enclosing function run the newest cleanup.
/// That needs no C++ runtime, as a destructor would.
#define SP_RUN_CLEANUP_ON_UNWIND()                                             \
  __asm__ volatile(".cfi_personality 0x1b, seedpointUnwindTransition")

} // namespace seedpoint

#endif
