#include "inspect/Violation.h"

#include "run/Report.h"

#include <stdlib.h>

namespace seedpoint::detect {
namespace {

using protocol::Fault;

/// A trace callback may report a slot that lies outside its object.
bool isInHolder(const Violation &Bad) {
  return Bad.Holder &&
         Bad.SlotAddress - Bad.Holder.address() < payloadBytes(Bad.Holder);
}

void addHolder(const Violation &Bad, const Heap &H, Text &Message,
               protocol::Finding &Found) {
  if (!Bad.Holder) {
    const sp_global *Global = Bad.Root.Global;
    Text Holder(Found.Holder);
    Holder.add("%s", Bad.Root.Source);
    if (Global && Global->name)
      Holder.add(" '%s'", Global->name);
    if (uintptr_t Call = Bad.Root.ReturnAddress; Call--)
      run::setStack(Found.Used, &Call, 1);
    return Message.add("the %s", Found.Holder);
  }
  Text(Found.Holder).add("%s", nameOf(typeOf(Bad.Holder)));
  if (isInHolder(Bad)) {
    Found.HolderOffset = Bad.SlotAddress - Bad.Holder.address();
    Message.add("offset %lu", Found.HolderOffset);
  } else {
    Message.add("a traced slot");
  }
  Message.add(" of %s '%s'", H.isOld(Bad.Holder) ? "an old" : "a young",
              Found.Holder);
}

void addStaleTarget(const Violation &Bad, const Past &Known, Text &Message) {
  if (Bad.Target == PoisonWord)
    Message.add(" holds poison, which was read through a stale pointer");
  else if (Known.TypeName && Known.Retired)
    Message.add(" points at a %s '%s'", Known.Moved ? "moved" : "freed",
                Known.TypeName);
  else if (Known.TypeName)
    Message.add(" points where a '%s' used to be", Known.TypeName);
  else
    Message.add(" points into the heap, but at no object");
}

} // namespace

void reportViolation(const Violation &Bad, const Heap &H,
                     const HeapHistory &History, const StoreWatch &Watch,
                     const PastCollection &Now, uint64_t Sound) {
  protocol::Finding Found = {};
  Found.What = Bad.What;
  Found.Signal = SIGABRT;
  // The byte before a reference is its object's, even if that is empty.
  Past Known =
      History.recall((Bad.Object ? Bad.Object.address() : Bad.Target) - 1);
  if (Bad.Object) {
    Known.TypeName = nameOf(typeOf(Bad.Object));
    Known.RetiredBy = nullptr;
  }
  describe(Known, Found);
  run::setStack(Found.Noticed, Now.Where.Calls, Now.Where.Depth);

  Text Message(Found.Message);
  Message.add("%s: ", protocol::FaultNames[unsigned(Bad.What)]);
  addHolder(Bad, H, Message, Found);
  if (Bad.What == Fault::MissingBarrier)
    Message.add(" holds %s '%s' that no barrier recorded",
                H.isOld(Bad.Object) ? "an old" : "a young", Found.Type);
  else if (Bad.What == Fault::BadReference)
    Message.add(" points %lu bytes into a '%s', not at its start",
                Bad.Target - Bad.Object.address(), Found.Type);
  else
    addStaleTarget(Bad, Known, Message);

  // Only an old object stays where a replay can watch it.
  Found.Stored = Watch.lastStoreTo(Bad.SlotAddress);
  bool CanWatch = isInHolder(Bad) && H.isOld(Bad.Holder) &&
                  !schedule::settings().Explain.Slot;
  if (CanWatch)
    Text(Found.Explain).add("store:%lu:%lu", Sound, Bad.SlotAddress - H.base());

  char Advice[256];
  Text Note(Advice);
  if (Bad.What == Fault::MissingBarrier)
    Note.add("native code must call sp_remember after it stores a reference");
  if (CanWatch)
    Note.add("%sadd SEEDPOINT_EXPLAIN=%s to the replay to find the store",
             Note.size() ? "; " : "", Found.Explain);
  run::report(Found, Note.size() ? Advice : nullptr);
  abort();
}

} // namespace seedpoint::detect
