#include "roots/CallSites.h"

#include "arch/Transition.h"
#include "roots/Registry.h"
#include "unwind/Unwind.h"
#include "unwind/UnwindTables.h"

#include <algorithm>

namespace seedpoint {

constinit CallSiteTable TheCallSites;

/// Enters all of a function's records at once, since finding one means reading
/// those before it.
class CallSiteTable::Builder final : public MapSink {
public:
  Builder(CallSiteTable &Table, uintptr_t Start) : Table(Table), Start(Start) {
    Table.FunctionRoots.clear();
  }

  void root(const MapRoot &Root) override { Table.FunctionRoots.push(Root); }

  void record(uint32_t ReturnOffset) override {
    finishRecord();
    ReturnAddress = Start + ReturnOffset;
    Site = {};
    Site.Kind = CallSite::Recorded;
    Site.FirstSlot = Table.Slots.size();
    Site.FirstRoot = Table.Roots.size();
  }

  void live(size_t Index) override {
    const MapRoot &Root = Table.FunctionRoots[Index];
    if (Root.Form == MapRoot::Slot) {
      Table.Slots.push(Root.At);
    } else if (Root.Form == MapRoot::Mark) {
      Site.HasMark = true;
      Site.Mark = Root.At;
    } else if (Root.Form != MapRoot::Site) {
      Table.Roots.push(Root);
      Site.HasPins |= Root.Form == MapRoot::Pin || Root.Form == MapRoot::Pins;
      Site.HasSharedRoots |=
          Root.Form == MapRoot::SharedRegion || Root.Form == MapRoot::Chain;
    }
  }

  void finishRecord() {
    if (!ReturnAddress)
      return;
    SP_CHECK((Table.Slots.size() | Table.Roots.size()) <= UINT32_MAX,
             "the stack maps in use list more than 2^32 roots");
    sortSlots();
    sortRoots();
    CallSite &Entry = Table.Sites.insert(ReturnAddress);
    SP_CHECK(Entry.Kind != CallSite::Recorded,
             "corrupt stack map: the call at %s has two records",
             CodeName(ReturnAddress).str());
    Entry = Site;
  }

private:
  static bool isBefore(Place A, Place B) { return A.key() < B.key(); }

  void sortSlots() {
    Place *First = Table.Slots.begin() + Site.FirstSlot;
    std::sort(First, Table.Slots.end(), isBefore);
    Place *Last = std::unique(First, Table.Slots.end(), [](Place A, Place B) {
      return A.key() == B.key() && A.Kind == B.Kind;
    });
    Site.SlotCount = Last - First;
    Table.Slots.resize(Site.FirstSlot + Site.SlotCount);
  }

  /// A word must be adjusted once, however many ways the record lists it.
  void sortRoots() {
    MapRoot *First = Table.Roots.begin() + Site.FirstRoot;
    std::sort(First, Table.Roots.end(), [](const MapRoot &A, const MapRoot &B) {
      return A.Form != B.Form ? A.Form < B.Form : isBefore(A.At, B.At);
    });
    std::span<const Place> Slots = Table.slots(Site);
    for (MapRoot *Root = First; Root != Table.Roots.end(); ++Root) {
      if (Root->Form == MapRoot::Derived) {
        if (std::binary_search(Slots.begin(), Slots.end(), Root->At,
                               isBefore) ||
            Root->At.key() == Root->Base.key() ||
            (Site.RootCount &&
             First[Site.RootCount - 1].At.key() == Root->At.key()))
          continue;
        ++Site.DerivedCount;
      }
      First[Site.RootCount++] = *Root;
    }
    Table.Roots.resize(Site.FirstRoot + Site.RootCount);
  }

  CallSiteTable &Table;
  uintptr_t Start;
  uintptr_t ReturnAddress = 0;
  CallSite Site = {};
};

const CallSite &CallSiteTable::resolve(uintptr_t ReturnAddress) {
  UnwindEntry Entry;
  Lifetime Life = findUnwindEntry(ReturnAddress - 1, Entry);
  const MappedFunction *Map = Life == Lifetime::NotFound
                                  ? nullptr
                                  : TheCode.findMappedFunction(Entry.Begin);
  if (Map && !DecodedFunctions.find(Map->Start)) {
    DecodedFunctions.insert(Map->Start);
    Builder Sink(*this, Map->Start);
    Map->decode(Sink);
    Sink.finishRecord();
  }

  CallSite &Site =
      Map || Life == Lifetime::Stable ? Sites.insert(ReturnAddress) : Uncached;
  if (Map && Site.Kind != CallSite::Recorded)
    Site.Kind = Map->IsPartial ? CallSite::Rootless : CallSite::Unrecorded;
  if (ReturnAddress > reinterpret_cast<uintptr_t>(seedpointCallbacksBegin) &&
      ReturnAddress < reinterpret_cast<uintptr_t>(seedpointCallbacksEnd))
    Site.Kind = CallSite::Callback;
  Site.Rule = findUnwindRule(ReturnAddress);
  Site.HasRule = true;
  return Site;
}

void CallSiteTable::checkNothingWasMissed() const {
  Sites.forEach([](uintptr_t ReturnAddress, const CallSite &Site) {
    UnwindEntry Entry;
    SP_CHECK(Site.Kind != CallSite::Foreign ||
                 findUnwindEntry(ReturnAddress - 1, Entry) ==
                     Lifetime::NotFound ||
                 !TheCode.findMappedFunction(Entry.Begin),
             "the code at %s ran during a collection, before its stack maps "
             "were registered, so its roots were lost. A library's constructor "
             "must not call into an image that is initialised after it",
             CodeName(ReturnAddress).str());
  });
}

void CallSiteTable::forget() {
  Sites.release();
  DecodedFunctions.release();
  Slots.clear();
  Roots.clear();
  ++Forgotten;
}

} // namespace seedpoint
