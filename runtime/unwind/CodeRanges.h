#ifndef SEEDPOINT_UNWIND_CODERANGES_H
#define SEEDPOINT_UNWIND_CODERANGES_H

#include "base/AddressMap.h"
#include "unwind/UnwindTables.h"

namespace seedpoint {

/// Ranges of code by address. Each operation on one range takes logarithmic
/// time, in whatever order a JIT adds and removes them. It is a treap whose
/// priorities are hashes of the nodes' numbers.
class CodeRanges {
public:
  void add(const RetainedCode &Code);
  /// The last range that begins at or before Address, if that contains it.
  const RetainedCode *find(uintptr_t Address) const;
  /// Gives the bounds of all that it removed, which are empty if nothing was.
  RetainedCode removeOwner(const void *Owner);

private:
  /// A node's number counts from 1.
  using Link = uint32_t;
  struct Node {
    RetainedCode Code;
    Link Children[2];
    /// Of the same owner, or else of the free nodes.
    Link Next;
  };

  Node &node(Link Number) const { return Nodes[Number - 1]; }
  bool isAfter(Link A, Link B) const;

  Vector<Node> Nodes;
  AddressMap<Link> FirstOfOwner;
  Link Root = 0, FirstFree = 0;
};

} // namespace seedpoint

#endif
