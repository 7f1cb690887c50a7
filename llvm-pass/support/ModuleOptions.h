// The options of a compilation. They are kept in the module, since its two
// phases may run in different processes.
#ifndef SEEDPOINT_SUPPORT_MODULEOPTIONS_H
#define SEEDPOINT_SUPPORT_MODULEOPTIONS_H

#include "support/LLVM.h"

#include <seedpoint/Passes.h>

namespace seedpoint {

void storeOptions(Module &M, const Options &Opts);
Options loadOptions(const Module &M);

/// Leaves out the module's K-th root or barrier, to show that a test or a
/// detector can fail. The pass parameters `drop-root` and `drop-barrier` ask
/// for it.
class InjectedFault {
public:
  enum Kind : uint8_t { Root, Barrier };

  /// `Number` counts from 1.
  static void request(Module &M, Kind What, uint64_t Number);

  InjectedFault(const Module &M, Kind What);
  bool active() const { return Target; }
  bool dropsNext() { return ++Seen == Target; }
  void warnIfMissed(Module &M) const;

private:
  Kind What;
  uint64_t Target, Seen = 0;
};

} // namespace seedpoint

#endif
