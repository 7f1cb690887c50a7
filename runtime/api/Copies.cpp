// Allocations that start as a copy of something else.
#include "api/Arguments.h"

#include <string.h>

using namespace seedpoint;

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
  sp_ref Copy = sp_alloc(Type, Length);
  Ref Original(Self.Arguments[0]);
  Self.Arguments[0] = 0;
  // A new object needs no barrier.
  return memcpy(Copy, Original.words(),
                Type->head.size +
                    least(Length, lengthOf(Original)) * Type->element.size);
}

SP_EXPORT char *sp_strdup(const char *Text) {
  static constexpr sp_type Characters = {
      SP_ABI_VERSION, 8, "char[]", {}, {1, 0, 0, nullptr, 0}, nullptr};
  Thread &Self = runningThread(__func__);
  size_t Bytes = strlen(Text) + 1;
  // A caller that is hand-managed does not hold a managed text in place.
  Self.Arguments[0] = addressOf(Text);
  sp_ref Copy = sp_alloc(&Characters, Bytes);
  memcpy(Copy, wordAt(Self.Arguments[0]), Bytes);
  Self.Arguments[0] = 0;
  return static_cast<char *>(Copy);
}
