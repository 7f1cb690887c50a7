// The part of a minor collection that reads the remembered words.
#include "collect/Copier.h"

namespace seedpoint {

/// Whether a remembered word plainly needs nothing done, whatever its holder's
/// type is. Finding the holder costs more than this.
[[gnu::always_inline]] inline bool Copier::isSettled(uintptr_t Address) const {
  Ref Object(*wordAt(Address));
  if ((H.stateOf(Object) & (Old | Condemned)) != Old)
    return !Object;
  if (!H.isMarking())
    return true;
  // Marking will read an unmarked holder itself, if it gets there.
  const WordMap *Marks = H.blockOf(Address).Marks;
  return (Marks && !Marks->has(Address)) || H.blockOf(Object).isMarked(Object);
}

/// Whether a word is known to be a plain reference, without a search for its
/// holder. Most are: in a large array, or a little after a known start.
[[gnu::always_inline]] inline bool Copier::isPlainSlot(uintptr_t Address) {
  const Block &B = H.blockOf(Address);
  if (Ref Array = B.LargeObject) {
    const sp_type &Type = *typeOf(Array);
    return Type.element.size == WordBytes && Type.element.refs && !Type.trace &&
           (Address - Array.address() - Type.head.size) / WordBytes <
               lengthOf(Array);
  }
  size_t Index = wordIndex(Address);
  uint64_t Before =
      B.Starts ? B.Starts->Bits[Index / 64] << (63 - Index % 64) : 0;
  if (!Before || (B.Unswept && !B.Marks->has(Address)))
    return false;
  size_t Distance = __builtin_clzll(Before);
  uintptr_t First = wordAt(Address)[-ptrdiff_t(Distance)];
  if (!Distance || First & CellTagMask)
    return false;
  const sp_type &Type = *typeIn(First);
  return Type.head.refs & bit(Distance - 1) && !Type.trace;
}

void Copier::scanRememberedWord(uintptr_t Address) {
  if (Address - LastHolder.address() >= LastHolderBytes) {
    LastHolder = H.findObject(Address + WordBytes);
    LastHolderBytes = LastHolder ? payloadBytes(LastHolder) : 0;
  }
  Ref Holder = LastHolder;
  if (!Holder)
    return;
  // A header stands for the whole object.
  if (Address >= Holder.address() && !typeOf(Holder)->trace) {
    if (unsigned Kind = slotKindAt(Holder, Address); Kind != NoSlot)
      keep(Slot(wordAt(Address), Kind));
    else if (!H.blockOf(Address).HasUntypedStores &&
             H.stateOf(*wordAt(Address)) & Condemned)
      H.Remembered.checkStore(Address);
    return;
  }
  // Only a callback knows its slots, so it runs again, but just once.
  bool IsLarge = H.stateOf(Holder) & Large;
  if (Holder == Retraced || (IsLarge && RetracedLarge.find(Holder.address())))
    return;
  if (IsLarge)
    RetracedLarge.insert(Holder.address()) = true;
  Result.RootsRead += payloadBytes(Holder) / WordBytes;
  scanUnusual(Retraced = Holder);
}

/// A word is fetched well ahead of its use, and what it points at less far.
void Copier::scanRememberedBatch() {
  constexpr size_t Ahead = 12;
  const uintptr_t *Words = Batch.begin();
  size_t Count = Batch.size();
  for (size_t I = 0; I < Count + 2 * Ahead; ++I) {
    if (I < Count) {
      __builtin_prefetch(wordAt(Words[I]), 1);
      // The holder's header may be on the line before.
      __builtin_prefetch(wordAt(Words[I] - 7 * WordBytes));
      __builtin_prefetch(wordAt(addressOf(H.blockOf(Words[I]).Starts) +
                                wordIndex(Words[I]) / 8));
    }
    if (I - Ahead < Count) {
      uintptr_t Target = *wordAt(Words[I - Ahead]);
      if (H.stateByte(Target) & Condemned) {
        __builtin_prefetch(wordAt(Target - 3 * WordBytes), 1);
        __builtin_prefetch(wordAt(Target + 2 * WordBytes), 1);
      }
    }
    if (I < 2 * Ahead || isSettled(Words[I - 2 * Ahead]))
      continue;
    ++Result.YoungRoots;
    if (uintptr_t Address = Words[I - 2 * Ahead]; isPlainSlot(Address))
      keep(Slot(wordAt(Address)));
    else
      scanRememberedWord(Address);
    // Children land beside their parents.
    if (!Unscanned.empty())
      drain();
  }
  Result.RootsRead += Count;
  Batch.clear();
}

void Copier::scanRemembered() {
  constexpr size_t BatchSize = 1024;
  // What is remembered from here on is for the next collection.
  H.Remembered.takeAll(Written);
  Retraced = LastHolder = Ref();
  LastHolderBytes = 0;
  for (RememberedSet::WrittenBlock &B : Written) {
    if (Written.end() - &B > 2)
      for (size_t I = 0; I < WordMap::Length; I += 8)
        __builtin_prefetch((&B)[2].Words->Bits + I);
    B.Words->forEachWord(H.startOf(*B.Holder),
                         [&](uintptr_t Address) { Batch.push(Address); });
    H.Maps.release(B.Words);
    if (Batch.size() >= BatchSize || &B == &Written.back())
      scanRememberedBatch();
  }
  for (RememberedSet::WrittenBlock &B : Written)
    B.Holder->HasUntypedStores = false;
  Written.clear();
  RetracedLarge.release();
}

} // namespace seedpoint
