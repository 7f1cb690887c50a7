#include "heap/Types.h"

#include "base/Vector.h"

#include <string.h>

namespace seedpoint {
namespace {

constexpr uint64_t MaxLayoutBytes = uint64_t(1) << 47;

void traceWeakly(void *Start, size_t, sp_tracer *Tracer) {
  Ref Object(addressOf(Start));
  if (Tracer->Weak)
    return Tracer->Weak(*Tracer, Object);
  for (size_t I = 0; I < payloadBytes(Object) / WordBytes; ++I)
    Tracer->Visit(*Tracer, Slot(Object.words() + I));
}

/// The runs count from bytes First to Last of a layout that has so many words.
const char *faultIn(Runs List, __int128 First, __int128 Last, uint64_t Words,
                    unsigned Depth) {
  for (size_t I = 0; I < List.size(); ++I) {
    const sp_run &Run = List[I];
    if (Run.kind > SP_SLOT_AMBIGUOUS && !CaseKind::is(Run))
      return "a run's kind is none of the SP_SLOT_ kinds";
    if ((Run.offset | Run.stride) % WordBytes || (Run.count > 1 && !Run.stride))
      return "a run's offset or stride is not a whole number of words";
    if (Run.count > 1 && (Run.count | Run.stride) > 2 * MaxLayoutBytes)
      return "a run ends past its size";
    __int128 Offset = Depth ? __int128(int64_t(Run.offset)) : Run.offset;
    __int128 Begin = First + Offset;
    __int128 End = Last + Offset + (__int128(Run.count) - 1) * Run.stride;
    if (Run.count && (Begin < 0 || End / WordBytes >= Words))
      return "a run ends past its size";
    if (!CaseKind::is(Run))
      continue;
    CaseKind Case{Run.kind};
    if (Case.governedRuns() >= List.size() - I)
      return "a case governs more runs than follow it";
    if (!Run.count || !Case.tagCount() || Case.tagShift() + Case.tagBits() > 64)
      return "a case has no tags, or its tag does not lie within one word";
    if (Depth == SP_CASE_MAX_DEPTH)
      return "its cases are nested more than 16 deep";
    if (const char *Fault = faultIn(List.subspan(I + 1, Case.governedRuns()),
                                    Begin, End, Words, Depth + 1))
      return Fault;
    I += Case.governedRuns();
  }
  return nullptr;
}

const char *faultIn(const sp_layout &Layout) {
  if (Layout.size > MaxLayoutBytes)
    return "its size is over 128 TiB";
  uint64_t Words = Layout.size / WordBytes;
  if (Layout.refs & Layout.values)
    return "a word is both a reference and a value";
  if (Words < 64 && (Layout.refs | Layout.values) >> Words)
    return "a slot lies past its size";
  if (Layout.run_count && !Layout.runs)
    return "it counts runs, but has none";
  return faultIn(runsOf(Layout), 0, 0, Words, 0);
}

const char *faultIn(const sp_type &Type) {
  if (Type.align > SP_MAX_ALIGN || (Type.align & (Type.align - 1)))
    return "its alignment is not a power of two up to 4096";
  if (hasSlots(Type.element) &&
      (Type.head.size | Type.element.size) % WordBytes)
    return "the slots of its elements are not aligned to 8 bytes";
  const char *Fault = faultIn(Type.head);
  return Fault ? Fault : faultIn(Type.element);
}

/// Address lies Offset bytes into the layout.
template <bool EveryCase>
unsigned slotKindIn(const sp_layout &Layout, uint64_t Offset,
                    uintptr_t Address) {
  if (uint64_t Word = Offset / WordBytes; Word < 64) {
    if (Layout.refs & bit(Word))
      return SP_SLOT_REF;
    if (Layout.values & bit(Word))
      return SP_SLOT_VALUE;
  }
  unsigned Kind = NoSlot;
  if (Layout.run_count)
    forEachRunSlotIn<EveryCase>(Address - Offset, runsOf(Layout), Address,
                                Address + WordBytes,
                                [&](Slot Place) { Kind = Place.kind(); });
  return Kind;
}

} // namespace

const sp_type WeakType = {SP_ABI_VERSION,        8,  "weak reference",
                          {8, 0, 0, nullptr, 0}, {}, traceWeakly};
const sp_type EphemeronType = {SP_ABI_VERSION,         8,  "ephemeron",
                               {16, 0, 0, nullptr, 0}, {}, traceWeakly};

void checkType(const sp_type *Type) {
  SP_CHECK(Type && addressOf(Type) % WordBytes == 0,
           "the type descriptor is null, or not aligned to 8 bytes");
  SP_CHECK(Type->abi == SP_ABI_VERSION,
           "a type descriptor has ABI version %u, but this runtime has %d: set "
           "its 'abi' to SP_ABI_VERSION, or rebuild",
           Type->abi, SP_ABI_VERSION);
  if (const char *Fault = faultIn(*Type))
    fatal("bad descriptor for '%s': %s", nameOf(Type), Fault);
}

void *TypeArena::copyBytes(const void *From, size_t Bytes) {
  if (!Bytes)
    return nullptr;
  size_t Taken = alignUp(Bytes, WordBytes);
  if (Taken > Room) {
    Room = greatest(Taken, 65536);
    Next = static_cast<char *>(mapTable(Room));
  }
  void *Copy = memcpy(Next, From, Bytes);
  Next += Taken;
  Room -= Taken;
  return Copy;
}

void TypeArena::copyRuns(sp_layout &Layout) {
  Layout.runs = static_cast<const sp_run *>(
      copyBytes(Layout.runs, Layout.run_count * sizeof(sp_run)));
}

sp_type *TypeArena::copy(const sp_type &Type) {
  auto *Copy = static_cast<sp_type *>(copyBytes(&Type, sizeof Type));
  if (Type.name)
    Copy->name =
        static_cast<const char *>(copyBytes(Type.name, strlen(Type.name) + 1));
  copyRuns(Copy->head);
  copyRuns(Copy->element);
  return Copy;
}

template <bool EveryCase>
static unsigned slotKindOf(Ref Object, uintptr_t Address) {
  const sp_type &Type = *typeOf(Object);
  uint64_t Offset = Address - Object.address(), Size = Type.element.size;
  if (Offset < Type.head.size)
    return slotKindIn<EveryCase>(Type.head, Offset, Address);
  if (!hasSlots(Type.element))
    return NoSlot;
  return slotKindIn<EveryCase>(
      Type.element, Size == WordBytes ? 0 : (Offset - Type.head.size) % Size,
      Address);
}

unsigned slotKindAt(Ref Object, uintptr_t Address) {
  return slotKindOf</*EveryCase=*/false>(Object, Address);
}

bool mayBeSlot(Ref Object, uintptr_t Address) {
  return typeOf(Object)->trace ||
         slotKindOf</*EveryCase=*/true>(Object, Address) != NoSlot;
}

void reportMissingSlot(Ref Holder, uintptr_t Address, Ref Stored) {
  if (uintptr_t Header = headerOf(Stored); Header & ForwardedTag)
    Stored = Ref(Header - ForwardedTag);
  fatal("a reference to a '%s' was stored at offset %zu of a '%s', which has "
        "no slot there, so the collector would lose it. Allocate the object "
        "with a type that shows the reference, or a union",
        nameOf(typeOf(Stored)), Address - Holder.address(),
        nameOf(typeOf(Holder)));
}

} // namespace seedpoint
