// Tells when threads will never run again. The caller holds a TurnsLock.
#ifndef SEEDPOINT_INTERLEAVE_DEADLOCK_H
#define SEEDPOINT_INTERLEAVE_DEADLOCK_H

namespace seedpoint::interleave {

/// For when every thread waits with no deadline: whether nothing else could end
/// one of those waits.
bool isDeadlock();

/// Whether a collection is waiting for threads that cannot stop, and every
/// other thread for it or for them. It may yet give way and let them on.
bool isCollectionStuck();

/// Whether two or more threads wait for each other, whatever the rest do.
bool hasCycle();

/// Ends the process.
void reportDeadlock();

} // namespace seedpoint::interleave

#endif
