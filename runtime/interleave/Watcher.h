// A thread of the runtime's own, which sees to it that taking turns never hangs
// a run. It changes nothing in a run that stays exact.
#ifndef SEEDPOINT_INTERLEAVE_WATCHER_H
#define SEEDPOINT_INTERLEAVE_WATCHER_H

namespace seedpoint::interleave {

bool startWatcher();
/// Makes it look now. It ends once the threads are released.
void wakeWatcher();
void joinWatcher();

} // namespace seedpoint::interleave

#endif
