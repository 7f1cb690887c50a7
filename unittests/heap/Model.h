// Applies random operations both to the heap and to a plain graph, and checks
// that the two agree.
#ifndef SEEDPOINT_UNITTESTS_HEAP_MODEL_H
#define SEEDPOINT_UNITTESTS_HEAP_MODEL_H

#include "Native.h"

#include <stdexcept>
#include <vector>

namespace heaptest {

class Model {
public:
  explicit Model(uint64_t Seed);
  Model(const Model &) = delete;
  Model &operator=(const Model &) = delete;
  ~Model();

  /// These throw std::logic_error when the heap and the graph differ.
  void step();
  void collectAndCompare(int Kind);

  /// Whether references now and then point into their objects.
  bool MakesInteriorPointers = false;
  /// Whether some objects have cases, or ambiguous words.
  bool MakesUnions = false;

  uint64_t WeaksCleared = 0, EphemeronsCleared = 0, EphemeronsKept = 0;
  /// How often a step found the collector in each state.
  uint64_t StepsMarking = 0, StepsBornOld = 0, StepsWithHoles = 0;

private:
  enum Shape {
    Fixed,
    Array,
    Aligned,
    Values,
    Traced,
    Selected,
    Ambiguous,
    Weak,
    Ephemeron
  };

  /// An index into Nodes. Node 0 is null.
  using Id = uint32_t;

  struct Node {
    Shape Form = Fixed;
    uint64_t Stamp = 0, Hash = 0;
    /// Of a weak reference, its target. Of an ephemeron, its key and value.
    std::vector<Id> Edges;
    /// What each word holds if it is no reference, and otherwise how far into
    /// its object it points.
    std::vector<uint64_t> Immediates;
    /// Where the running comparison found it.
    uint64_t *Seen = nullptr;
  };

  /// Good until the next allocation.
  struct Place {
    Id Which = 0;
    uint64_t *Object = nullptr;
  };

  uint64_t below(uint64_t Bound);
  Id newNode(Shape Form, size_t Edges);
  uint64_t offsetInto(Place Target);
  Place root(size_t Index) const;
  void setRoot(size_t Index, Place To);
  Place follow(Place From, size_t Edge) const;
  Place pick();

  Place allocate();
  Place allocateWeak();
  void store(Place Holder, Place Target);
  void togglePin();
  void press();
  void hash(Place Of);

  void visit(Place Found);
  void forgetNumbers();
  void compareContents(Place Found);
  void compareWeak(Id Which, bool AfterFull);

  /// Half are registered slots, and half are handles.
  static constexpr size_t RootCount = 2048;
  uint64_t *Slots[RootCount / 2] = {};
  Handle<uint64_t> Handles[RootCount / 2];
  Id Roots[RootCount] = {};
  uint64_t RootOffsets[RootCount] = {};
  std::vector<Place> Pinned;

  uint64_t State;
  uint64_t Stamps = 0;
  std::vector<Node> Nodes{1};
  std::vector<Id> Unused;
  std::vector<Place> Reached;
};

} // namespace heaptest

#endif
