#include "roots/RegisteredRoots.h"

#include "base/AddressMap.h"
#include "heap/Heap.h"

namespace seedpoint {
namespace {

struct Range {
  uintptr_t Slots;
  size_t Count;
  unsigned Kind;
};

struct Scanner {
  sp_scanner Scan;
  void *Context;
};

Vector<Range> Ranges;
AddressMap<size_t> RangePositions;
Vector<Scanner> Scanners;

void eraseRange(size_t Position) {
  uintptr_t Slots = Ranges[Position].Slots;
  Range Last = Ranges.pop();
  Ranges[Position] = Last;
  RangePositions.insert(Last.Slots) = Position;
  RangePositions.erase(Slots);
}

} // namespace

void addRootRange(uintptr_t Slots, size_t Count, unsigned Kind) {
  SP_CHECK(Slots && Slots % WordBytes == 0,
           "sp_root_add: the slots at %p are null or not aligned to 8 bytes",
           wordAt(Slots));
  SP_CHECK(!inHeap(Slots), "sp_root_add: the slots are in a managed object; "
                           "use sp_handle_new or sp_pin on the object");
  SP_CHECK(Count <= (UINTPTR_MAX - Slots) / WordBytes,
           "sp_root_add: %zu slots do not fit in memory", Count);
  Lock Held(HeapLock);
  if (uintptr_t *Position = RangePositions.find(Slots)) {
    Ranges[*Position] = {Slots, Count, Kind};
    return;
  }
  RangePositions.insert(Slots) = Ranges.size();
  Ranges.push({Slots, Count, Kind});
}

void removeRootRange(uintptr_t Slots) {
  Lock Held(HeapLock);
  uintptr_t *Position = RangePositions.find(Slots);
  SP_CHECK(Position,
           "sp_root_remove of slots that are not registered as roots");
  eraseRange(*Position);
}

void addScanner(sp_scanner Scan, void *Context) {
  SP_CHECK(Scan, "sp_scanner_add of a null function");
  Lock Held(HeapLock);
  Scanners.push({Scan, Context});
}

void removeScanner(sp_scanner Scan, void *Context) {
  Lock Held(HeapLock);
  for (size_t I = Scanners.size(); I--;) {
    if (Scanners[I].Scan == Scan && Scanners[I].Context == Context) {
      Scanners[I] = Scanners.back();
      Scanners.pop();
      return;
    }
  }
  fatal("sp_scanner_remove of a scanner that was not added with this context");
}

void scanRootRanges(RootVisitor &Visitor) {
  for (const Range &R : Ranges)
    for (uintptr_t *Slot = wordAt(R.Slots), *End = Slot + R.Count; Slot < End;
         ++Slot)
      if (*Slot)
        Visitor.Visit(Visitor, Slot, R.Kind);
}

void runScanners(RootVisitor &Visitor) {
  TracerLambda Tracer([&](uintptr_t *Slot, unsigned Kind) {
    if (*Slot)
      Visitor.Visit(Visitor, Slot, Kind);
  });
  for (const Scanner &S : Scanners)
    S.Scan(&Tracer, S.Context);
}

void dropRegisteredRoots(uintptr_t Begin, uintptr_t End) {
  auto Goes = [&](uintptr_t Address) { return Address - Begin < End - Begin; };
  for (size_t I = Ranges.size(); I--;)
    if (Goes(Ranges[I].Slots))
      eraseRange(I);
  Scanners.filter([&](const Scanner &S) {
    return !Goes(reinterpret_cast<uintptr_t>(S.Scan)) &&
           !Goes(addressOf(S.Context));
  });
}

} // namespace seedpoint
