// Decides which values each statepoint must report, and where each is kept.
#ifndef SEEDPOINT_LATE_LIVEROOTS_H
#define SEEDPOINT_LATE_LIVEROOTS_H

#include "support/LLVM.h"

namespace seedpoint {

/// Each home is safe wherever the ones before it are, and slower.
enum class Home : uint8_t {
  /// Spilled and relocated around each statepoint.
  Register,
  /// In an alloca that is reported wherever the value is live. A landing pad
  /// cannot relocate, so this is for what is live across an invoke, and for
  /// what a debugger should see during a call.
  Slot,
  /// In the frame's region, for the whole function. This is for what a longjmp
  /// can bring back to life, and for live sets too large to list.
  Region,
};

struct LiveRoots {
  MapVector<Value *, Home> Homes;
  /// The base of each derived pointer. Only a Register can be derived.
  DenseMap<Value *, Value *> Bases;
  /// What is live across each point, bases included and Region values not.
  DenseMap<Instruction *, SmallSetVector<Value *, 4>> Across;
};

/// `Points` are the calls that may collect, in order. Derived pointers that are
/// better recomputed than relocated are rewritten as a base and an integer.
LiveRoots findLiveRoots(Function &F, ArrayRef<Instruction *> Points);

} // namespace seedpoint

#endif
