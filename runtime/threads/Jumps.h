// Jumps out of hand-managed code that foreign code has called.
#ifndef SEEDPOINT_THREADS_JUMPS_H
#define SEEDPOINT_THREADS_JUMPS_H

namespace seedpoint {

/// Has each longjmp that passes a detour do what that would have done. Call it
/// from a constructor, when no image can come or go.
void watchJumps();

} // namespace seedpoint

#endif
