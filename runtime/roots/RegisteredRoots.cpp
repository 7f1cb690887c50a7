#include "roots/RegisteredRoots.h"

namespace seedpoint {

void RegisteredRoots::addRange(uintptr_t Slots, size_t Count, unsigned Kind,
                               uintptr_t Origin) {
  SP_CHECK(Slots && Slots % WordBytes == 0,
           "sp_root_add: the slots at %p are null or not aligned to 8 bytes",
           wordAt(Slots));
  SP_CHECK(!H.contains(Slots),
           "sp_root_add: the slots are in a managed object; "
           "use sp_handle_new or sp_pin on the object");
  SP_CHECK(Count <= (UINTPTR_MAX - Slots) / WordBytes,
           "sp_root_add: %zu slots do not fit in memory", Count);
  Lock Held(H.Mutex);
  if (size_t *Position = RangePositions.find(Slots)) {
    Ranges[*Position] = {Slots, Count, Kind, Origin};
    return;
  }
  RangePositions.insert(Slots) = Ranges.size();
  Ranges.push({Slots, Count, Kind, Origin});
  H.RootTableBytes += EntryBytes;
}

void RegisteredRoots::eraseRange(size_t Position) {
  uintptr_t Slots = Ranges[Position].Slots;
  Ranges[Position] = Ranges.back();
  RangePositions.insert(Ranges.pop().Slots) = Position;
  RangePositions.erase(Slots);
  H.RootTableBytes -= EntryBytes;
}

void RegisteredRoots::removeRange(uintptr_t Slots) {
  Lock Held(H.Mutex);
  size_t *Position = RangePositions.find(Slots);
  SP_CHECK(Position,
           "sp_root_remove of slots that are not registered as roots");
  eraseRange(*Position);
}

/// A key cannot be zero, so a null context is told apart in the function's key.
static uintptr_t functionKey(sp_scanner Scan, void *Context) {
  return 2 * reinterpret_cast<uintptr_t>(Scan) + !Context;
}
static uintptr_t contextKey(void *Context) {
  return Context ? addressOf(Context) : 1;
}

size_t &RegisteredRoots::positionOf(const Scanner &S) {
  return ScannerPositions.insert(functionKey(S.Scan, S.Context))
      .insert(contextKey(S.Context));
}

void RegisteredRoots::addScanner(sp_scanner Scan, void *Context) {
  SP_CHECK(Scan, "sp_scanner_add of a null function");
  Lock Held(H.Mutex);
  size_t &Position = positionOf({Scan, Context, 0});
  if (!Position) {
    Scanners.push({Scan, Context, 0});
    Position = Scanners.size();
    H.RootTableBytes += EntryBytes;
  }
  ++Scanners[Position - 1].Additions;
}

void RegisteredRoots::eraseScanner(size_t Position) {
  Scanner Gone = Scanners[Position];
  Scanners[Position] = Scanners.back();
  positionOf(Scanners.pop()) = Position + 1;
  uintptr_t Function = functionKey(Gone.Scan, Gone.Context);
  AddressMap<size_t> &ByContext = *ScannerPositions.find(Function);
  ByContext.erase(contextKey(Gone.Context));
  if (!ByContext.size()) {
    ByContext.release();
    ScannerPositions.erase(Function);
  }
  H.RootTableBytes -= EntryBytes;
}

void RegisteredRoots::removeScanner(sp_scanner Scan, void *Context) {
  Lock Held(H.Mutex);
  size_t Position = Scan ? positionOf({Scan, Context, 0}) : 0;
  SP_CHECK(
      Position,
      "sp_scanner_remove of a scanner that was not added with this context");
  if (!--Scanners[Position - 1].Additions)
    eraseScanner(Position - 1);
}

void RegisteredRoots::scanRanges(RootVisitor &Visitor) const {
  for (const Range &R : Ranges) {
    Visitor.Origin = R.Origin;
    Visitor.visitRun(R.Slots, {0, R.Count, WordBytes, R.Kind});
  }
}

void RegisteredRoots::runScanners(RootVisitor &Visitor) const {
  TracerLambda Tracer([&](Slot Root) {
    Visitor.visitSlot(Root.address(),
                      Root.isTagged() ? SP_SLOT_VALUE : SP_SLOT_REF);
  });
  for (const Scanner &S : Scanners) {
    Visitor.Origin = reinterpret_cast<uintptr_t>(S.Scan);
    S.Scan(&Tracer, S.Context);
  }
}

void RegisteredRoots::drop(uintptr_t Begin, uintptr_t End) {
  auto Goes = [&](uintptr_t Address) { return Address - Begin < End - Begin; };
  for (size_t I = Ranges.size(); I--;)
    if (Goes(Ranges[I].Slots))
      eraseRange(I);
  for (size_t I = Scanners.size(); I--;)
    if (Goes(reinterpret_cast<uintptr_t>(Scanners[I].Scan)) ||
        Goes(addressOf(Scanners[I].Context)))
      eraseScanner(I);
}

} // namespace seedpoint
