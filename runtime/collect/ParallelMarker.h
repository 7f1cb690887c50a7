// Does a compaction's marking on several threads.
//
// A thread marks in one zone at a time, which it holds. While there is plenty
// to do, it posts each object of another zone to that zone's queue. Otherwise
// it keeps the object on its own stack, and changes zones to mark it. Work
// comes first from the heap's mark stack, which also takes any overflow.
//
// Which thread marks an object depends on timing, but the marks do not. So
// nothing that a collection decides may depend on the order of marking.
#ifndef SEEDPOINT_COLLECT_PARALLELMARKER_H
#define SEEDPOINT_COLLECT_PARALLELMARKER_H

#include "base/SpinLock.h"
#include "heap/Heap.h"

namespace seedpoint {

class ParallelMarker {
public:
  /// Objects with a trace callback or with runs of slots are left unmarked in
  /// Deferred, for the collecting thread.
  ParallelMarker(Heap &H, Vector<Ref> &Deferred) : H(H), Deferred(Deferred) {}

  /// Marks until the stack is empty, or much has been deferred. Returns the
  /// words marked. No ephemeron may be waiting for its key.
  uint64_t run(size_t Helpers);

private:
  class Worker;

  Heap &H;
  /// Guards the rest, the zones' queues, the heap's mark stack and its supply
  /// of bitmaps. No thread ever waits for a zone.
  SpinLock Pool;
  Vector<Ref> &Deferred;
  /// The threads that have taken work, and may yet give some back.
  size_t Working = 0;
  uint64_t WordsMarked = 0, ObjectsVisited = 0;
  /// Atomic, since busy threads read them without the lock.
  bool WorkWanted = false, Stopping = false;
};

} // namespace seedpoint

#endif
