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
  for (size_t I = 0; I < Layout.run_count; ++I) {
    const sp_run &Run = Layout.runs[I];
    if (Run.kind > SP_SLOT_VALUE)
      return "a run's kind is neither SP_SLOT_REF nor SP_SLOT_VALUE";
    if ((Run.offset | Run.stride) % WordBytes || (Run.count > 1 && !Run.stride))
      return "a run's offset or stride is not a whole number of words";
    if (Run.count &&
        (Run.offset + __uint128_t(Run.count - 1) * Run.stride) / WordBytes >=
            Words)
      return "a run ends past its size";
  }
  return nullptr;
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

unsigned slotKindIn(const sp_layout &Layout, uint64_t Offset) {
  if (uint64_t Word = Offset / WordBytes; Word < 64) {
    if (Layout.refs & bit(Word))
      return SP_SLOT_REF;
    if (Layout.values & bit(Word))
      return SP_SLOT_VALUE;
  }
  for (size_t I = 0; I < Layout.run_count; ++I) {
    const sp_run &Run = Layout.runs[I];
    uint64_t Stride = greatest(Run.stride, WordBytes);
    if (Offset >= Run.offset && (Offset - Run.offset) % Stride == 0 &&
        (Offset - Run.offset) / Stride < Run.count)
      return Run.kind;
  }
  return NoSlot;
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

unsigned slotKindAt(Ref Object, uintptr_t Address) {
  const sp_type &Type = *typeOf(Object);
  uint64_t Offset = Address - Object.address(), Size = Type.element.size;
  if (Offset < Type.head.size)
    return slotKindIn(Type.head, Offset);
  if (!hasSlots(Type.element))
    return NoSlot;
  return slotKindIn(Type.element,
                    Size == WordBytes ? 0 : (Offset - Type.head.size) % Size);
}

} // namespace seedpoint
