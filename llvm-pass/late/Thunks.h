// Small native functions that stand between a statepoint and its callee. One
// holds no reference once it has made its call, so it needs no map.
#ifndef SEEDPOINT_LATE_THUNKS_H
#define SEEDPOINT_LATE_THUNKS_H

#include "support/LLVM.h"

#include <map>

namespace seedpoint {

class Thunks {
public:
  explicit Thunks(Module &M) : M(M) {}

  /// Whether a statepoint can make this call itself.
  static bool isPlain(const CallBase &Call);

  /// Replaces `Call` with a plain call to a thunk.
  CallBase &wrap(CallBase &Call);

private:
  Function *create(CallBase &Call, FunctionType *Signature,
                   AttributeList Attributes);

  Module &M;
  std::map<std::array<const void *, 6>, Function *> Made;
};

} // namespace seedpoint

#endif
