// sp_type_plain_pointers((T *)sp_type_probe() + 1) is the number of plain
// pointers in a T. C++ cannot ask that itself, and make<T> must know whether
// the object may point at itself.
#include "early/Early.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Refusal.h"

namespace seedpoint {

static uint64_t plainPointersIn(Type *T) {
  if (T->isArrayTy())
    return T->getArrayNumElements() * plainPointersIn(T->getArrayElementType());
  uint64_t Count = isInSpace(T, 0);
  if (T->isStructTy())
    for (Type *Field : T->subtypes())
      Count += plainPointersIn(Field);
  return Count;
}

void countPlainPointers(Module &M) {
  Function *Query = findEntryPoint(M, EntryPoint::sp_type_plain_pointers);
  if (!Query)
    return;
  for (User *U : to_vector(Query->users())) {
    auto *Call = cast<CallBase>(U);
    auto *Probe = dyn_cast<GetElementPtrInst>(Call->getArgOperand(0));
    if (!Probe)
      refuse(Call, "the type of this object is not known at compile time",
             "give Seedpoint unoptimised IR");
    replace(Call,
            ConstantInt::get(
                Call->getType(),
                Probe ? plainPointersIn(Probe->getSourceElementType()) : 0));
  }
}

} // namespace seedpoint
