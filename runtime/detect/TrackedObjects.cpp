#include "detect/TrackedObjects.h"

#include "detect/StaleAccess.h"
#include "os/Process.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

namespace seedpoint::detect {
namespace {

constexpr size_t Word = sizeof(uintptr_t);

/// Poison points into 4 TiB where Linux places nothing unless it is asked to.
/// Each death has a stretch of its own, and its poison points to the middle, so
/// that a field's offset leads to the same death.
constexpr uintptr_t PoisonBase = uintptr_t(0x48) << 40;
constexpr size_t PoisonStride = 1 << 14, PoisonCount = 1 << 28;
constexpr size_t PoisonOffset = PoisonStride / 2 + 0xd0;

bool isPoison(uintptr_t Address) {
  return Address - PoisonBase < PoisonCount * PoisonStride;
}

/// A guarded block costs some microseconds, so a long run stops making them.
/// Resized blocks are counted apart: they are few, and a pointer into a stack
/// or an array that has grown is a common bug.
constexpr uint64_t MostGuarded = 1 << 19;
constexpr size_t MostQuarantined = 32 << 20;
/// About what malloc and the table add to each block.
constexpr size_t BlockOverhead = 128;

void fill(uintptr_t Begin, size_t Bytes, uintptr_t Poison) {
  for (size_t At = 0; At < Bytes; At += Word)
    memcpy(reinterpret_cast<char *>(Begin) + At, &Poison,
           least(Word, Bytes - At));
}

} // namespace

void TrackedObjects::open(bool Guard, bool KeepMore) {
  Open = true;
  Thorough = KeepMore;
  NewGuardsLeft = ResizedGuardsLeft = !Guard     ? 0
                                      : Thorough ? UINT64_MAX
                                                 : MostGuarded;
  Deaths.open(size_t(1) << (Thorough ? 22 : 17));
}

uint32_t TrackedObjects::stackOf(const Frame &Caller) {
  CallStack Stack;
  Stack.capture(Caller);
  return Stacks.intern(Stack);
}

uintptr_t TrackedObjects::logDeath(uintptr_t Address, const Object &Was,
                                   bool Moved, const Frame &Caller) {
  Death &New = Deaths.pushAlone() = {Address, Was, Moved, 0, {}};
  // The poll is a better lead than the collector's own frames above it.
  const schedule::Thread *Self = schedule::Current;
  if (Self && Self->Pending != protocol::Kind::None) {
    New.At = Stacks.intern(Self->PendingAt);
    New.During = {Self->Safepoints.get(), Self->Number, Self->Pending};
  } else {
    New.At = stackOf(Caller);
  }
  return PoisonBase + DeathCount++ % PoisonCount * PoisonStride + PoisonOffset;
}

void TrackedObjects::allocated(uintptr_t Address, size_t Bytes,
                               const char *Type, const Frame &Caller) {
  uint32_t Stack = stackOf(Caller);
  Object &New = Objects.insert(Address);
  if (New.IsBlock)
    New.Type = Type;
  else
    New = {Bytes, Type, Stack, false, 0};
}

void TrackedObjects::moved(uintptr_t From, uintptr_t To, const Frame &Caller) {
  Object *Old = Objects.find(From);
  if (!Old || Old->Poison || From == To)
    return;
  Object Copy = *Old;
  uintptr_t Poison = logDeath(From, Copy, true, Caller);
  // A block stays one until it is freed, whatever was copied out of it or in.
  if (!Old->IsBlock)
    Old->Poison = Poison;
  Copy.IsBlock = false;
  if (Object &New = Objects.insert(To); !New.IsBlock)
    New = Copy;
}

void TrackedObjects::freed(uintptr_t Begin, size_t Bytes, const Frame &Caller) {
  uintptr_t Poison = 0, ObjectEnd = 0, PoisonBetween = 0;
  for (uintptr_t At = Begin, End = Begin + Bytes; At < End; At += Word) {
    if (Object *Here = Objects.find(At)) {
      // What moved away long ago may have been built over since.
      if (!Here->Poison || At >= ObjectEnd) {
        Poison =
            Here->Poison ? Here->Poison : logDeath(At, *Here, false, Caller);
        ObjectEnd = At + Here->Bytes;
      }
      if (!Here->IsBlock)
        Objects.erase(At);
    }
    if (At >= ObjectEnd && !PoisonBetween)
      PoisonBetween = logDeath(At, {}, false, Caller);
    fill(At, least(Word, End - At), At < ObjectEnd ? Poison : PoisonBetween);
  }
}

void TrackedObjects::releaseBlock(uintptr_t Block, const Object &Was,
                                  uintptr_t Poison) {
  if (Guarded.contains(Block)) {
    Objects.erase(Block);
    return Guarded.release(Block, Was.Bytes);
  }
  fill(Block, Was.Bytes, Poison);
  (Objects.insert(Block) = Was).Poison = Poison;
  Quarantine.push(Block);
  QuarantineBytes += Was.Bytes + BlockOverhead;
  while (QuarantineBytes > MostQuarantined) {
    uintptr_t Oldest = Quarantine[QuarantineStart++];
    QuarantineBytes -= Objects.find(Oldest)->Bytes + BlockOverhead;
    Objects.erase(Oldest);
    free(reinterpret_cast<void *>(Oldest));
  }
  if (QuarantineStart > Quarantine.size() / 2) {
    size_t Left = Quarantine.size() - QuarantineStart;
    memmove(Quarantine.begin(), Quarantine.begin() + QuarantineStart,
            Left * Word);
    Quarantine.resize(Left);
    QuarantineStart = 0;
  }
}

void *TrackedObjects::reallocate(void *Block, size_t Bytes,
                                 const Frame &Caller) {
  auto Old = reinterpret_cast<uintptr_t>(Block);
  const Object *Known = Old ? Objects.find(Old) : nullptr;
  if (Known ? Known->IsBlock && Known->Poison
            : Guarded.contains(Old) || isPoison(Old))
    reportFreedTwice(Old, Caller);
  // A block from before the fork point is malloc's, and has no history.
  Object Was = Known && Known->IsBlock
                   ? *Known
                   : Object{malloc_usable_size(Block), nullptr, 0, true, 0};

  void *New = nullptr;
  if (Bytes) {
    uint64_t &GuardsLeft = Block ? ResizedGuardsLeft : NewGuardsLeft;
    if (GuardsLeft && (New = Guarded.allocate(Bytes)))
      --GuardsLeft;
    if (!New && !(New = malloc(Bytes)))
      return nullptr;
    if (Block)
      memcpy(New, Block, least(Bytes, Was.Bytes));
    uint32_t Stack = stackOf(Caller);
    Objects.insert(uintptr_t(New)) = {Bytes, Was.Type, Stack, true, 0};
  }
  if (Block)
    releaseBlock(Old, Was, logDeath(Old, Was, Bytes, Caller));
  return New;
}

const TrackedObjects::Death *TrackedObjects::deathAt(uintptr_t Address) const {
  for (size_t Age = 0; const Death *Each = Deaths.back(Age); ++Age)
    if (Address - Each->Address < Each->Was.Bytes)
      return Each;
  return nullptr;
}

const TrackedObjects::Death *
TrackedObjects::deathNamedBy(uintptr_t Poison) const {
  uint64_t Number = (Poison - PoisonBase) / PoisonStride;
  return Deaths.back((DeathCount - 1 - Number) % PoisonCount);
}

template <class Function>
void TrackedObjects::recall(const Death *Known, Function Report) const {
  Past Story = {};
  Story.Retired = Story.Certain = true;
  Story.Abridged = !Thorough;
  if (!Known)
    return Report(Story);
  char Size[40];
  Text(Size).add("%zu-byte object", Known->Was.Bytes);
  PastCollection By = {Known->During, Stacks.get(Known->At)};
  Story.RetiredBy = &By;
  Story.TypeName = Known->Was.Type    ? Known->Was.Type
                   : Known->Was.Bytes ? Size
                                      : nullptr;
  Story.Object = Known->Address;
  Story.Moved = Known->Moved;
  Story.FreedSingly = !Known->Moved;
  Story.Allocated = Stacks.get(Known->Was.AllocatedAt);
  Report(Story);
}

void TrackedObjects::reportFreedTwice(uintptr_t Block, const Frame &Caller) {
  CallStack Here;
  Here.capture(Caller);
  recall(isPoison(Block) ? deathNamedBy(Block) : deathAt(Block),
         [&](const Past &Story) {
           reportStaleFree(Here, Story, isPoison(Block));
         });
  abort();
}

bool TrackedObjects::diagnoseOverrun(const Trap &Signal) const {
  uintptr_t Address = Signal.address();
  Past Nearest = {};
  size_t Distance = pageSize(), Bytes = 0;
  Objects.forEach([&](uintptr_t Start, const Object &Each) {
    size_t Away =
        Address < Start ? Start - Address : Address - (Start + Each.Bytes);
    if (!Guarded.contains(Start) || !Each.IsBlock || Away >= Distance)
      return;
    Distance = Away;
    Bytes = Each.Bytes;
    Nearest.Object = Start;
    Nearest.TypeName = Each.Type;
    Nearest.Allocated = Stacks.get(Each.AllocatedAt);
  });
  if (Nearest.Object)
    reportOverrun(Signal, Nearest, Bytes);
  return Nearest.Object;
}

run::Diagnosis TrackedObjects::diagnose(const Trap &Signal) {
  if (!Signal.isMemoryFault())
    return run::Diagnosis::Unrelated;
  uintptr_t Address = Signal.address();
  if (isPoison(Address)) {
    recall(deathNamedBy(Address),
           [&](const Past &Story) { reportPoisonUsed(Signal, Story); });
    return run::Diagnosis::Reported;
  }
  const Death *Known = deathAt(Address);
  // A collector may close the spaces that it empties. But it may also protect
  // pages of newer objects, as a barrier, and handle their faults itself.
  bool IsStale = Guarded.contains(Address)
                     ? Known || Deaths.hasForgotten()
                     : Known && !programMayRecover(Signal.Signal) &&
                           !isReadable(Address & ~(Word - 1));
  if (!IsStale)
    return !programMayRecover(Signal.Signal) && diagnoseOverrun(Signal)
               ? run::Diagnosis::Reported
               : run::Diagnosis::Unrelated;
  recall(Known, [&](const Past &Story) { reportStaleAccess(Signal, Story); });
  return run::Diagnosis::Reported;
}

} // namespace seedpoint::detect
