#include "roots/GlobalTable.h"

#include "base/Bits.h"
#include "heap/Runs.h"

#include <algorithm>

namespace seedpoint {
namespace {

/// Reading fewer takes little longer than asking the kernel.
constexpr size_t FewestWatchedSlots = 1 << 14;

size_t slotCount(const sp_layout &Layout) {
  size_t Count = countBits(Layout.refs | Layout.values);
  for (size_t I = 0; I < Layout.run_count; ++I)
    Count += Layout.runs[I].count;
  return Count;
}

/// Visits the slots that lie in [Begin, End), and says whether any must be seen
/// again.
bool visitPart(const sp_global &Global, uintptr_t Begin, uintptr_t End,
               RootVisitor &Visitor) {
  Visitor.Global = &Global;
  const sp_layout &Layout = *Global.layout;
  uintptr_t Start = addressOf(Global.address);
  bool Again = false;
  forEachBit(Layout.refs | Layout.values, [&](size_t I) {
    if (uintptr_t At = Start + I * WordBytes; At >= Begin && At < End)
      Again |= Visitor.visitSlot(At, Layout.refs & bit(I) ? SP_SLOT_REF
                                                          : SP_SLOT_VALUE);
  });
  forEachRunSlotIn(Start, runsOf(Layout), Begin, least(End, INTPTR_MAX),
                   [&](Slot Place) {
                     Again |= Visitor.visitSlot(Place.address(), Place.kind());
                   });
  return Again;
}

} // namespace

void GlobalTable::chooseWatchedPages(Cluster &C, WatchedPages &Watched) {
  // A page at either end may be shared with another unit.
  uintptr_t Begin =
      alignUp(addressOf(Members[C.FirstMember].Global->address), pageSize());
  uintptr_t End = alignDown(Members[C.EndMember - 1].Reach, pageSize());
  if (C.Slots < FewestWatchedSlots || Begin >= End)
    return;
  for (WatchedPages::Range Other : Watched.Taken)
    if (Other.Begin < End && Begin < Other.End)
      return;
  Watched.Taken.push({C.Begin = Begin, C.End = End});
  C.FirstWord = ToRead.size();
  for (uintptr_t At = Begin; At < End; At += 64 * pageSize())
    ToRead.push(0);
  setBits(&ToRead[C.FirstWord], 0, (End - Begin) / pageSize());
}

void GlobalTable::findClusters(std::span<const sp_global> Globals,
                               WatchedPages &Watched) {
  size_t Slots = 0;
  for (const sp_global &Global : Globals)
    Slots += Global.address ? slotCount(*Global.layout) : 0;
  if (Slots < FewestWatchedSlots)
    return;
  for (const sp_global &Global : Globals)
    if (Global.address)
      Members.push({&Global, addressOf(Global.address) + Global.layout->size});
  std::sort(Members.begin(), Members.end(), [](Member A, Member B) {
    return A.Global->address != B.Global->address
               ? A.Global->address < B.Global->address
               : A.Global < B.Global;
  });
  for (size_t I = 0; I < Members.size(); ++I) {
    const sp_global &Global = *Members[I].Global;
    if (!I || addressOf(Global.address) >= Members[I - 1].Reach + pageSize())
      Clusters.push({I, I, 0, 0, 0, 0});
    else
      Members[I].Reach = greatest(Members[I].Reach, Members[I - 1].Reach);
    ++Clusters.back().EndMember;
    Clusters.back().Slots += slotCount(*Global.layout);
  }
  for (Cluster &C : Clusters)
    chooseWatchedPages(C, Watched);
}

bool GlobalTable::visitRange(const Cluster &C, uintptr_t Begin, uintptr_t End,
                             RootVisitor &Visitor) const {
  const Member *First = Members.begin() + C.FirstMember;
  const Member *Last = Members.begin() + C.EndMember;
  bool Again = false;
  for (const Member *M = std::partition_point(
           First, Last, [&](Member Each) { return Each.Reach <= Begin; });
       M < Last && addressOf(M->Global->address) < End; ++M)
    Again |= visitPart(*M->Global, Begin, End, Visitor);
  return Again;
}

void GlobalTable::scanWritten(const Cluster &C, WatchedPages &Watched,
                              RootVisitor &Visitor) {
  uint64_t *Pages = &ToRead[C.FirstWord];
  Watched.Kernel.collect(C.Begin, C.End, Pages);
  // Which slots are read depends on the kernel, so all count as read.
  uint64_t Visited = Visitor.SlotsVisited;
  visitRange(C, 0, C.Begin, Visitor);
  size_t Count = (C.End - C.Begin) / pageSize();
  for (size_t I = 0; (I = findBit(Pages, I, Count, true)) < Count; ++I)
    if (uintptr_t Page = C.Begin + I * pageSize();
        !visitRange(C, Page, Page + pageSize(), Visitor))
      clearBit(Pages, I);
  visitRange(C, C.End, UINTPTR_MAX, Visitor);
  Visitor.SlotsVisited = Visited + C.Slots;
}

void GlobalTable::scan(std::span<const sp_global> Globals, bool YoungOnly,
                       WatchedPages &Watched, RootVisitor &Visitor) {
  if (!Examined)
    findClusters(Globals, Watched);
  Examined = true;
  if (Clusters.empty())
    for (const sp_global &Global : Globals)
      if (Global.address) {
        Visitor.Global = &Global;
        Visitor.visitLayout(addressOf(Global.address), *Global.layout);
      }
  for (const Cluster &C : Clusters) {
    if (YoungOnly && C.Begin)
      scanWritten(C, Watched, Visitor);
    else
      visitRange(C, 0, UINTPTR_MAX, Visitor);
  }
  Visitor.Global = nullptr;
}

void GlobalTable::release(WatchedPages &Watched) {
  for (const Cluster &C : Clusters)
    Watched.Taken.filter(
        [&](WatchedPages::Range Each) { return Each.Begin != C.Begin; });
  Members.release();
  Clusters.release();
  ToRead.release();
}

} // namespace seedpoint
