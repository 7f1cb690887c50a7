#ifndef SEEDPOINT_THREADS_FORK_H
#define SEEDPOINT_THREADS_FORK_H

namespace seedpoint {

/// From now on, the child of a fork gets a whole heap and only its own thread.
void watchForks();

} // namespace seedpoint

#endif
