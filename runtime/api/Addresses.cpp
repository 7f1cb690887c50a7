// Plain addresses of objects, and the ways in which they stay valid.
#include "api/Arguments.h"
#include "arch/VariadicArguments.h"
#include "threads/Callees.h"
#include "unwind/Unwind.h"

using namespace seedpoint;

/// Only native code calls this, for which it is the same as sp_raw.
SP_EXPORT void *sp_borrow(const void *Object) {
  return const_cast<void *>(Object);
}

SP_EXPORT void *sp_anchor(sp_ref Object) {
  noteHandManaged();
  HeapAccess Held(__func__);
  if (TheHeap.contains(addressOf(Object)))
    TheHeap.Anchors[objectArgument(Object, __func__)] = 1;
  return Object;
}

SP_EXPORT void sp_unanchor(sp_ref Object) {
  noteHandManaged();
  HeapAccess Held(__func__);
  if (TheHeap.contains(addressOf(Object)))
    TheHeap.Anchors.erase(objectArgument(Object, __func__));
}

/// An instrumented caller pins its own arguments, and foreign code has none.
/// Those of a hand-managed one on the stack end no later than its frame does.
SP_EXPORT void sp_find_arguments(const VariadicArguments *List,
                                 uintptr_t ReturnAddress, uintptr_t *Bounds) {
  Bounds[0] = Bounds[1] = Bounds[2] = Bounds[3] = 0;
  if (!isInNativeCode(ReturnAddress - 1))
    return;
  Frame F;
  captureFrame(F);
  // The frames are this one, the variadic function's, and its caller's.
  for (int I = 0; I < 3; ++I)
    SP_CHECK(stepFrame(F) == Step::Caller,
             "cannot find the arguments that hand-managed code passes through "
             "'...': build it with -fasynchronous-unwind-tables");
  Bounds[0] = List->savedBegin();
  Bounds[1] = List->savedEnd();
  Bounds[2] = List->OnStack;
  Bounds[3] = F.SP;
}
