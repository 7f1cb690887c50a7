// What copying or marking an object needs to know of its type, one step from
// its header.
#ifndef SEEDPOINT_COLLECT_SHAPES_H
#define SEEDPOINT_COLLECT_SHAPES_H

#include "heap/Object.h"

namespace seedpoint {

/// A bit for each of a type's slots, if all of them are references in the first
/// 64 words of its head. Otherwise none.
inline uint64_t plainRefs(const sp_type &Type) {
  bool HasOthers = Type.head.values || Type.head.run_count || Type.trace ||
                   hasSlots(Type.element);
  return HasOthers ? 0 : Type.head.refs;
}

struct alignas(32) Shape {
  uintptr_t Header;
  uint64_t PlainRefs;
  /// The size of a cell. An array's leaves out the elements and the rounding.
  uint32_t Bytes, ElementBytes;
  bool HasSlots;
  /// Whether PlainRefs names every slot.
  bool IsPlain;

  size_t arrayBytes(Ref Array) const {
    size_t Length = Array.words()[-2] >> SP_LENGTH_SHIFT;
    return alignUp(Bytes + Length * ElementBytes, WordBytes);
  }
};

/// A descriptor may be freed once its objects are dead, so this is cleared
/// after each collection. What it holds depends on addresses, so a miss must
/// change nothing but the time.
class ShapeCache {
public:
  /// The entry is the header's only if its Header says so. That never holds for
  /// a header that is forwarded or pinned.
  const Shape &entryFor(uintptr_t Header) const {
    return Entries[indexOf(Header)];
  }

  /// A type that is huge, or aligned to more than a word, has no shape.
  void learn(uintptr_t Header) {
    const sp_type &Type = *typeIn(Header);
    if (Type.align > WordBytes || (Type.head.size | Type.element.size) >> 31)
      return;
    size_t Bytes = headerBytes(Header) + Type.head.size;
    Entries[indexOf(Header)] = {
        Header,
        plainRefs(Type),
        uint32_t(Header & SP_HEADER_ARRAY ? Bytes : alignUp(Bytes, WordBytes)),
        uint32_t(Type.element.size),
        hasSlots(Type),
        !hasSlots(Type) || plainRefs(Type)};
    setBit(Filled, indexOf(Header));
  }

  /// Gives a shape that is not plain for a type that has none.
  [[gnu::noinline]] const Shape &find(uintptr_t Header) {
    static constexpr Shape None = {};
    if (entryFor(Header).Header != Header)
      learn(Header);
    return entryFor(Header).Header == Header ? entryFor(Header) : None;
  }

  void clear() {
    for (size_t I = 0; I < Size / 64; ++I) {
      forEachBit(Filled[I], [&](size_t J) { Entries[64 * I + J].Header = 0; });
      Filled[I] = 0;
    }
  }

private:
  static constexpr size_t Size = 256;
  /// Descriptors mostly lie side by side, and each is over 64 bytes long.
  static size_t indexOf(uintptr_t Header) { return Header / 64 % Size; }

  Shape Entries[Size] = {};
  uint64_t Filled[Size / 64] = {};
};

} // namespace seedpoint

#endif
