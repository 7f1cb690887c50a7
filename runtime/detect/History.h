// What a report can say about an object that is gone, whichever collector had
// it. Each collector keeps its own log of events, from these parts.
#ifndef SEEDPOINT_DETECT_HISTORY_H
#define SEEDPOINT_DETECT_HISTORY_H

#include "base/AddressMap.h"
#include "results/Protocol.h"
#include "unwind/CallStack.h"

namespace seedpoint::detect {

/// Keeps each distinct stack once. For one thread at a time.
class StackTable {
public:
  /// A number from 1, or 0 if the table is full.
  uint32_t intern(const CallStack &Stack);
  /// Number 0 gives an empty stack.
  CallStack get(uint32_t Number) const;

private:
  AddressMap<uint32_t> Numbers;
  Vector<CallStack> Stacks;
};

struct PastCollection {
  protocol::Entry When;
  CallStack Where;
};

/// What a log recalls of one address.
struct Past {
  /// Whether a collection is known to have emptied the address.
  bool Retired;
  /// False if it may have been, too long ago to tell.
  bool Certain;
  /// Whether a replay with SEEDPOINT_EXPLAIN=1 would recall more.
  bool Abridged;
  /// The rest is null or empty where it has been forgotten.
  const PastCollection *RetiredBy;
  const char *TypeName;
  uintptr_t Object; ///< The reference to the last object that was there.
  bool Moved;       ///< Or else it died there, or still lives there.
  CallStack Allocated;
  /// RetiredBy is a call that freed the object, not one that emptied its block.
  bool FreedSingly;
};

/// Fills in a finding's Type, MovedBy, Moved, Allocated and Explain.
void describe(const Past &Known, protocol::Finding &Out);

} // namespace seedpoint::detect

#endif
