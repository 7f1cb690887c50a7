// A thread crosses the boundary with no lock, so ThreadSanitizer must be told
// that a collection comes after its earlier work and before its later work.
#ifndef SEEDPOINT_THREADS_RACEDETECTOR_H
#define SEEDPOINT_THREADS_RACEDETECTOR_H

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void *);
[[gnu::weak, gnu::visibility("default")]] void __tsan_release(void *);
}
// NOLINTEND(readability-identifier-naming)

namespace seedpoint::races {

inline bool areWatched() { return __tsan_release; }

/// Only their addresses matter.
inline char WentOutside, WorldResumed;

inline void after(char &Event) {
  if (areWatched())
    __tsan_acquire(&Event);
}

inline void before(char &Event) {
  if (areWatched())
    __tsan_release(&Event);
}

} // namespace seedpoint::races

#endif
