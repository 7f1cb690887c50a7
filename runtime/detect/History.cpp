#include "detect/History.h"

#include "run/Report.h"

namespace seedpoint::detect {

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
  Out.WasFreed = Known.FreedSingly;
  if (Known.Abridged)
    Text(Out.Explain).add("1");
}

} // namespace seedpoint::detect
