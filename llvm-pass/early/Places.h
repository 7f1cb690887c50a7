// What the offsets that lead to an address say of it, in unoptimised IR.
#ifndef SEEDPOINT_EARLY_PLACES_H
#define SEEDPOINT_EARLY_PLACES_H

#include "early/UnionTypes.h"

namespace seedpoint {

struct Place {
  /// The types that it is known to lie in, each with the offset into it.
  SmallVector<std::pair<Type *, uint64_t>, 2> Holders;
  /// What the offsets start from, and their sum.
  Value *Base = nullptr;
  uint64_t Offset = 0;
  /// Whether clang made the address to pass a struct, and not for a member.
  bool IsCoerced = false;
};

class Places {
public:
  Places(const DataLayout &DL, UnionTypes &Unions) : DL(DL), Unions(Unions) {}

  /// An index that varies is taken as zero: the elements are all alike.
  Place locate(Value *Address);

  /// The kind of the slot that starts `Offset` bytes further on, if any does.
  std::optional<unsigned> kindAt(const Place &At, uint64_t Offset);

private:
  const DataLayout &DL;
  UnionTypes &Unions;
  DenseMap<Type *, Slots> Layouts;
};

} // namespace seedpoint

#endif
