// What happened at each address of the heap, for reports. Emptied memory is
// gone, so this is all that can say which object a stale pointer meant. It is
// bounded, and forgets the oldest events first.
#ifndef SEEDPOINT_DETECT_HISTORY_H
#define SEEDPOINT_DETECT_HISTORY_H

#include "detect/Recorder.h"
#include "schedule/Schedule.h"

namespace seedpoint::detect {

/// Calls that are waiting to return, innermost first, ready to symbolise.
struct CallStack {
  size_t Depth;
  uintptr_t Calls[wire::MaxFrames];

  void capture(Frame Top);
  uint64_t hash(size_t Frames) const;
};

struct PastCollection {
  wire::Entry When;
  CallStack Where;
};

/// Thorough keeps far more, and a whole stack for every allocation.
void startHistory(bool Thorough);

/// Call with the world stopped, before anything moves.
const PastCollection &noteCollection(schedule::Kind What, const Frame &Caller);
/// How many there have been, the running one included.
uint64_t collectionCount();

struct Past {
  /// Whether a collection is known to have emptied the address.
  bool Retired;
  /// False if it may have been, too long ago to tell.
  bool Certain;
  /// The rest is null or empty where it has been forgotten.
  const PastCollection *RetiredBy;
  const char *TypeName;
  uintptr_t Object; ///< The reference to the last object that was there.
  bool Moved;       ///< Or else it died there, or still lives there.
  CallStack Allocated;
};

/// Async-signal-safe. Address is a byte of an object or of its headers.
Past recall(uintptr_t Address);

/// Fills in a finding's Type, MovedBy, Moved and Allocated.
void describe(const Past &Known, wire::Finding &Out);

} // namespace seedpoint::detect

#endif
