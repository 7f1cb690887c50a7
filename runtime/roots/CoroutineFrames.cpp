#include "roots/CoroutineFrames.h"

#include "heap/Runs.h"

#include <new>

namespace seedpoint {

void CoroutineFrames::list(Entry &Frame) {
  if (!Frame.Listed)
    Awake.push(&Frame);
  Frame.Listed = true;
}

template <class Function> void CoroutineFrames::forEachFrame(Function Visit) {
  for (size_t I = 0; I < Count; ++I)
    if (Entry &Frame = Pages[I / PageEntries][I % PageEntries]; Frame.Address)
      Visit(Frame);
}

void CoroutineFrames::add(uintptr_t Address, const sp_layout &Layout,
                          uintptr_t Creator) {
  SP_CHECK(Address && Address % WordBytes == 0,
           "a coroutine's frame at %p is null or not aligned to 8 bytes",
           wordAt(Address));
  forEachBit(Layout.refs | Layout.values,
             [&](size_t Word) { wordAt(Address)[Word] = 0; });
  for (uint64_t I = 0; I < Layout.run_count; ++I)
    for (uint64_t J = 0; J < Layout.runs[I].count; ++J)
      *wordAt(Address + Layout.runs[I].offset + J * Layout.runs[I].stride) = 0;
  if (hasAmbiguousWords(Layout))
    H.Ambiguous.noteRoots();

  Entry *&Frame = ByAddress.insert(Address);
  if (!Frame) {
    if (Free.empty()) {
      if (Count % PageEntries == 0)
        Pages.push(static_cast<Entry *>(mapTable(PageEntries * sizeof(Entry))));
      Free.push(new (Pages.back() + Count++ % PageEntries) Entry);
      H.RootTableBytes += EntryBytes;
    }
    Frame = Free.pop();
  }
  Sleepers.forget(*Frame);
  Frame->Owner = 0;
  Frame->Address = Address;
  Frame->Layout = &Layout;
  Frame->Creator = Creator;
  list(*Frame);
}

bool CoroutineFrames::remove(uintptr_t Address) {
  Entry *const *Found = ByAddress.find(Address);
  if (!Found)
    return false;
  Entry &Frame = **Found;
  Sleepers.forget(Frame);
  Frame.Address = 0;
  Free.push(&Frame);
  ByAddress.erase(Address);
  return !Frame.Owner;
}

void CoroutineFrames::setOwner(uintptr_t Address, Ref Owner) {
  Entry *const *Found = ByAddress.find(Address);
  if (!Found)
    return;
  Entry &Frame = **Found;
  Frame.Owner = H.contains(Owner.address()) ? Owner.address() : 0;
  Sleepers.forget(Frame);
  list(Frame);
}

void CoroutineFrames::drop(uintptr_t Begin, uintptr_t End) {
  auto Goes = [&](uintptr_t Address) { return Address - Begin < End - Begin; };
  forEachFrame([&](Entry &Frame) {
    if (Goes(Frame.Address) || Goes(addressOf(Frame.Layout)))
      remove(Frame.Address);
  });
}

void CoroutineFrames::scanOwned(OwnedRoots &Roots, StackScan Mode,
                                RootVisitor &Visitor) {
  auto &Frame = static_cast<Entry &>(Roots);
  Visitor.Source = "coroutine frame";
  Visitor.ReturnAddress = Frame.Creator;
  // A snapshot shows the owner as what holds the frame.
  bool IsHeld = Frame.Owner && Visitor.SeesPins;
  Visitor.Group = {IsHeld ? "coroutine" : nullptr, 1, IsHeld ? Frame.Owner : 0};
  bool IsYoung =
      !IsHeld && Visitor.visitSlot(addressOf(&Frame.Owner), SP_SLOT_REF);
  IsYoung |= Visitor.visitLayout(Frame.Address, *Frame.Layout);
  Visitor.Group = {};
  if (Mode == StackScan::Minor && !IsYoung &&
      Sleepers.isWorthwhile(Awake.size()))
    Sleepers.sleep(Frame, Frame.Address, Frame.Address + Frame.Layout->size);
}

void CoroutineFrames::scan(StackScan Mode, RootVisitor &Visitor) {
  auto Visit = [&](Entry &Frame) {
    if (Frame.Owner && Visitor.Deferred)
      Visitor.Deferred->push(&Frame);
    else
      scanOwned(Frame, Mode, Visitor);
  };
  if (Mode != StackScan::Minor)
    return forEachFrame(Visit);
  Awake.filter([&](Entry *Frame) {
    if ((Frame->Listed = Frame->Address && !Frame->IsAsleep))
      Visit(*Frame);
    return Frame->Listed;
  });
}

} // namespace seedpoint
