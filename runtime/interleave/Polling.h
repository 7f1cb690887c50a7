// Tests descriptors without waiting.
#ifndef SEEDPOINT_INTERLEAVE_POLLING_H
#define SEEDPOINT_INTERLEAVE_POLLING_H

#include "interleave/Turns.h"

#include <poll.h>

namespace seedpoint::interleave {

/// True of a descriptor that is closed or in error, too.
bool isReady(pollfd Request);

/// For a wait whose Value is a descriptor.
template <short Events> bool descriptorIsReady(const Participant &Waiter) {
  return isReady({int(Waiter.Waiting.Value), Events, 0});
}

} // namespace seedpoint::interleave

#endif
