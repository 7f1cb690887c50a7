#include "detect/StaleAccess.h"

#include "run/Report.h"

namespace seedpoint::detect {

namespace {

protocol::Finding findingFor(const Past &Known, int Signal) {
  protocol::Finding Found = {};
  Found.What = protocol::Fault::StalePointer;
  Found.Signal = Signal;
  describe(Known, Found);
  return Found;
}

/// Ends the message with the object, and reports.
void finish(protocol::Finding &Found, Text &Message, const Past &Known) {
  if (Known.TypeName)
    Message.add(" a %s '%s'", Known.Moved ? "moved" : "freed", Known.TypeName);
  else
    Message.add(" an object that was moved or freed");
  const char *Note = nullptr;
  if ((!Known.TypeName || !Known.RetiredBy) && *Found.Explain)
    Note = "its history is no longer known; SEEDPOINT_EXPLAIN=1 keeps more";
  else if (Known.TypeName && !Known.Moved && !Known.FreedSingly)
    Note = "no root reached it at that collection, so it was not copied";
  run::report(Found, Note);
}

} // namespace

void reportStaleAccess(const Trap &Crash, const Past &Known) {
  SP_ASSERT(Crash.isMemoryFault());
  protocol::Finding Found = findingFor(Known, Crash.Signal);
  run::setStack(Found.Used, Crash);
  Text Message(Found.Message);
  Message.add("stale pointer: %s ", Crash.accessName());
  if (Known.TypeName && Crash.address() < Known.Object)
    Message.add("of the header ");
  else if (Known.TypeName)
    Message.add("at offset %lu ", Crash.address() - Known.Object);
  Message.add("of");
  finish(Found, Message, Known);
}

void reportPoisonUsed(const Trap &Crash, const Past &Known) {
  protocol::Finding Found = findingFor(Known, Crash.Signal);
  run::setStack(Found.Used, Crash);
  Text Message(Found.Message);
  Message.add("stale pointer: %s through a field that was read from",
              Crash.accessName());
  finish(Found, Message, Known);
}

void reportStaleFree(const CallStack &Call, const Past &Known, bool IsPoison) {
  protocol::Finding Found = findingFor(Known, SIGABRT);
  run::setStack(Found.Used, Call.Calls, Call.Depth);
  Text Message(Found.Message);
  Message.add("stale pointer: sp_track_realloc of%s",
              IsPoison ? " a field that was read from" : "");
  finish(Found, Message, Known);
}

void reportOverrun(const Trap &Crash, const Past &Nearest, size_t Bytes) {
  protocol::Finding Found = findingFor(Nearest, Crash.Signal);
  Found.What = protocol::Fault::Signal;
  run::setStack(Found.Used, Crash);
  Text(Found.Message)
      .add("out of bounds: %s at offset %ld of a live block of %zu bytes",
           Crash.accessName(), long(Crash.address() - Nearest.Object), Bytes);
  run::report(Found, "SEEDPOINT_PROTECT=poison leaves blocks where malloc puts "
                     "them, where such an access seldom faults");
}

} // namespace seedpoint::detect
