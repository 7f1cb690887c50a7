// Allocations that start as a copy of something else.
#include "api/Arguments.h"
#include "collect/Allocate.h"

#include <string.h>

using namespace seedpoint;

/// It preserves more registers than a C function must.
extern "C" sp_ref sp_alloc_unfilled(const sp_type *Type, size_t Length);

extern "C" uintptr_t seedpointAllocateUnfilled(const sp_type *Type,
                                               size_t Length,
                                               const Frame &Caller) {
  return allocate(Type, Length, Caller, Elements::Unfilled);
}

SP_EXPORT void sp_clear_rest(void *Array, size_t FilledBytes) {
  clearRest(TheHeap, Ref(addressOf(Array)), FilledBytes);
  finishInitialising();
}

SP_EXPORT sp_ref sp_resize(const void *Object, size_t Length) {
  Thread &Self = runningThread(__func__);
  SP_CHECK(TheHeap.contains(addressOf(Object)),
           "sp_resize of %s, which has no type: allocate with SP_NEW_ARRAY",
           Object ? "an address outside the heap" : "null");
  const sp_type *Type;
  {
    HeapAccess Held(__func__);
    Ref Start = objectArgument(Object, __func__);
    Type = typeOf(Start);
    SP_CHECK(Start.address() == addressOf(Object),
             "sp_resize of a pointer into a '%s': pass its start, or copy the "
             "slice to a new array",
             nameOf(Type));
    Self.Arguments[0] = Start.address();
  }
  SP_CHECK(Type->element.size, "sp_resize of a '%s', which has no length",
           nameOf(Type));
  sp_ref Copy = sp_alloc_unfilled(Type, Length);
  Ref Original(Self.Arguments[0]);
  Self.Arguments[0] = 0;
  size_t Kept = least(Length, lengthOf(Original)) * Type->element.size;
  // A new object needs no barrier.
  memcpy(Copy, Original.words(), Type->head.size + Kept);
  sp_clear_rest(Copy, Kept);
  return Copy;
}

SP_EXPORT char *sp_strdup(const char *Text) {
  static constexpr sp_type Characters = {
      SP_ABI_VERSION, 8, "char[]", {}, {1, 0, 0, nullptr, 0}, nullptr};
  Thread &Self = runningThread(__func__);
  size_t Bytes = strlen(Text) + 1;
  // A caller that is hand-managed does not hold a managed text in place.
  Self.Arguments[0] = addressOf(Text);
  sp_ref Copy = sp_alloc_unfilled(&Characters, Bytes);
  memcpy(Copy, wordAt(Self.Arguments[0]), Bytes);
  sp_clear_rest(Copy, Bytes);
  Self.Arguments[0] = 0;
  return static_cast<char *>(Copy);
}
