// The part of the history that every allocation writes, inline for speed.
#ifndef SEEDPOINT_DETECT_RECORDER_H
#define SEEDPOINT_DETECT_RECORDER_H

#include "platform/Unwind.h"

#include <seedpoint/abi.h>

namespace seedpoint::detect {

inline bool Recording = false;

/// Whether allocated wants calling. It changes only in detect::start.
inline bool recording() { return Recording; }

/// One thread's latest allocations.
struct Recorder {
  /// Objects of one type and size, side by side, that are not logged yet.
  uintptr_t First;
  uintptr_t Next;
  size_t Bytes;
  const sp_type *Type;

  static constexpr size_t Capacity = 1024;
  size_t Count;
  struct {
    uintptr_t Object, PC;
  } Sites[Capacity];

  void noteSite(uintptr_t Object, const Frame &Caller) {
    Sites[Count++ % Capacity] = {Object, Caller.PC};
  }
};

[[gnu::tls_model(
    "initial-exec")]] inline constinit thread_local Recorder *ThisRecorder =
    nullptr;

/// Logs the thread's open run of objects, and starts another with this one.
uintptr_t openRun(uintptr_t Object, size_t Bytes, const sp_type *Type,
                  const Frame &Caller);

/// Bytes includes the headers. Returns Object, so that it can be a tail call.
[[gnu::always_inline]] inline uintptr_t allocated(uintptr_t Object,
                                                  size_t Bytes,
                                                  const sp_type *Type,
                                                  const Frame &Caller) {
  Recorder *R = ThisRecorder;
  if (!R || R->Next != Object || R->Type != Type || R->Bytes != Bytes)
    return openRun(Object, Bytes, Type, Caller);
  R->Next += Bytes;
  R->noteSite(Object, Caller);
  return Object;
}

} // namespace seedpoint::detect

#endif
