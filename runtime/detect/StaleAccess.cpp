#include "detect/StaleAccess.h"

#include "run/Report.h"

namespace seedpoint::detect {

void reportStaleAccess(const Trap &Crash, const Past &Known) {
  SP_ASSERT(Crash.isMemoryFault());
  uintptr_t Address = Crash.address();
  protocol::Finding Found = {};
  Found.What = protocol::Fault::StalePointer;
  Found.Signal = Crash.Signal;
  describe(Known, Found);
  run::setStack(Found.Used, Crash);
  Text Message(Found.Message);
  Message.add("stale pointer: %s ", Crash.accessName());
  if (!Known.TypeName)
    Message.add("of an object that was moved or freed");
  else if (Address < Known.Object)
    Message.add("of the header");
  else
    Message.add("at offset %lu", Address - Known.Object);
  if (Known.TypeName)
    Message.add(" of a %s '%s'", Known.Moved ? "moved" : "freed",
                Known.TypeName);

  const char *Note = nullptr;
  if ((!Known.TypeName || !Known.RetiredBy) && *Found.Explain)
    Note = "its history is no longer known; SEEDPOINT_EXPLAIN=1 keeps more";
  else if (Known.TypeName && !Known.Moved)
    Note = "no root reached it at that collection, so it was not copied";
  run::report(Found, Note);
}

} // namespace seedpoint::detect
