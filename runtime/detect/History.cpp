#include "detect/History.h"

#include "base/Bits.h"
#include "base/Random.h"
#include "run/Report.h"

namespace seedpoint::detect {

void CallStack::capture(Frame Top) {
  Depth = 0;
  do
    Calls[Depth++] = Top.PC - 1;
  while (Depth < protocol::MaxFrames && stepFrame(Top) == Step::Caller);
}

uint64_t CallStack::hash(size_t Frames) const {
  uint64_t Hash = 0;
  for (size_t Index = 0; Index < least(Frames, Depth); ++Index)
    Hash = splitmix64(Hash ^ Calls[Index]);
  return Hash | 1;
}

uint32_t StackTable::intern(const CallStack &Stack) {
  constexpr size_t MostStacks = 1 << 20;
  uint64_t Key = Stack.hash(Stack.Depth);
  if (const uint32_t *Known = Numbers.find(Key))
    return *Known;
  if (Stacks.size() == MostStacks)
    return 0;
  Stacks.push(Stack);
  return Numbers.insert(Key) = Stacks.size();
}

CallStack StackTable::get(uint32_t Number) const {
  return Number ? Stacks[Number - 1] : CallStack{};
}

void describe(const Past &Known, protocol::Finding &Out) {
  if (Known.TypeName)
    Text(Out.Type).add("%s", Known.TypeName);
  if (const PastCollection *By = Known.RetiredBy) {
    Out.MovedBy = By->When;
    run::setStack(Out.Moved, By->Where.Calls, By->Where.Depth);
  }
  run::setStack(Out.Allocated, Known.Allocated.Calls, Known.Allocated.Depth);
  if (Known.Abridged)
    Text(Out.Explain).add("1");
}

} // namespace seedpoint::detect
