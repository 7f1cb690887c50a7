#include "roots/CoroutineFrames.h"

#include "heap/Runs.h"

namespace seedpoint {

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

  size_t &Position = Positions.insert(Address);
  if (!Position) {
    Frames.push({});
    Position = Frames.size();
    H.RootTableBytes += EntryBytes;
  }
  Frames[Position - 1] = {Address, &Layout, Creator};
}

void CoroutineFrames::remove(uintptr_t Address) {
  const size_t *Found = Positions.find(Address);
  if (!Found)
    return;
  size_t Position = *Found;
  Frames[Position - 1] = Frames.back();
  *Positions.find(Frames.pop().Address) = Position;
  Positions.erase(Address);
  H.RootTableBytes -= EntryBytes;
}

void CoroutineFrames::drop(uintptr_t Begin, uintptr_t End) {
  auto Goes = [&](uintptr_t Address) { return Address - Begin < End - Begin; };
  for (size_t I = Frames.size(); I--;)
    if (Goes(Frames[I].Address) || Goes(addressOf(Frames[I].Layout)))
      remove(Frames[I].Address);
}

void CoroutineFrames::scan(RootVisitor &Visitor) const {
  for (const Entry &Frame : Frames) {
    Visitor.ReturnAddress = Frame.Creator;
    Visitor.visitLayout(Frame.Address, *Frame.Layout);
  }
}

} // namespace seedpoint
