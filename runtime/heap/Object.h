// The object model of abi.h, and the words that only the collector writes.
//
// A block is a sequence of cells with no gap, so it can be read from its start.
// A cell is an object or a filler, and its first word says which:
//
//   ...00a  a header: the type, and whether a length word comes before it
//   ...010  a length word, with the header next
//   ...110  a filler, and its size
//   ...100  in a minor collection only: a header replaced by the new address
#ifndef SEEDPOINT_HEAP_OBJECT_H
#define SEEDPOINT_HEAP_OBJECT_H

#include "base/Bits.h"

#include <seedpoint/abi.h>

/// What a trace callback or a scanner reports to. Derive from it to add state.
struct sp_tracer {
  /// Kind is SP_SLOT_REF or SP_SLOT_VALUE. The slot may hold zero.
  void (*Slot)(sp_tracer &Self, uintptr_t *Slot, unsigned Kind);
  /// Given weak references and ephemerons, whose slots do not keep anything
  /// alive. If it is null, their slots go to Slot like any others.
  void (*Weak)(sp_tracer &Self, uintptr_t Object) = nullptr;
  /// Whether every object that it traces is reachable.
  bool Exact = false;
};

namespace seedpoint {

inline constexpr size_t WordBytes = 8;
inline constexpr uintptr_t CellTagMask = 7;
inline constexpr uintptr_t FillerTag = 6;
inline constexpr uintptr_t ForwardedTag = 4;
/// Set in the headers of pinned objects while a minor collection runs.
inline constexpr uintptr_t StaysBit = uintptr_t(1) << 63;

/// Fills emptied memory. It is no valid address, and no length or header.
inline constexpr uintptr_t PoisonWord = 0xdeadf00ddeadf00d;

/// A value is a reference when (bits & TagMask) == TagBits.
inline uint64_t TagMask = 7;
inline uint64_t TagBits = 0;

/// What a slot's bits refer to, or zero for an immediate.
inline uintptr_t referent(uintptr_t Bits, unsigned Kind) {
  if (Kind == SP_SLOT_REF)
    return Bits;
  return (Bits & TagMask) == TagBits ? Bits - TagBits : 0;
}

inline uintptr_t *wordAt(uintptr_t Address) {
  return reinterpret_cast<uintptr_t *>(Address);
}
inline uintptr_t addressOf(const void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}

inline uintptr_t &headerOf(uintptr_t Object) { return wordAt(Object)[-1]; }
inline const sp_type *typeIn(uintptr_t Header) {
  return reinterpret_cast<const sp_type *>(Header & ~(CellTagMask | StaysBit));
}
inline const sp_type *typeOf(uintptr_t Object) {
  return typeIn(headerOf(Object));
}
inline size_t lengthOf(uintptr_t Object) {
  return headerOf(Object) & SP_HEADER_ARRAY
             ? wordAt(Object)[-2] >> SP_LENGTH_SHIFT
             : 0;
}
inline const char *nameOf(const sp_type *Type) {
  return Type->name ? Type->name : "unnamed type";
}

inline size_t headerBytes(uintptr_t Header) {
  return WordBytes << (Header & SP_HEADER_ARRAY);
}
inline size_t payloadBytes(uintptr_t Object) {
  const sp_type *Type = typeOf(Object);
  return alignUp(Type->head.size + lengthOf(Object) * Type->element.size,
                 WordBytes);
}

/// The bytes to skip at Top so that an object placed there is aligned.
inline size_t paddingAt(uintptr_t Top, size_t HeaderBytes, size_t Align) {
  return Align > WordBytes ? -(Top + HeaderBytes) & (Align - 1) : 0;
}
inline void writeFiller(uintptr_t Begin, size_t Bytes) {
  if (Bytes)
    *wordAt(Begin) = Bytes | FillerTag;
}

struct Cell {
  uintptr_t Object; ///< Zero for a filler.
  uintptr_t End;
};

inline Cell cellAt(uintptr_t Begin) {
  uintptr_t First = *wordAt(Begin), Tag = First & CellTagMask;
  if (Tag == 0) [[likely]]
    return {Begin + WordBytes,
            Begin + WordBytes + alignUp(typeIn(First)->head.size, WordBytes)};
  if (Tag == FillerTag)
    return {0, Begin + (First - FillerTag)};
  uintptr_t Object = Begin + (Tag == SP_LENGTH_TAG ? 2 : 1) * WordBytes;
  uintptr_t Header = headerOf(Object);
  uintptr_t Whole = Header & ForwardedTag ? Header - ForwardedTag : Object;
  return {Object, Object + payloadBytes(Whole)};
}

inline bool hasSlots(const sp_layout &Layout) {
  return Layout.refs | Layout.values | Layout.run_count;
}
inline bool hasSlots(const sp_type &Type) {
  return hasSlots(Type.head) || Type.trace || hasSlots(Type.element);
}

/// Whether head.refs names all of an object's slots, as it does for most.
inline bool hasOnlyNearRefs(uintptr_t Header) {
  const sp_type &Type = *typeIn(Header);
  return !((Header & SP_HEADER_ARRAY) | Type.head.values | Type.head.run_count |
           reinterpret_cast<uintptr_t>(Type.trace));
}

/// Calls Visit(uintptr_t *Slot, unsigned Kind).
template <class Function>
inline void forEachSlot(uintptr_t Start, const sp_layout &Layout,
                        Function &&Visit) {
  forEachBit(Layout.refs,
             [&](size_t I) { Visit(wordAt(Start) + I, SP_SLOT_REF); });
  forEachBit(Layout.values,
             [&](size_t I) { Visit(wordAt(Start) + I, SP_SLOT_VALUE); });
  for (size_t R = 0; R < Layout.run_count; ++R) {
    sp_run Run = Layout.runs[R];
    for (size_t I = 0; I < Run.count; ++I)
      Visit(wordAt(Start + Run.offset + I * Run.stride), unsigned(Run.kind));
  }
}

/// Every slot that the layouts give. The trace callback is left to the caller.
template <class Function>
inline void forEachSlot(uintptr_t Object, Function &&Visit) {
  const sp_type &Type = *typeOf(Object);
  forEachSlot(Object, Type.head, Visit);
  if (!hasSlots(Type.element))
    return;
  uintptr_t Element = Object + Type.head.size;
  size_t Size = Type.element.size, Length = lengthOf(Object);
  if (Size == WordBytes && !Type.element.run_count) {
    unsigned Kind = Type.element.refs ? SP_SLOT_REF : SP_SLOT_VALUE;
    for (size_t I = 0; I < Length; ++I)
      Visit(wordAt(Element) + I, Kind);
    return;
  }
  for (; Length; --Length, Element += Size)
    forEachSlot(Element, Type.element, Visit);
}

inline void runTraceCallback(uintptr_t Object, sp_tracer &Tracer) {
  if (auto *Trace = typeOf(Object)->trace)
    Trace(wordAt(Object), lengthOf(Object), &Tracer);
}

/// Derives a tracer from a lambda `void(uintptr_t *Slot, unsigned Kind)`.
template <class Function> struct TracerLambda : sp_tracer {
  Function Body;

  explicit TracerLambda(Function Body) : sp_tracer{call}, Body(Body) {}

  static void call(sp_tracer &Self, uintptr_t *Slot, unsigned Kind) {
    static_cast<TracerLambda &>(Self).Body(Slot, Kind);
  }
};

} // namespace seedpoint

#endif
