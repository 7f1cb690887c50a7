#ifndef SEEDPOINT_BASE_RECENTLOG_H
#define SEEDPOINT_BASE_RECENTLOG_H

#include "base/Bits.h"
#include "base/Pages.h"
#include "base/Print.h"

#include <sys/single_threaded.h>

namespace seedpoint {

/// A ring buffer, which keeps the latest items of a log. Any thread may push.
template <class T> class RecentLog {
public:
  /// Capacity is a power of two. Pages cost memory once they are reached.
  void open(size_t Capacity) {
    SP_ASSERT(Capacity && !(Capacity & (Capacity - 1)));
    Items = static_cast<T *>(mapTable(Capacity * sizeof(T)));
    Mask = Capacity - 1;
  }

  T &push() {
    // A locked add would cost as much as the rest of an allocation.
    return __libc_single_threaded
               ? pushAlone()
               : Items[__atomic_fetch_add(&Count, 1, __ATOMIC_RELAXED) & Mask];
  }
  /// For when no other thread runs.
  T &pushAlone() {
    // A log is written once a lap, so its lines have left the caches.
    __builtin_prefetch(&Items[(Count + 32) & Mask], 1);
    return Items[Count++ & Mask];
  }

  size_t size() const { return least(Count, Mask + 1); }
  bool hasForgotten() const { return Count > Mask + 1; }

  /// Age 0 is the newest. Null past the oldest.
  T *back(size_t Age = 0) const {
    return Age < size() ? &Items[(Count - 1 - Age) & Mask] : nullptr;
  }

private:
  T *Items = nullptr;
  size_t Mask = 0;
  size_t Count = 0;
};

} // namespace seedpoint

#endif
