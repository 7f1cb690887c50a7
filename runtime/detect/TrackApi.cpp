// The sp_track_ functions of <seedpoint/schedule.h>.
#include "base/Export.h"
#include "detect/TrackedObjects.h"

#include <seedpoint/schedule.h>

#include <pthread.h>
#include <stdlib.h>

// NOLINTNEXTLINE(readability-identifier-naming): the sanitizer's own name
extern "C" __attribute__((weak, visibility("default"))) void __asan_init();

using namespace seedpoint;

namespace {

constinit struct {
  SpinLock Lock;
  detect::TrackedObjects Objects;
} Tracker;

bool isTracking() {
  if (!schedule::counting())
    run::start();
  return schedule::settings().Protect != Protection::Off;
}

/// The tracked objects, for the length of one call.
class Tracked {
public:
  Tracked() : Hold(Tracker.Lock) {
    if (Tracker.Objects.isOpen())
      return;
    const Settings &Chosen = schedule::settings();
    Tracker.Objects.open(Chosen.Protect == Protection::Fault,
                         Chosen.Explain.Wanted);
    run::addCollector(Tracker.Objects);
    const auto Unlock = [] { Tracker.Lock.unlock(); };
    pthread_atfork([] { Tracker.Lock.lock(); }, Unlock, Unlock);
  }
  detect::TrackedObjects *operator->() const { return &Tracker.Objects; }

private:
  KeepErrno Errno;
  SpinLock::Scope Hold;
};

} // namespace

SP_EXPORT [[gnu::noinline]] void *sp_track_realloc(void *Block, size_t Bytes) {
  // AddressSanitizer does the same for malloc's blocks, and would take what
  // only a guarded block points at for a leak.
  if (!isTracking() || __asan_init) {
    if (Bytes)
      return realloc(Block, Bytes);
    free(Block);
    return nullptr;
  }
  void *New = Tracked()->reallocate(Block, Bytes, run::callerFrame());
  if (Bytes && !New)
    errno = ENOMEM;
  return New;
}

SP_EXPORT [[gnu::noinline]] void sp_track_allocated(void *Object, size_t Bytes,
                                                    const char *Type) {
  if (!Object || !isTracking())
    return;
  SP_CHECK(uintptr_t(Object) % 8 == 0,
           "sp_track_allocated: %p is not a multiple of 8", Object);
  Tracked()->allocated(uintptr_t(Object), Bytes, Type, run::callerFrame());
}

SP_EXPORT [[gnu::noinline]] void sp_track_moved(void *From, void *To) {
  if (From && To && isTracking())
    Tracked()->moved(uintptr_t(From), uintptr_t(To), run::callerFrame());
}

SP_EXPORT [[gnu::noinline]] void sp_track_freed(void *Start, size_t Bytes) {
  if (!Start || !isTracking())
    return;
  SP_CHECK(uintptr_t(Start) % 8 == 0,
           "sp_track_freed: %p is not a multiple of 8", Start);
  Tracked()->freed(uintptr_t(Start), Bytes, run::callerFrame());
}
