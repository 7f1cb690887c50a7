// The roots in one thread's frames.
#ifndef SEEDPOINT_ROOTS_STACKROOTS_H
#define SEEDPOINT_ROOTS_STACKROOTS_H

#include "base/Vector.h"
#include "roots/RootVisitor.h"
#include "unwind/Unwind.h"

namespace seedpoint {

enum class StackScan {
  /// Skips old frames whose slots have not changed and hold nothing young.
  Minor,
  /// Visits every slot, and remembers the visitor's answers for the next Minor.
  Full,
  /// Visits every slot and remembers nothing: for a pass that moves nothing.
  Inspect
};

/// All zero until attach. Every collection that moves or ages objects must make
/// a Minor or Full scan of every attached thread.
class StackRoots {
public:
  /// Finds the stack's base. The thread itself calls it, when it attaches.
  void attach();
  void detach();

  /// Visits the slots of Top and all older frames, or stops the program. A slot
  /// may hold an interior pointer, or one that points at no object. The thread
  /// must not return from Top meanwhile.
  void scan(Frame Top, StackScan Mode, RootVisitor &Visitor);

  /// Whether the thread is in a signal handler. It costs less than a Minor
  /// scan, and lets a scheduled collection be skipped where one might be fatal.
  bool isInSignalHandler(Frame Top) const;

private:
  class Scan;
  bool isBase(const Frame &F) const { return F.SP == BaseSP && F.PC == BasePC; }

  /// The outermost frame, once it is known.
  uintptr_t BaseSP = 0, BasePC = 0;

  // What the last scan found. It holds only for this generation of call sites.
  uint64_t Generation = 0;
  /// No frame above this has a private slot that must be seen again.
  uintptr_t YoungLimit = 0;
  /// The frames that have shared roots, oldest first.
  Vector<Frame> SharedFrames;
};

} // namespace seedpoint

#endif
