// The latest moves and frees, which reports of stale pointers are made from.
// The collector writes it only while it is open.
#ifndef SEEDPOINT_HEAP_JOURNAL_H
#define SEEDPOINT_HEAP_JOURNAL_H

#include "base/RecentLog.h"
#include "heap/Object.h"

namespace seedpoint {

/// Objects of one type and size, side by side: allocated, or moved together.
struct ObjectRun {
  Ref First;
  size_t Extent;
  size_t Bytes;
  const sp_type *Type;
  /// The collections begun before it. A move is part of the last of them.
  uint64_t Epoch;

  bool continues(Ref Object, size_t Size, const sp_type *Of,
                 uint64_t Now) const {
    return First.address() + Extent == Object.address() && Type == Of &&
           Bytes == Size && Epoch == Now;
  }

  /// The object whose cell holds Address, if the run started at Start.
  Ref objectAt(uintptr_t Address, Ref Start) const {
    uintptr_t Offset = Address - (Start.address() - headerBytesFor(Type));
    return Ref(Offset < Extent ? Start.address() + Offset / Bytes * Bytes : 0);
  }
};

struct Journal {
  struct Move : ObjectRun {
    Ref To; ///< Where it put First.
  };
  /// Memory that was emptied, and then poisoned or closed.
  struct Retirement {
    uintptr_t Begin, End;
    uint64_t Epoch;
  };

  RecentLog<Move> Moves;
  RecentLog<Retirement> Retirements;
  /// The collections begun while it has been open.
  uint64_t Epoch = 0;
  bool IsOpen = false;

  void open(size_t MostMoves, size_t MostRetirements) {
    Moves.open(MostMoves);
    Retirements.open(MostRetirements);
    IsOpen = true;
  }

  /// Bytes includes the headers.
  void noteMove(Ref From, Ref To, size_t Bytes, const sp_type *Type) {
    if (IsOpen) [[unlikely]]
      addMove(From, To, Bytes, Type);
  }
  [[gnu::noinline]] void addMove(Ref From, Ref To, size_t Bytes,
                                 const sp_type *Type) {
    Move *Last = Moves.back();
    if (Last && Last->continues(From, Bytes, Type, Epoch) &&
        Last->To.address() + Last->Extent == To.address())
      Last->Extent += Bytes;
    else
      Moves.pushAlone() = {{From, Bytes, Bytes, Type, Epoch}, To};
  }

  void noteRetirement(uintptr_t Begin, uintptr_t End) {
    if (IsOpen && Begin < End)
      Retirements.pushAlone() = {Begin, End, Epoch};
  }

  /// The latest that covers Address, or null.
  const Retirement *retirementOf(uintptr_t Address) const {
    for (size_t Age = 0; const Retirement *R = Retirements.back(Age); ++Age)
      if (Address >= R->Begin && Address < R->End)
        return R;
    return nullptr;
  }
};

} // namespace seedpoint

#endif
