#include "run/Report.h"

#include "os/Process.h"
#include "run/Results.h"
#include "run/Summary.h"
#include "unwind/Symbolizer.h"
#include "unwind/UnwindTables.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace seedpoint::schedule {
namespace {

using wire::Fault;

constexpr unsigned FramesShown = 8;

const Settings *Replay = nullptr;

/// The thread that is printing a report. Others wait, and die with it.
long Reporter = 0;
/// Set by a report that the process cannot survive. Any signal after that is
/// part of the same death.
bool Dying = false;
/// A program may catch SIGABRT and go on. One that does not sees it twice.
uint64_t AbortReportedAt = UINT64_MAX;

uint64_t currentSafepoint() { return Current ? Current->Safepoints.get() : 0; }

void addPlace(Text &Out, const wire::Place &Where) {
  if (Where.Image >= wire::MaxImages)
    return Out.add("0x%lx", Where.Offset);
  const char *Path = results().Images[Where.Image], *Slash = strrchr(Path, '/');
  Out.add("%s+0x%lx", Slash ? Slash + 1 : Path, Where.Offset);
}

void addFrames(Text &Out, const wire::Stack &Stack, Symbolizer &Symbols) {
  unsigned Shown = 0;
  for (unsigned Index = 0; Index < Stack.Depth && Shown < FramesShown;
       ++Index) {
    const wire::Place &Where = Stack.Frames[Index];
    Symbolizer::Symbol Found = {"", ""};
    bool More = false;
    if (Where.Image < wire::MaxImages) {
      Symbols.lookUp(results().Images[Where.Image], Where.Offset);
      More = Symbols.next(Found);
    }
    do {
      Out.add("%s#%u %s%s", Shown ? "   " : "", Shown, Found.Function,
              *Found.Function ? " " : "");
      ++Shown;
      if (*Found.FileAndLine)
        Out.add("%s", Found.FileAndLine);
      else
        addPlace(Out, Where);
      if (strcmp(Found.Function, "main") == 0)
        return;
    } while (More && Symbols.next(Found));
  }
}

void addMover(Text &Out, const wire::Entry &Mover) {
  Out.add("   (%s collection, safepoint %lu",
          Mover.What == Kind::Full ? "full" : "minor", Mover.Safepoint);
  if (Mover.Thread)
    Out.add(" of thread %u", Mover.Thread);
  Out.put(')');
}

void printStacks(const wire::Finding &Found) {
  // A supervisor symbolises for itself, once for all its runs.
  bool Later = isSupervised() && !(results().Wishes & wire::WantSymbols);
  Symbolizer Symbols(Later ? "0" : Replay->Symbolizer);
  bool Crash = Found.What == Fault::Signal || Found.What == Fault::PoisonUsed;
  const struct {
    const char *Label;
    const wire::Stack &Frames;
  } Stacks[] = {{Crash ? "crashed at  " : "used at     ", Found.Used},
                {"stored at   ", Found.Stored},
                {"noticed at  ", Found.Noticed},
                {"moved at    ", Found.Moved},
                {"allocated at", Found.Allocated}};
  for (const auto &Stack : Stacks) {
    if (!Stack.Frames.Depth)
      continue;
    Line Out;
    Out.add("  %s ", Stack.Label);
    addFrames(Out, Stack.Frames, Symbols);
    if (&Stack.Frames == &Found.Moved)
      addMover(Out, Found.MovedBy);
  }
}

void printFinding(const wire::Finding &Found, const char *Note) {
  {
    // The seed goes out first, in case the rest crashes too.
    Line Out;
    Out.add("ERROR: %s (", Found.Message);
    addSeed(Out, *Replay);
    Out.add(" safepoint=%lu", Found.Safepoint);
    if (Found.Thread)
      Out.add(" thread=%u", Found.Thread);
    Out.put(')');
  }
  printStacks(Found);
  if (Note)
    print("  note: %s", Note);
  Line Out;
  Out.add("  replay: ");
  addReplaySettings(Out, *Replay);
  addCommandLine(Out);
}

void publish(wire::Finding &Found) {
  Found.Thread = Current ? Current->Number : 0;
  Found.Safepoint = currentSafepoint();
  shareFinding(Found);
  wire::Result &Result = results();
  sumThreads(Result.Totals);
  if (Result.Found.What != Fault::None)
    return;
  Fault What = Found.What;
  Found.What = Fault::None;
  Result.Found = Found;
  __atomic_store(&Result.Found.What, &What, __ATOMIC_RELEASE);
  Found.What = What;
}

void tell(wire::Finding &Found, const char *Note, bool Fatal) {
  KeepErrno Errno;
  long Self = syscall(SYS_gettid);
  for (long Holder = 0; !__atomic_compare_exchange_n(
           &Reporter, &Holder, Self, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
       Holder = 0) {
    // The report itself crashed.
    if (Holder == Self)
      return;
    usleep(1000);
  }
  if (!Dying) {
    publish(Found);
    printFinding(Found, Note);
    Dying = Fatal;
  }
  __atomic_store_n(&Reporter, 0, __ATOMIC_RELEASE);
}

void reportSignal(const Trap &Crash) {
  if (Crash.Signal == SIGABRT) {
    if (AbortReportedAt == currentSafepoint())
      return;
    AbortReportedAt = currentSafepoint();
  }
  wire::Finding Found = {};
  Found.What = Fault::Signal;
  Found.Signal = Crash.Signal;
  Text Message(Found.Message);
  Message.add("%s", fatalSignalName(Crash.Signal));
  if (Crash.isMemoryFault() && Crash.Info->si_code != SI_KERNEL) {
    constexpr uintptr_t Near = 4096;
    bool Overflow = Crash.address() - Crash.sp() + Near <= 2 * Near;
    Message.add(": %s", Overflow ? "stack overflow" : Crash.accessName());
    Message.add(" at address 0x%lx", Crash.address());
  }
  setStack(Found.Used, Crash);
  tell(Found, nullptr, Crash.Signal != SIGABRT);
}

void noteRuntimeError(const char *Message) {
  wire::Finding Found = {};
  Found.What = Fault::RuntimeError;
  Found.Signal = SIGABRT;
  Text(Found.Message).add("%s", Message);
  publish(Found);
}

/// In a static link the runtime's code cannot be told from the program's.
bool isInSharedRuntime(uintptr_t Address) {
  LoadedImage Ours, Theirs;
  return findLoadedImage(uintptr_t(&isInSharedRuntime), Ours) &&
         strstr(Ours.Path, "libseedpoint.so") &&
         findLoadedImage(Address, Theirs) && Ours.Identity == Theirs.Identity;
}

} // namespace

void watchForCrashes(const Settings &Wanted) {
  Replay = &Wanted;
  rememberCommandLine();
  FatalObserver = noteRuntimeError;
  watchFatalSignals(
      [](const Trap &Crash) {
        return Diagnose ? Diagnose(Crash) : Diagnosis::Unrelated;
      },
      reportSignal);
}

void setStack(wire::Stack &Out, const uintptr_t *Addresses, size_t Count) {
  Out.Depth = 0;
  for (size_t Index = 0; Index < Count && Out.Depth < wire::MaxFrames; ++Index)
    if (!isInSharedRuntime(Addresses[Index]))
      Out.Frames[Out.Depth++] = placeOf(Addresses[Index]);
}

void setStack(wire::Stack &Out, const Trap &Interrupted) {
  uintptr_t Addresses[2 * wire::MaxFrames];
  setStack(
      Out, Addresses,
      collectSignalStack(Interrupted.Context, Addresses, 2 * wire::MaxFrames));
}

void report(wire::Finding &Found, const char *Note) { tell(Found, Note, true); }

} // namespace seedpoint::schedule
