// The part of the history that every allocation writes.
#ifndef SEEDPOINT_DETECT_RECORDER_H
#define SEEDPOINT_DETECT_RECORDER_H

#include "unwind/Unwind.h"

#include <seedpoint/abi.h>

namespace seedpoint::detect {

inline bool Recording = false;

/// Whether allocated wants calling. It changes only in detect::start.
inline bool recording() { return Recording; }

/// One allocation. It repeats the headers, which a faulty program may
/// overwrite.
struct alignas(32) Site {
  uintptr_t Begin; ///< Of the headers.
  size_t Bytes;
  const sp_type *Type;
  uintptr_t PC;
};

/// One thread's latest allocations. They reach the history in batches, and all
/// of them before anything moves.
struct Recorder {
  static constexpr size_t Capacity = 1024;
  /// The sites fill downwards. Those below this are from the lap before.
  size_t Room;
  Site Sites[Capacity];

  /// There must be room. A signal handler may have taken it since.
  void add(const Site &New) {
    size_t Index = Room - 1;
    if (Index >= Capacity) [[unlikely]]
      return;
    Sites[Index] = New;
    // The site counts only once it is whole, since another thread may fork.
    __atomic_store_n(&Room, Index, __ATOMIC_RELEASE);
  }
};

[[gnu::tls_model(
    "initial-exec")]] inline constinit thread_local Recorder *ThisRecorder =
    nullptr;

/// Call once the object's headers are written.
void allocated(uintptr_t Object, const Frame &Caller);

} // namespace seedpoint::detect

#endif
