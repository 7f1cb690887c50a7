#ifndef SEEDPOINT_HEAP_WORDMAPPOOL_H
#define SEEDPOINT_HEAP_WORDMAPPOOL_H

#include "base/Vector.h"
#include "heap/Block.h"
#include "os/Memory.h"

namespace seedpoint {

/// The supply of blocks' bitmaps. It gives out the lowest that is free, so that
/// the pages of the others can go back to the system when the heap shrinks.
class WordMapPool {
public:
  /// The pool opens its part of the range, from Start, as it needs to.
  void place(const AddressRange &Within, uintptr_t Start) {
    Range = &Within;
    Maps = reinterpret_cast<WordMap *>(Start);
  }

  /// An empty map. Stops the program if the system has no memory for it.
  WordMap *take();
  /// Sets Map, which may be null already, to null.
  void release(WordMap *&Map);
  /// Gives back unused pages, if there are many.
  void trim();

private:
  void grow();

  const AddressRange *Range = nullptr;
  WordMap *Maps = nullptr;
  /// A bit for each map. No bit is set below Lowest.
  Vector<uint64_t> Free;
  size_t Lowest = 0;
  /// The maps in use, and the most that have been since the last trim.
  size_t InUse = 0, Peak = 0;
};

} // namespace seedpoint

#endif
