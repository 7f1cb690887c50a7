// The three kinds of word that the collector handles. A plain uintptr_t is an
// address, which may point anywhere. A Ref is the start of an object's payload.
// A Slot is a place that may hold a reference.
#ifndef SEEDPOINT_HEAP_REFERENCE_H
#define SEEDPOINT_HEAP_REFERENCE_H

#include <seedpoint/abi.h>

namespace seedpoint {

inline constexpr size_t WordBytes = 8;

inline uintptr_t *wordAt(uintptr_t Address) {
  return reinterpret_cast<uintptr_t *>(Address);
}
inline uintptr_t addressOf(const void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}

/// An object's start, null, or a static object outside the heap.
class Ref {
public:
  constexpr Ref() = default;
  constexpr explicit Ref(uintptr_t Address) : Address(Address) {}

  uintptr_t address() const { return Address; }
  uintptr_t *words() const { return wordAt(Address); }
  explicit operator bool() const { return Address != 0; }
  bool operator==(const Ref &) const = default;

private:
  uintptr_t Address = 0;
};

/// A tagged word is a reference when (bits & Mask) == Bits.
struct Tagging {
  uint64_t Mask = 7;
  uint64_t Bits = 0;
};

class Slot {
public:
  /// Added to the kind of a slot that a case governs.
  static constexpr unsigned Selected = 4;

  /// Kind is SP_SLOT_REF, SP_SLOT_VALUE or SP_SLOT_AMBIGUOUS.
  explicit Slot(uintptr_t *Word, unsigned Kind = SP_SLOT_REF)
      : Word(Word), Kind(Kind) {}

  uintptr_t address() const { return addressOf(Word); }
  unsigned kind() const { return Kind; }
  bool isTagged() const { return Kind & SP_SLOT_VALUE; }
  /// It may be a number, so the collector never writes to it.
  bool isAmbiguous() const { return Kind & SP_SLOT_AMBIGUOUS; }
  /// Such a slot may hold any bits. Even a tag may be set before its member is.
  bool isInUnion() const { return Kind & (SP_SLOT_AMBIGUOUS | Selected); }

  /// Where the slot points, or zero for an immediate. It may point into an
  /// object, and a root may point at none.
  uintptr_t target(const Tagging &Tags) const {
    uintptr_t Bits = *Word;
    if (!isTagged() && !isAmbiguous())
      return Bits;
    bool HasTag = (Bits & Tags.Mask) == Tags.Bits;
    if (isTagged())
      return HasTag ? Bits - Tags.Bits : 0;
    // A union may box its references in NaNs without declaring a tagging.
    return (HasTag ? Bits - Tags.Bits : Bits) & SP_TARGET_ADDRESS;
  }

  /// Follows an object that has moved, and keeps any tag or offset.
  void follow(Ref From, Ref To) const {
    *Word += To.address() - From.address();
  }

private:
  uintptr_t *Word;
  unsigned Kind;
};

} // namespace seedpoint

#endif
