// The options of a compilation. They are kept in the module, since its two
// phases may run in different processes.
#ifndef SEEDPOINT_SUPPORT_SETTINGS_H
#define SEEDPOINT_SUPPORT_SETTINGS_H

#include "support/LLVM.h"

#include <seedpoint/Passes.h>

namespace seedpoint {

void storeOptions(Module &M, const Options &Opts);
Options loadOptions(const Module &M);

/// Counts roots or barriers, to leave out the one that a mutation test names.
class Mutation {
public:
  explicit Mutation(uint64_t Target) : Target(Target) {}
  bool active() const { return Target; }
  bool dropsNext() { return ++Seen == Target; }
  void warnIfMissed(Module &M, StringRef What) const;

private:
  uint64_t Target, Seen = 0;
};

} // namespace seedpoint

#endif
