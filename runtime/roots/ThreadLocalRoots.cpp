#include "roots/ThreadLocalRoots.h"

#include "roots/Registry.h"

namespace seedpoint {

void ThreadLocalRoots::refresh() {
  if (Version == TheCode.threadLocalsVersion())
    return;
  KeepErrno Keep;
  Lock Guard(TheCode.Mutex);
  Copies.clear();
  TheCode.forEach(CodeUnit::WithThreadLocals, [&](const CodeUnit &Unit) {
    for (const sp_global &Global : Unit.Globals)
      if (Global.locate)
        Copies.push({reinterpret_cast<uintptr_t>(Global.locate()), &Global,
                     Unit.Key, Unit.Serial});
  });
  Version = TheCode.threadLocalsVersion();
}

void ThreadLocalRoots::detach() {
  Copies.release();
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
