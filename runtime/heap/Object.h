// The object model of abi.h, and the words that only the collector writes.
//
// A block is a sequence of cells with no gap, so it can be read from its start.
// A cell is an object or a filler, and its first word says which:
//
//   ...00a  a header: the type, and whether a length word comes before it
//   ...010  a length word, with the header next
//   ...110  a filler: its size in the low 16 bits, and a link above them
//   ...100  in a minor collection only: a header replaced by the new address
#ifndef SEEDPOINT_HEAP_OBJECT_H
#define SEEDPOINT_HEAP_OBJECT_H

#include "heap/Runs.h"

/// What a trace callback or a scanner reports to. Derive from it to add state.
struct sp_tracer {
  /// The slot may hold zero.
  void (*Visit)(sp_tracer &Self, seedpoint::Slot Place);
  /// Given weak references and ephemerons, whose slots do not keep anything
  /// alive. If it is null, their slots go to Visit like any others.
  void (*Weak)(sp_tracer &Self, seedpoint::Ref Object) = nullptr;
  /// Whether every object that it traces is reachable.
  bool Exact = false;
};

namespace seedpoint {

inline constexpr uintptr_t CellTagMask = 7;
inline constexpr uintptr_t FillerTag = 6;
inline constexpr uintptr_t ForwardedTag = 4;
/// Set in the headers of pinned objects while a collection moves others.
inline constexpr uintptr_t PinnedBit = uintptr_t(1) << 63;

/// Fills emptied memory. It is no valid address, and no length or header.
inline constexpr uintptr_t PoisonWord = 0xdeadf00ddeadf00d;

inline uintptr_t &headerOf(Ref Object) { return Object.words()[-1]; }
inline const sp_type *typeIn(uintptr_t Header) {
  return reinterpret_cast<const sp_type *>(Header & ~(CellTagMask | PinnedBit));
}
inline const sp_type *typeOf(Ref Object) { return typeIn(headerOf(Object)); }
inline size_t lengthOf(Ref Object) {
  return headerOf(Object) & SP_HEADER_ARRAY
             ? Object.words()[-2] >> SP_LENGTH_SHIFT
             : 0;
}
inline const char *nameOf(const sp_type *Type) {
  return Type->name ? Type->name : "unnamed type";
}

inline size_t headerBytes(uintptr_t Header) {
  return WordBytes << (Header & SP_HEADER_ARRAY);
}
inline size_t headerBytesFor(const sp_type *Type) {
  return Type->element.size ? 2 * WordBytes : WordBytes;
}
inline size_t payloadBytes(Ref Object) {
  const sp_type *Type = typeOf(Object);
  return alignUp(Type->head.size + lengthOf(Object) * Type->element.size,
                 WordBytes);
}
/// The bounds of an object's cell, headers included.
inline uintptr_t beginOf(Ref Object) {
  return Object.address() - headerBytes(headerOf(Object));
}
inline uintptr_t endOf(Ref Object) {
  return Object.address() + payloadBytes(Object);
}

/// Writes the headers of an object whose cell starts at Begin.
inline Ref writeHeaders(uintptr_t Begin, const sp_type *Type, size_t Length) {
  uintptr_t *Word = wordAt(Begin);
  bool IsArray = Type->element.size != 0;
  if (IsArray)
    *Word++ = Length << SP_LENGTH_SHIFT | SP_LENGTH_TAG;
  *Word++ = addressOf(Type) | (IsArray ? SP_HEADER_ARRAY : 0);
  return Ref(addressOf(Word));
}

/// The bytes to skip at Top so that an object placed there is aligned.
inline size_t paddingAt(uintptr_t Top, size_t HeaderBytes, size_t Align) {
  return Align > WordBytes ? -(Top + HeaderBytes) & (Align - 1) : 0;
}
/// The most that paddingAt can give.
inline size_t mostPadding(size_t Align) {
  return greatest(Align, WordBytes) - WordBytes;
}
inline void writeFiller(uintptr_t Begin, size_t Bytes, uintptr_t Link = 0) {
  if (Bytes)
    *wordAt(Begin) = Link << 16 | Bytes | FillerTag;
}
inline size_t fillerBytes(uintptr_t Begin) {
  return uint16_t(*wordAt(Begin)) - FillerTag;
}
inline uintptr_t fillerLink(uintptr_t Begin) { return *wordAt(Begin) >> 16; }

struct Cell {
  Ref Object; ///< Null for a filler.
  uintptr_t End;
};

inline Cell cellAt(uintptr_t Begin) {
  uintptr_t First = *wordAt(Begin), Tag = First & CellTagMask;
  if (Tag == 0) [[likely]]
    return {Ref(Begin + WordBytes),
            Begin + WordBytes + alignUp(typeIn(First)->head.size, WordBytes)};
  if (Tag == FillerTag)
    return {Ref(), Begin + fillerBytes(Begin)};
  Ref Object(Begin + (Tag == SP_LENGTH_TAG ? 2 : 1) * WordBytes);
  uintptr_t Header = headerOf(Object);
  Ref Whole = Header & ForwardedTag ? Ref(Header - ForwardedTag) : Object;
  return {Object, Object.address() + payloadBytes(Whole)};
}

inline bool hasSlots(const sp_layout &Layout) {
  return Layout.refs | Layout.values | Layout.run_count;
}
inline bool hasSlots(const sp_type &Type) {
  return hasSlots(Type.head) || Type.trace || hasSlots(Type.element);
}

// The functions below call Visit(Slot).

template <class Function>
inline void forEachSlot(uintptr_t Start, const sp_layout &Layout,
                        Function &&Visit) {
  forEachBit(Layout.refs, [&](size_t I) { Visit(Slot(wordAt(Start) + I)); });
  forEachBit(Layout.values,
             [&](size_t I) { Visit(Slot(wordAt(Start) + I, SP_SLOT_VALUE)); });
  forEachRunSlot(Start, runsOf(Layout), Visit);
}

/// The slots of the elements in [First, End).
template <class Function>
inline void forEachElementSlot(Ref Object, size_t First, size_t End,
                               Function &&Visit) {
  const sp_type &Type = *typeOf(Object);
  if (!hasSlots(Type.element))
    return;
  uintptr_t Elements = Object.address() + Type.head.size;
  size_t Size = Type.element.size;
  if (Size == WordBytes && !Type.element.run_count) {
    unsigned Kind = Type.element.refs ? SP_SLOT_REF : SP_SLOT_VALUE;
    for (size_t I = First; I < End; ++I)
      Visit(Slot(wordAt(Elements) + I, Kind));
    return;
  }
  for (size_t I = First; I < End; ++I)
    forEachSlot(Elements + I * Size, Type.element, Visit);
}

/// Every slot that the layouts give. The trace callback is left to the caller.
template <class Function>
inline void forEachSlot(Ref Object, Function &&Visit) {
  forEachSlot(Object.address(), typeOf(Object)->head, Visit);
  forEachElementSlot(Object, 0, lengthOf(Object), Visit);
}

inline void runTraceCallback(Ref Object, sp_tracer &Tracer) {
  if (auto *Trace = typeOf(Object)->trace)
    Trace(Object.words(), lengthOf(Object), &Tracer);
}

/// Derives a tracer from a lambda `void(Slot)`.
template <class Function> struct TracerLambda : sp_tracer {
  Function Body;

  explicit TracerLambda(Function Body) : sp_tracer{call}, Body(Body) {}

  static void call(sp_tracer &Self, Slot Place) {
    static_cast<TracerLambda &>(Self).Body(Place);
  }
};

} // namespace seedpoint

#endif
