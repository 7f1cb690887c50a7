#ifndef SEEDPOINT_THREADS_ALLROOTS_H
#define SEEDPOINT_THREADS_ALLROOTS_H

#include "roots/StackRoots.h"

namespace seedpoint {

/// What kind of root scanAllRoots is visiting, such as "handle", for reports.
inline const char *RootSource = nullptr;

/// Visits every root, with the world stopped. Any may be an interior pointer.
/// Pinned objects are roots too, but are left to the caller: see Pins.
void scanAllRoots(StackScan Mode, RootVisitor &Visitor);

/// Pins, for as long as it exists, the objects whose raw addresses were passed
/// to calls that have yet to end. The world is stopped.
class CallPins {
public:
  explicit CallPins(StackScan Mode);
  CallPins(const CallPins &) = delete;
  CallPins &operator=(const CallPins &) = delete;
  ~CallPins();
};

} // namespace seedpoint

#endif
