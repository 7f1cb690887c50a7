// Numbers a heap's objects in the order of Heap::forEachObject, and finds the
// number of the object at any address. It takes 2% of the heap's size, and
// changes nothing in the heap.
#ifndef SEEDPOINT_INSPECT_OBJECTNUMBERS_H
#define SEEDPOINT_INSPECT_OBJECTNUMBERS_H

#include "heap/Heap.h"

namespace seedpoint::inspect {

class ObjectNumbers {
public:
  static constexpr uint64_t None = UINT64_MAX;

  /// The heap must stay as it is, with no region open, while this lasts.
  explicit ObjectNumbers(const Heap &H);
  ObjectNumbers(const ObjectNumbers &) = delete;
  ObjectNumbers &operator=(const ObjectNumbers &) = delete;
  ~ObjectNumbers();

  /// False if the system had no memory for the table.
  bool isValid() const { return Runs; }
  uint64_t count() const { return Count; }
  /// The object that Address points into or just past, or None.
  uint64_t at(uintptr_t Address) const;

private:
  struct Run {
    uint64_t First;
    /// The word that each object's reference points at.
    WordMap Starts;
    /// How many of those come before each word of Starts.
    uint16_t Before[WordMap::Length];
  };

  void add(const Block &First);

  const Heap &H;
  size_t TableBytes;
  Run *Runs;
  /// By the block that holds the references of the run's objects.
  AddressMap<Run *> RunAt;
  uint64_t Count = 0;
};

} // namespace seedpoint::inspect

#endif
