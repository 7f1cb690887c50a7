#include "unwind/CodeRanges.h"

#include "base/Bits.h"
#include "base/Random.h"

namespace seedpoint {

bool CodeRanges::isAfter(Link A, Link B) const {
  uintptr_t First = node(A).Code.Begin, Second = node(B).Code.Begin;
  return First != Second ? First > Second : A > B;
}

void CodeRanges::add(const RetainedCode &Code) {
  Link New = FirstFree;
  if (New) {
    FirstFree = node(New).Next;
  } else {
    Nodes.push({});
    New = Nodes.size();
  }
  Link &First = FirstOfOwner.insert(reinterpret_cast<uintptr_t>(Code.Owner));
  node(New) = {Code, {}, First};
  First = New;

  Link *Place = &Root;
  while (*Place && splitmix64(*Place) > splitmix64(New))
    Place = &node(*Place).Children[isAfter(New, *Place)];
  // The subtree that it displaces is split into its two children.
  Link *Ends[2] = {&node(New).Children[0], &node(New).Children[1]};
  for (Link Rest = *Place; Rest;) {
    bool Side = isAfter(Rest, New);
    *Ends[Side] = Rest;
    Ends[Side] = &node(Rest).Children[!Side];
    Rest = *Ends[Side];
  }
  *Ends[0] = *Ends[1] = 0;
  *Place = New;
}

const RetainedCode *CodeRanges::find(uintptr_t Address) const {
  const RetainedCode *Last = nullptr;
  for (Link At = Root; At;) {
    bool Begun = node(At).Code.Begin <= Address;
    if (Begun)
      Last = &node(At).Code;
    At = node(At).Children[Begun];
  }
  return Last && Address < Last->End ? Last : nullptr;
}

RetainedCode CodeRanges::removeOwner(const void *Owner) {
  RetainedCode Bounds = {UINTPTR_MAX, 0, nullptr, Owner};
  const Link *First = FirstOfOwner.find(reinterpret_cast<uintptr_t>(Owner));
  for (Link Next = First ? *First : 0; Next;) {
    Link Gone = Next, *Place = &Root;
    while (*Place != Gone)
      Place = &node(*Place).Children[isAfter(Gone, *Place)];
    // Its two children are merged into its place.
    Link Parts[2] = {node(Gone).Children[0], node(Gone).Children[1]};
    while (Parts[0] && Parts[1]) {
      bool Side = splitmix64(Parts[1]) > splitmix64(Parts[0]);
      *Place = Parts[Side];
      Place = &node(Parts[Side]).Children[!Side];
      Parts[Side] = *Place;
    }
    *Place = Parts[0] | Parts[1];

    Bounds.Begin = least(Bounds.Begin, node(Gone).Code.Begin);
    Bounds.End = greatest(Bounds.End, node(Gone).Code.End);
    Next = node(Gone).Next;
    node(Gone).Next = FirstFree;
    FirstFree = Gone;
  }
  FirstOfOwner.erase(reinterpret_cast<uintptr_t>(Owner));
  return Bounds;
}

} // namespace seedpoint
