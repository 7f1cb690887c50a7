#include "unwind/CallStack.h"

#include "base/Bits.h"
#include "base/Random.h"

namespace seedpoint {

void CallStack::capture(Frame Top) {
  Depth = 0;
  do
    Calls[Depth++] = Top.PC - 1;
  while (Depth < Capacity && stepFrame(Top) == Step::Caller);
}

uint64_t CallStack::hash(size_t Frames) const {
  uint64_t Hash = 0;
  for (size_t Index = 0; Index < least(Frames, Depth); ++Index)
    Hash = splitmix64(Hash ^ Calls[Index]);
  return Hash | 1;
}

} // namespace seedpoint
