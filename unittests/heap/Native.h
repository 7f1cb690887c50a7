// These tests are native code: they root and remember by hand.
#ifndef SEEDPOINT_UNITTESTS_HEAP_NATIVE_H
#define SEEDPOINT_UNITTESTS_HEAP_NATIVE_H

#include <seedpoint/gc.hpp>

#include <cstdint>

// Compiled code calls this, so no public header declares it.
extern "C" void sp_barrier_range(void *Start, size_t Bytes);

namespace heaptest {

using seedpoint::Handle;

struct Pair {
  Pair *Left, *Right;
  uint64_t Value;
};

constexpr sp_layout fixed(uint64_t Size, uint64_t Refs = 0,
                          uint64_t Values = 0) {
  return {Size, Refs, Values, nullptr, 0};
}

constexpr sp_type type(const char *Name, sp_layout Head, sp_layout Element = {},
                       uint32_t Align = 8,
                       decltype(sp_type::trace) Trace = nullptr) {
  return {SP_ABI_VERSION, Align, Name, Head, Element, Trace};
}

inline constexpr sp_type PairType = type("Pair", fixed(sizeof(Pair), 0b11));
inline constexpr sp_type RefsType = type("Refs", {}, fixed(8, 1));
inline constexpr sp_type BytesType = type("Bytes", {}, fixed(1));

/// Every test declares this: references end in 1, so that an immediate can have
/// the very bits of a heap address.
inline constexpr uint64_t TagMask = 7, RefTag = 1;

inline Pair *newPair(uint64_t Value) {
  auto *Made = static_cast<Pair *>(sp_alloc(&PairType, 0));
  Made->Value = Value;
  return Made;
}

inline sp_stats stats() {
  sp_stats Stats;
  sp_stats_get(&Stats);
  return Stats;
}

inline uintptr_t bits(const void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}

} // namespace heaptest

#endif
