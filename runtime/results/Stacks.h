// Turns the addresses of a stack into places that another process can name.
#ifndef SEEDPOINT_RESULTS_STACKS_H
#define SEEDPOINT_RESULTS_STACKS_H

#include "results/Protocol.h"

namespace seedpoint {

/// Addresses are as collectStack gives them. Async-signal-safe.
void setStack(protocol::Stack &Out, const uintptr_t *Addresses, size_t Count);

} // namespace seedpoint

#endif
