#ifndef SEEDPOINT_HEAP_MARKSTACK_H
#define SEEDPOINT_HEAP_MARKSTACK_H

#include "base/AddressMap.h"
#include "heap/Space.h"

namespace seedpoint {

/// The objects that marking has reached but has yet to scan. A deep stack
/// spills into a bitmap for each block, so no shape of graph takes more memory
/// than a sixty-fourth of the heap. An object may be here twice, and an entry
/// may point into it, as the slot that it came from did.
class MarkStack {
public:
  constexpr explicit MarkStack(Space &Memory) : Memory(Memory) {}

  void push(Ref Object) {
    if (Top == End) [[unlikely]]
      makeRoom();
    *Top++ = Object;
  }

  /// The marker's loop keeps Top in a register, and so works on these itself.
  Ref *Bottom = nullptr, *Top = nullptr, *End = nullptr;
  /// Leaves room for half a stack of pushes.
  void makeRoom();
  /// Call when the stack is empty. False if nothing has been spilled either.
  bool refill();

  /// A marked large object, whose elements from Next on are still to be read.
  struct Unfinished {
    Ref Object;
    size_t Next;
  };
  Vector<Unfinished> LargeObjects;

  /// Elements to read. The head goes with the piece whose First is zero.
  struct Piece {
    Ref Object;
    size_t First, End;
  };
  /// A large array is read a piece at a time, to keep slices and the stack
  /// short.
  Piece takePiece();

  bool empty() const {
    return Top == Bottom && SpilledBlocks.empty() && LargeObjects.empty();
  }
  void clear();

  template <class Function> void forEach(Function Visit) const {
    for (const Ref *Object = Bottom; Object < Top; ++Object)
      Visit(*Object);
    for (uintptr_t Start : SpilledBlocks)
      (*Spilled.find(Start))->forEachWord(Start, [&](uintptr_t Address) {
        Visit(Ref(Address));
      });
    for (const Unfinished &Part : LargeObjects)
      Visit(Part.Object);
  }

private:
  static constexpr size_t Deepest = 1 << 16;

  Space &Memory;
  /// The starts of the blocks that have a bitmap, in the order first spilled.
  Vector<uintptr_t> SpilledBlocks;
  AddressMap<WordMap *> Spilled;
};

} // namespace seedpoint

#endif
