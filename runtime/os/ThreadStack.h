#ifndef SEEDPOINT_OS_THREADSTACK_H
#define SEEDPOINT_OS_THREADSTACK_H

#include <stddef.h>
#include <stdint.h>

namespace seedpoint {

/// The addresses of the stack that the calling thread was born with. It may
/// call malloc.
void findThreadStack(uintptr_t &Low, size_t &Size);

} // namespace seedpoint

#endif
