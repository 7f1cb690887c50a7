// Starting, attaching and detaching threads.
#include "api/Arguments.h"
#include "base/AddressMap.h"
#include "collect/Collector.h"
#include "collect/Startup.h"
#include "threads/Callees.h"

#include <stdlib.h>
#include <threads.h>

using namespace seedpoint;

namespace {

/// A new thread is numbered by its creator, so that the numbers do not depend
/// on which thread runs first.
template <class Result> struct Launch {
  Result (*Body)(void *);
  void *Argument;
  uint32_t Number;

  static Launch *make(Result (*Body)(void *), void *Argument) {
    KeepErrno Kept;
    auto *Made = static_cast<Launch *>(malloc(sizeof(Launch)));
    if (Made)
      *Made = {Body, Argument, schedule::takeThreadNumber()};
    return Made;
  }

  static Result run(void *Made) {
    Launch Self = *static_cast<Launch *>(Made);
    attachNumberedThread(Self.Number);
    free(Made);
    // A body that the plugin compiled brings the thread in by itself.
    if (isInNativeCode(reinterpret_cast<uintptr_t>(Self.Body)))
      enterInPlace(*ThisThread);
    return Self.Body(Self.Argument);
  }
};

/// Starting a thread takes the loader's lock, whose holder may be waiting for a
/// collection.
template <class Function> void runOutside(Function Body) {
  sp_blocking(
      [](void *Own) -> void * {
        (*static_cast<Function *>(Own))();
        return nullptr;
      },
      &Body);
}

/// The numbers of std::threads that have yet to start, by their state objects.
/// The heap's mutex guards it. A failed start leaves a number that no thread
/// has.
AddressMap<uint32_t> Announced;

} // namespace

SP_EXPORT int sp_pthread_create(pthread_t *Id, const pthread_attr_t *Attributes,
                                void *(*Body)(void *), void *Argument) {
  startRuntime();
  int Error;
  runOutside([&] {
    auto *Made = Launch<void *>::make(Body, Argument);
    Error = Made ? pthread_create(Id, Attributes, Made->run, Made) : EAGAIN;
    if (Error)
      free(Made);
  });
  return Error;
}

SP_EXPORT int sp_thrd_create(thrd_t *Id, thrd_start_t Body, void *Argument) {
  startRuntime();
  int Status;
  runOutside([&] {
    auto *Made = Launch<int>::make(Body, Argument);
    Status = Made ? thrd_create(Id, Made->run, Made) : thrd_nomem;
    if (Status != thrd_success)
      free(Made);
  });
  return Status;
}

SP_EXPORT void sp_thread_announce(void *Launched) {
  if (!Launched)
    return;
  KeepErrno Kept;
  startRuntime();
  HeapAccess Held(__func__);
  Announced.insert(addressOf(Launched)) = schedule::takeThreadNumber();
}

SP_EXPORT void sp_thread_adopt_announced(void *Launched) {
  startRuntime();
  if (ThisThread)
    return;
  uint32_t Number;
  {
    HeapAccess Held(__func__);
    const uint32_t *Found = Announced.find(addressOf(Launched));
    Number = Found ? *Found : schedule::ownThreadNumber();
    Announced.erase(addressOf(Launched));
  }
  attachNumberedThread(Number);
}

SP_EXPORT void sp_thread_attach() {
  startRuntime();
  if (ThisThread)
    ++ThisThread->Attachments;
  else
    attachNumberedThread(schedule::ownThreadNumber());
  if (Thread &Self = *ThisThread; Self.state() == State::Foreign) {
    Self.EnteredByAttach |= bit(Self.Attachments);
    enterInPlace(Self);
  }
}

SP_EXPORT void sp_thread_detach() {
  bool WasForeign = sp_mutator_v1.outside == SP_OUTSIDE_FOREIGN;
  Thread &Self = runningThread("sp_thread_detach");
  bool Entered = Self.EnteredByAttach & bit(Self.Attachments);
  Self.EnteredByAttach &= ~bit(Self.Attachments);
  if (!--Self.Attachments) {
    SP_CHECK(!Self.Inhibited, "sp_thread_detach inside an inhibit region");
    if (!holdsObjectsInLocals(Self))
      return detachThread();
    Self.Attachments = 1;
    leaveIfEntered(Self);
  } else if (Entered || WasForeign) {
    leaveIfEntered(Self);
  }
}

SP_EXPORT intptr_t sp_mutator_offset() {
  return intptr_t(addressOf(&sp_mutator_v1) -
                  addressOf(__builtin_thread_pointer()));
}
