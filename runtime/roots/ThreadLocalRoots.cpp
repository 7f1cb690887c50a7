#include "roots/ThreadLocalRoots.h"

#include "roots/Registry.h"

namespace seedpoint {

void ThreadLocalRoots::refresh() {
  KeepErrno Keep;
  Lock Guard(TheCode.Mutex);
  Copies.clear();
  Awaited.clear();
  TheCode.forEach(CodeUnit::WithThreadLocals, [&](const CodeUnit &Unit) {
    auto Add = [&](uintptr_t Address, const sp_global &Global) {
      Copies.push({Address, &Global, Unit.Key, Unit.Serial});
    };
    for (const auto &[Global, Block, Offset] : Unit.ThreadLocals)
      if (uintptr_t Start = Block.find())
        Add(Start + Offset, *Global);
      else if (Awaited.empty() || Awaited.back().Module != Block.Module)
        Awaited.push(Block);
    // Code that the system did not load keeps thread-locals in its own way.
    if (!Unit.Image)
      for (const sp_global &Global : Unit.Globals)
        if (Global.locate)
          Add(reinterpret_cast<uintptr_t>(Global.locate()), Global);
  });
  Version = threadLocalsVersion();
}

void ThreadLocalRoots::detach() {
  Copies.release();
  Awaited.release();
  Version = 0;
}

void ThreadLocalRoots::scan(RootVisitor &Visitor) const {
  if (Copies.empty())
    return;
  Lock Guard(TheCode.Mutex);
  Visitor.ReturnAddress = 0;
  for (const Copy &C : Copies) {
    // The owner may have been blocked since before some code was unloaded.
    const CodeUnit *Unit = TheCode.find(C.UnitKey);
    if (Unit && Unit->Serial == C.UnitSerial) {
      Visitor.Global = C.Global;
      Visitor.visitLayout(C.Address, *C.Global->layout);
    }
  }
  Visitor.Global = nullptr;
}

} // namespace seedpoint
