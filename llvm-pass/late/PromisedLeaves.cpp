// A "gc-leaf-function" mark that a front end wrote is a promise, and may be
// false. The runtime stops at a frame that has a map but no record for its
// call. So each caller of such a function keeps its frame, and has a map.
#include "late/Late.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Opaque.h"
#include "support/Records.h"

namespace seedpoint {

static bool reliesOnPromise(CallBase &Call) {
  if (Call.isInlineAsm() || isa<IntrinsicInst>(Call) ||
      opaqueKind(&Call) != Opaque::None || !Call.hasFnAttr(LeafAttribute) ||
      isKnownLeaf(externalName(Call), Call.getFunctionType()))
    return false;
  Function *Callee = calleeOf(Call);
  return !Callee || Callee->hasFnAttribute(PromisedAttribute) ||
         Call.getAttributes().hasFnAttr(LeafAttribute);
}

void guardPromisedLeaves(Function &F) {
  bool Relies = false;
  for (CallBase *Call : collect<CallBase>(F))
    Relies |= reliesOnPromise(*Call);
  if (!Relies)
    return;
  // A call in tail position has no record either, and would excuse this one.
  F.addFnAttr("disable-tail-calls", "true");
  F.addFnAttr("nooutline");
  if (any_of(instructions(F), mayCollect))
    return;
  IRBuilder<> B(afterAllocas(F));
  B.CreateIntrinsic(Intrinsic::experimental_stackmap, {},
                    {B.getInt64(Anchor), B.getInt32(0)})
      ->setDoesNotThrow();
}

} // namespace seedpoint
