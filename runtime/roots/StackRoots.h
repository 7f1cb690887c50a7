// The roots in one thread's frames.
#ifndef SEEDPOINT_ROOTS_STACKROOTS_H
#define SEEDPOINT_ROOTS_STACKROOTS_H

#include "arch/Transition.h"
#include "base/Vector.h"
#include "roots/RootVisitor.h"
#include "unwind/Unwind.h"

namespace seedpoint {

/// The frame that is waiting for a stub to return.
inline Frame callerOf(const Transition &Call) {
  return {Call.PC, reinterpret_cast<uintptr_t>(&Call + 1), Call.FP, Call.BP};
}

enum class StackScan {
  /// Skips old frames whose slots have not changed and hold nothing young.
  Minor,
  /// Visits every slot, and remembers the visitor's answers for the next Minor.
  Full,
  /// Visits every slot and remembers nothing: for a pass that moves nothing.
  Inspect
};

/// Every collection that moves or ages objects must make
/// a Minor or Full scan of every attached thread.
class StackRoots {
public:
  /// Finds the stack's base, for a thread whose oldest frames are not a
  /// callback's. The thread itself calls it.
  void attach();
  bool hasBase() const { return SoughtBase; }
  void detach();

  /// Visits the slots of Top and all older frames, or stops the program. A slot
  /// may hold an interior pointer, or one that points at no object. The thread
  /// must not return from Top meanwhile.
  void scan(Frame Top, StackScan Mode, RootVisitor &Visitor);

  /// Whether the thread is in a signal handler. It costs less than a Minor
  /// scan, and lets a scheduled collection be skipped where one might be fatal.
  bool isInSignalHandler(Frame Top) const;

  /// Adds the words that may be raw addresses, which calls in progress keep in
  /// place. A Minor may leave out those whose objects were old at the last
  /// scan.
  void listPins(Frame Top, StackScan Mode, Vector<uintptr_t> &Words) const;

private:
  class Scan;

  template <class Function>
  bool survey(Frame Top, uintptr_t SkipAbove, Function Visit) const;
  bool isBase(const Frame &F) const { return F.SP == BaseSP && F.PC == BasePC; }

  /// The outermost frame, once it is known.
  uintptr_t BaseSP = 0, BasePC = 0;
  bool SoughtBase = false;

  // What the last scan found. It holds only for this generation of call sites.
  uint64_t Generation = 0;
  /// No frame above this has a private slot that must be seen again.
  uintptr_t YoungLimit = 0;
  /// The frames that have shared roots, oldest first.
  Vector<Frame> SharedFrames;
};

} // namespace seedpoint

#endif
