// The record of a stack that threads run on: a thread's own, or a fiber's.
// Switches.cpp has the rules for leaving one and arriving at another.
#ifndef SEEDPOINT_THREADS_STACKRECORD_H
#define SEEDPOINT_THREADS_STACKRECORD_H

#include "roots/Sleepers.h"
#include "roots/StackRoots.h"

namespace seedpoint {

struct Thread;

/// The thread that runs on the stack may touch these fields, and the collector
/// while the world is stopped. Records are never freed.
struct StackRecord {
  enum KindType : uint8_t {
    /// A record that waits to be used again.
    Free,
    /// The stack that a thread was born with.
    Own,
    /// The program gave it to sp_stack_add.
    Added,
    /// An added stack whose owner has died.
    Orphaned,
    /// An added stack that its own fiber has removed, and has yet to leave.
    Removed,
    /// Stands for whatever memory a thread is on that is none of these. Nothing
    /// says when that memory goes away, so its frames are read only while they
    /// run.
    Unknown
  };

  constexpr explicit StackRecord(KindType Kind = Free) : Kind(Kind) {}

  OwnedRoots Owned;
  Sleeper Locals{/*IsStack=*/true};
  static StackRecord &of(OwnedRoots &Roots);
  static StackRecord &of(Sleeper &Locals);

  /// Null while it is suspended.
  Thread *Runner = nullptr;
  /// The call that it is suspended in, or null if it has no frames. Top is that
  /// call's frame, and Cleanups the stack's part of glibc's list.
  const Transition *Call = nullptr;
  _pthread_cleanup_buffer *Cleanups = nullptr;
  Frame Top = {};
  /// Changes whenever its frames are given up, so none is resumed after that.
  uint32_t Life = 0;
  KindType Kind;
  /// It has run since a scan last remembered what it found.
  bool Ran = false;
  /// It is on a thread's list or the table's, for the next minor collection.
  bool Listed = false;
  /// During a scan: a thread is on it, or may be still.
  bool InUse = false;
  StackRoots Roots;
  /// Where native code is making a call that may switch stacks, or zero. A jump
  /// or an exception may leave it set.
  uintptr_t NativeCall = 0;

  /// An added stack's preface lies above its oldest frame, and starts here if a
  /// fiber has started. Until then NewFor is the thread whose newest stack it
  /// is, if any.
  uintptr_t Preface = 0;
  const Thread *NewFor = nullptr;
  /// Its owner is young, or something that its preface points at.
  bool KeepsYoung = false;
  uint32_t Number = 0;
  StackRecord *NextListed = nullptr;

  bool holds(const void *Address) const {
    return Roots.holds(reinterpret_cast<uintptr_t>(Address));
  }

  void dropFrames() {
    Call = nullptr;
    Cleanups = nullptr;
    Top.PC = NativeCall = 0;
    ++Life;
    Roots.forgetFrames();
  }
};

inline StackRecord &StackRecord::of(OwnedRoots &Roots) {
  static_assert(offsetof(StackRecord, Owned) == 0);
  return reinterpret_cast<StackRecord &>(Roots);
}

inline StackRecord &StackRecord::of(Sleeper &Locals) {
  return *reinterpret_cast<StackRecord *>(reinterpret_cast<char *>(&Locals) -
                                          offsetof(StackRecord, Locals));
}

} // namespace seedpoint

#endif
