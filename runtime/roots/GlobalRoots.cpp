#include "roots/GlobalRoots.h"

#include "roots/Registry.h"

namespace seedpoint {

constinit uint64_t ThreadLocalsVersion = 0;

namespace {

void visitGlobal(RootVisitor &Visitor, const sp_global &Global,
                 uintptr_t Address) {
  Visitor.ReturnAddress = 0;
  Visitor.Global = &Global;
  Visitor.visitLayout(Address, *Global.layout);
  Visitor.Global = nullptr;
}

} // namespace

void scanGlobals(RootVisitor &Visitor) {
  Lock Guard(CodeLock);
  for (auto *Unit = firstUnitWithGlobals(); Unit; Unit = Unit->NextWithGlobals)
    for (const sp_global &Global : Unit->Globals)
      if (Global.address)
        visitGlobal(Visitor, Global,
                    reinterpret_cast<uintptr_t>(Global.address));
}

void ThreadLocalRoots::locate() {
  KeepErrno Keep;
  Lock Guard(CodeLock);
  Copies.clear();
  for (auto *Unit = firstUnitWithGlobals(); Unit; Unit = Unit->NextWithGlobals)
    for (const sp_global &Global : Unit->Globals)
      if (Global.locate)
        Copies.push({reinterpret_cast<uintptr_t>(Global.locate()), &Global,
                     Unit->Serial});
  Version = ThreadLocalsVersion;
}

void ThreadLocalRoots::detach() {
  Copies.release();
  Version = 0;
}

void ThreadLocalRoots::scan(RootVisitor &Visitor) const {
  if (Copies.empty())
    return;
  // The owner may have been blocked since before some code was unloaded. Both
  // lists run from the newest unit down, so one pass finds what is left.
  Lock Guard(CodeLock);
  const CodeUnit *Unit = firstUnitWithGlobals();
  for (const Copy &C : Copies) {
    while (Unit && Unit->Serial > C.UnitSerial)
      Unit = Unit->NextWithGlobals;
    if (Unit && Unit->Serial == C.UnitSerial)
      visitGlobal(Visitor, *C.Global, C.Address);
  }
}

} // namespace seedpoint
