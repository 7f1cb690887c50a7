// The roots in the frames of one stack.
#ifndef SEEDPOINT_ROOTS_STACKROOTS_H
#define SEEDPOINT_ROOTS_STACKROOTS_H

#include "arch/Transition.h"
#include "base/Vector.h"
#include "roots/FrameList.h"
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

/// The return address of the newest frame from Top on that has a slot for which
/// IsReference returns true, or one that other code may write. Otherwise zero.
uintptr_t findFrameWithRoots(Frame Top, RootVisitor &IsReference);

/// Every collection that moves or ages objects must make a Minor or Full scan
/// of every stack that has run since the last, or holds something young.
class StackRoots {
public:
  /// Finds the stack's base, for a thread whose oldest frames are not a
  /// callback's. The thread itself calls it.
  void attach();
  /// The same for a fiber's stack, whose oldest frame may say nothing of that.
  /// Returns that frame's stack pointer.
  uintptr_t attachFiber();
  bool hasBase() const { return SoughtBase; }
  void detach();
  /// Call when the frames that the last scan saw are gone.
  void forgetFrames() {
    Generation = YoungLimit = BaseSP = BasePC = 0;
    SoughtBase = false;
    SharedFrames.truncate(0);
  }

  /// The stack's memory. The size is zero until it is known.
  uintptr_t low() const { return Low; }
  size_t size() const { return Size; }
  void setMemory(uintptr_t NewLow, size_t NewSize) {
    Low = NewLow;
    Size = NewSize;
  }
  bool holds(uintptr_t Address) const { return Address - Low < Size; }

  /// Visits the slots of Top and all older frames, or stops the program. A slot
  /// may hold an interior pointer, or one that points at no object. The thread
  /// must not return from Top meanwhile.
  void scan(Frame Top, StackScan Mode, RootVisitor &Visitor);

  // What the last Minor or Full scan found.
  bool holdsYoung() const { return YoungLimit; }
  bool hasSharedRoots() const { return SharedFrames.size(); }
  /// Stands for a Minor scan, if the stack has not run and holds nothing young.
  /// Returns whether a shared root does.
  bool scanSharedRoots(RootVisitor &Visitor) const;

  /// Whether the thread is in a signal handler. It costs less than a Minor
  /// scan, and lets a scheduled collection be skipped where one might be fatal.
  bool isInSignalHandler(Frame Top) const;

  /// Whether the frames from Top on lead to the base, or to a callback.
  bool leadsToBase(Frame Top) const;

  /// Adds the words that may be raw addresses, which calls in progress keep in
  /// place. A Minor may leave out those whose objects were old at the last
  /// scan.
  void listPins(Frame Top, StackScan Mode, Vector<uintptr_t> &Words) const;

private:
  class Scan;
  friend uintptr_t findFrameWithRoots(Frame, RootVisitor &);

  template <class Function>
  bool survey(Frame Top, uintptr_t SkipAbove, Function Visit) const;
  bool isBase(const Frame &F) const {
    return F.SP == BaseSP && (F.PC == BasePC || !BasePC);
  }

  uintptr_t Low = 0;
  size_t Size = 0;
  /// The outermost frame, once it is known. A fiber's has no PC.
  uintptr_t BaseSP = 0, BasePC = 0;
  bool SoughtBase = false;

  // What the last scan found. It holds only for this generation of call sites.
  uint64_t Generation = 0;
  /// No frame above this has a private slot that must be seen again.
  uintptr_t YoungLimit = 0;
  /// The frames that have shared roots, oldest first.
  FrameList SharedFrames;
};

} // namespace seedpoint

#endif
