#include "run/Report.h"

#include "interleave/Interleave.h"
#include "os/Process.h"
#include "results/ResultFile.h"
#include "run/Summary.h"
#include "unwind/Symbolizer.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace seedpoint::run {

using namespace schedule;

namespace {

using protocol::Fault;

constexpr unsigned FramesShown = 8;

constinit struct {
  /// The thread that is printing a report. Others wait, and die with it.
  long Thread = 0;
  /// Set by a report that the process cannot survive. Any signal after that is
  /// part of the same death.
  bool Dying = false;
  /// A program may catch SIGABRT and go on. One that does not sees it twice.
  uint64_t AbortReportedAt = UINT64_MAX;
} Reporter;

uint64_t currentSafepoint() { return Current ? Current->Safepoints.get() : 0; }

void addPlace(Text &Out, const protocol::Place &Where) {
  if (Where.Image >= protocol::MaxImages)
    return Out.add("0x%lx", Where.Offset);
  const char *Path = TheResults.contents().Images[Where.Image],
             *Slash = strrchr(Path, '/');
  Out.add("%s+0x%lx", Slash ? Slash + 1 : Path, Where.Offset);
}

void addFrames(Text &Out, const protocol::Stack &Stack, Symbolizer &Symbols,
               unsigned Most = FramesShown) {
  unsigned Shown = 0;
  for (unsigned Index = 0; Index < Stack.Depth && Shown < Most; ++Index) {
    const protocol::Place &Where = Stack.Frames[Index];
    Symbolizer::Symbol Found = {"", ""};
    bool More = false;
    if (Where.Image < protocol::MaxImages) {
      Symbols.lookUp(TheResults.contents().Images[Where.Image], Where.Offset);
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

void addMover(Text &Out, const protocol::Finding &Found) {
  const protocol::Entry &Mover = Found.MovedBy;
  Out.add("   (%s collection, safepoint %lu",
          Mover.What == Kind::Full ? "full" : "minor", Mover.Safepoint);
  if (Found.Threaded)
    Out.add(" of thread %u", Mover.Thread);
  Out.put(')');
}

/// A supervisor symbolises for itself, once for all its runs.
const char *chooseSymbolizer() {
  bool Later = TheResults.isSupervised() &&
               !(TheResults.contents().Wishes & protocol::WantSymbols);
  return Later ? "0" : TheRun.Wanted.Symbolizer;
}

void printReplay() {
  Line Out;
  Out.add("  replay: ");
  addReplaySettings(Out, TheRun.Wanted);
  addCommandLine(Out);
}

void printStacks(const protocol::Finding &Found) {
  Symbolizer Symbols(chooseSymbolizer());
  bool Crash = Found.What == Fault::Signal || Found.What == Fault::PoisonUsed;
  const struct {
    const char *Label;
    const protocol::Stack &Frames;
  } Stacks[] = {{Crash ? "crashed at  " : "used at     ", Found.Used},
                {"stored at   ", Found.Stored},
                {"noticed at  ", Found.Noticed},
                {Found.WasFreed ? "freed at    " : "moved at    ", Found.Moved},
                {"allocated at", Found.Allocated}};
  for (const auto &Stack : Stacks) {
    if (!Stack.Frames.Depth)
      continue;
    Line Out;
    Out.add("  %s ", Stack.Label);
    addFrames(Out, Stack.Frames, Symbols);
    if (&Stack.Frames == &Found.Moved && Found.MovedBy.What != Kind::None)
      addMover(Out, Found);
  }
  if (Found.Threaded && Found.Used.Depth && Found.MovedBy.What != Kind::None)
    print("  thread %u lost the object, and thread %u collected", Found.Thread,
          Found.MovedBy.Thread);
}

void printFinding(const protocol::Finding &Found, const char *Note) {
  {
    // The seed goes out first, in case the rest crashes too.
    Line Out;
    Out.add("ERROR: %s (", Found.Message);
    addSeed(Out);
    Out.add(" safepoint=%lu", Found.Safepoint);
    if (Found.Threaded)
      Out.add(" thread=%u", Found.Thread);
    Out.put(')');
  }
  printStacks(Found);
  if (Note)
    print("  note: %s", Note);
  printReplay();
}

void publish(protocol::Finding &Found) {
  if (Current) {
    Found.Thread = Current->Number;
    Found.Safepoint = currentSafepoint();
  }
  Found.Threaded = isThreaded();
  noticeThreads();
  TheResults.shareFinding(Found);
  protocol::Result &Result = TheResults.contents();
  sumThreads(Result.Totals);
  if (Result.Found.What != Fault::None)
    return;
  Fault What = Found.What;
  Found.What = Fault::None;
  Result.Found = Found;
  __atomic_store(&Result.Found.What, &What, __ATOMIC_RELEASE);
  Found.What = What;
}

void tell(protocol::Finding &Found, const char *Note, bool Fatal) {
  KeepErrno Errno;
  interleave::HoldOthers Held;
  long Self = syscall(SYS_gettid);
  for (long Holder = 0;
       !__atomic_compare_exchange_n(&Reporter.Thread, &Holder, Self, false,
                                    __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
       Holder = 0) {
    // The report itself crashed.
    if (Holder == Self)
      return;
    usleep(1000);
  }
  if (!Reporter.Dying) {
    publish(Found);
    TheResults.shareSafepoints(totalSafepoints());
    TheResults.notify(protocol::Topic::Crashed, Found.Signal,
                      {&Found.Safepoint, sizeof Found.Safepoint});
    if (!TheResults.wants(protocol::WantSilence))
      printFinding(Found, Note);
    Reporter.Dying = Fatal;
  }
  __atomic_store_n(&Reporter.Thread, 0, __ATOMIC_RELEASE);
}

void reportSignal(const Trap &Crash) {
  if (Crash.Signal == SIGABRT) {
    if (Reporter.AbortReportedAt == currentSafepoint())
      return;
    Reporter.AbortReportedAt = currentSafepoint();
  }
  protocol::Finding Found = {};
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
  protocol::Finding Found = {};
  Found.What = Fault::RuntimeError;
  Found.Signal = SIGABRT;
  Text(Found.Message).add("%s", Message);
  publish(Found);
}

void handleFatalSignal(int Signal, siginfo_t *Info, void *Context) {
  KeepErrno Errno;
  Trap T{Signal, Info, static_cast<ucontext_t *>(Context)};
  for (Collector *Each = TheRun.Collectors; Each; Each = Each->Next) {
    Diagnosis Found = Each->diagnose(T);
    if (Found == Diagnosis::Reported)
      dieBySignal(T, /*Delivered=*/false);
    if (Found != Diagnosis::Unrelated)
      return;
  }
  bool HasHandler = programMayRecover(Signal);
  if (Signal == SIGABRT) {
    if (const char *Message = takeFatalMessage())
      noteRuntimeError(Message);
    // If the program's handler returns, abort kills the process without
    // calling ours again.
    if (HasHandler)
      reportSignal(T);
  }
  if (deliverToProgram(T))
    return;
  reportSignal(T);
  dieBySignal(T, HasHandler);
}

} // namespace

void watchForCrashes() {
  rememberCommandLine();
  watchFatalSignals(handleFatalSignal);
}

void setStack(protocol::Stack &Out, const Trap &Interrupted) {
  uintptr_t Addresses[2 * protocol::MaxFrames];
  setStack(Out, Addresses,
           collectSignalStack(Interrupted.Context, Addresses,
                              2 * protocol::MaxFrames));
}

void report(protocol::Finding &Found, const char *Note) {
  tell(Found, Note, true);
}

void reportDeadlock(const protocol::StuckThread *Threads, size_t Count) {
  protocol::Finding Found = {};
  Found.What = Fault::Deadlock;
  Found.Signal = SIGABRT;
  Found.Thread = Threads->Number;
  Text(Found.Message)
      .add("deadlock: %zu %s for ever", Count,
           Count == 1 ? "thread waits" : "threads wait");
  Found.Used = Threads->Where;
  const bool Prints = !TheResults.wants(protocol::WantSilence);
  if (Prints) {
    Line Out;
    Out.add("ERROR: %s (", Found.Message);
    addSeed(Out);
    Out.put(')');
  }
  {
    Symbolizer Symbols(Prints ? chooseSymbolizer() : "0");
    for (const auto *Each = Threads; Each != Threads + Count; ++Each) {
      protocol::StuckThread Stuck = *Each;
      TheResults.notify(protocol::Topic::Stuck, 0, {&Stuck, sizeof Stuck});
      if (!Prints)
        continue;
      print("  thread %u waits %s", Stuck.Number, Stuck.Reason);
      Line Out;
      Out.add("    at ");
      // A C++ wait has many library frames before the program's first.
      addFrames(Out, Stuck.Where, Symbols, 2 * FramesShown);
    }
  }
  publish(Found);
  TheResults.shareSafepoints(totalSafepoints());
  TheResults.notify(protocol::Topic::Crashed, Found.Signal,
                    {&Found.Safepoint, sizeof Found.Safepoint});
  if (Prints)
    printReplay();
  abortUnhandled();
}

} // namespace seedpoint::run
