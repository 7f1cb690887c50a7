// Which roots reach each object. Freeing it takes letting go of them all.
#ifndef SEEDPOINT_HEAP_HOLDERS_H
#define SEEDPOINT_HEAP_HOLDERS_H

#include "heap/Graph.h"

namespace seedpoint::tool::heap {

/// Roots go by name, so the frames of a recursion are one. A stack that an
/// object owns is no root, but a part of that object.
class Holders {
public:
  /// A set of roots. Equal sets have one number.
  using Set = uint32_t;
  static constexpr Set None = 0;
  /// A set names this many roots, and then only says that there are others. So
  /// the time is linear.
  static constexpr uint32_t MostNamed = 3;
  static constexpr uint32_t Others = UINT32_MAX;

  explicit Holders(const Graph &G);

  Set of(Node N) const { return Reaching[N]; }
  size_t setCount() const { return Sets.size(); }
  /// Positions in the graph's strings, and perhaps Others last.
  std::vector<uint32_t> members(Set Which) const;

private:
  void spread(const Graph &G, Node Root);
  Set with(Set Before, uint32_t Name);

  struct Entry {
    Set Smaller = None;
    uint32_t Name = Others, Size = 0;
    /// The latest set that was made from this one.
    Set Larger = None;
  };
  std::vector<Entry> Sets = {{}};
  std::vector<Set> Reaching;
};

/// Such as "global 'a', handle and others".
std::string listNames(const Graph &G, const std::vector<uint32_t> &Names);

} // namespace seedpoint::tool::heap

#endif
