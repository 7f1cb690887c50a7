// How the lowering speaks to the map printer across code generation.
//
// A statepoint's `gc-live` values are its roots in registers. Its `deopt`
// operands come in pairs, a tag and a value, and describe all the rest.
#ifndef SEEDPOINT_SUPPORT_RECORDS_H
#define SEEDPOINT_SUPPORT_RECORDS_H

#include "support/Callees.h"

namespace seedpoint {

enum class Tag : uint32_t {
  /// The value is also in `gc-live`, and is a tagged word.
  Tagged,
  /// The same for an ambiguous word.
  Ambiguous,
  /// One slot in an alloca, at the byte offset in the tag's upper bits. They
  /// are in the order of the slot kinds.
  RefSlot,
  ValueSlot,
  AmbiguousSlot,
  /// Allocas, as the roots of the same names in abi.h.
  Region,
  SharedRegion,
  Chain,
  Mark,
  /// A value that may be a raw address.
  Pin,
  /// The bounds of memory that may hold some. They come as a pair.
  PinsBegin,
  PinsEnd,
};
inline constexpr unsigned TagBits = 4;

/// The operand bundle in which a call carries its pins, as tags and values,
/// until it becomes a statepoint.
inline constexpr StringLiteral PinsBundle = "seedpoint.pins";

enum StatepointID : uint64_t {
  OrdinaryCall,
  SafepointSite,
  /// No call, but a stack map that makes the runtime know its function.
  Anchor,
};

/// Whether the runtime numbers this call as a safepoint.
inline bool isSite(const CallBase &Call) {
  return kindOf(entryPointOf(Call)) == EntryKind::Safepoint;
}

/// The function's metadata that holds a region's runs, four numbers each.
inline StringRef regionMetadata(Tag Kind) {
  return Kind == Tag::Region ? "seedpoint.region" : "seedpoint.shared-region";
}

/// On a call that may collect but has no roots and gets no record, and on its
/// function.
inline constexpr StringLiteral UnrecordedAttribute = "seedpoint-unrecorded";

/// On a call before which the frame clears its mark.
inline constexpr StringLiteral MarkedAttribute = "seedpoint-marked";

/// The `deopt` operands of one statepoint.
struct RootList : SmallVector<Value *, 8> {
  void add(Tag Kind, Value *V, uint32_t Offset = 0) {
    push_back(ConstantInt::get(Type::getInt32Ty(V->getContext()),
                               Offset << TagBits | uint32_t(Kind)));
    push_back(V);
  }
};

} // namespace seedpoint

#endif
