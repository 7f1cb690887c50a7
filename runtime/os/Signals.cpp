// The kernel always calls our handler. What the program believes it installed
// is kept here: sigaction and signal are defined below, ahead of libc's.
//
// A handler from before ours is called as the process dies, with the default
// action back in place, so it cannot loop by returning. One installed later is
// called as the kernel would have called it, and may recover. If it gives up,
// it does so by abort, by _exit or by restoring the default action, and each of
// those comes back through the runtime, which prints the seed.
#include "os/Signals.h"

#include "base/Export.h"
#include "base/RuntimeDepth.h"
#include "os/LibcHooks.h"
#include "os/Memory.h"
#include "os/Process.h"

#include <dlfcn.h>
#include <initializer_list>
#include <stdlib.h>
#include <ucontext.h>

// The other name under which glibc exports sigaction.
extern "C" int __sigaction(int, const struct sigaction *, struct sigaction *);

namespace seedpoint {
namespace {

/// A hook changes every other pointer to these functions, under any name.
constinit struct {
  int (*Sigaction)(int, const struct sigaction *, struct sigaction *);
  sighandler_t (*Signal)(int, sighandler_t), (*SysvSignal)(int, sighandler_t);
} Libc = {__sigaction, ssignal, sysv_signal};

struct Watched {
  int Signal;
  const char *Name;
  struct sigaction Program = {};
  bool InstalledLater = false;
};

Watched Table[] = {{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},
                   {SIGILL, "SIGILL"},   {SIGFPE, "SIGFPE"},
                   {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"},
                   {SIGSYS, "SIGSYS"}};

/// What the kernel is given, each time that the program changes its own action.
void (*OurHandler)(int, siginfo_t *, void *) = nullptr;

constexpr size_t SignalStackBytes = 256 << 10;

Watched *entryFor(int Signal) {
  for (Watched &Entry : Table)
    if (Entry.Signal == Signal)
      return &Entry;
  return nullptr;
}

bool isWatched(int Signal) { return OurHandler && entryFor(Signal); }

bool hasHandler(const struct sigaction &Action) {
  return Action.sa_handler != SIG_DFL && Action.sa_handler != SIG_IGN;
}

void call(const struct sigaction &Action, const Trap &T) {
  if (Action.sa_flags & SA_SIGINFO)
    Action.sa_sigaction(T.Signal, T.Info, T.Context);
  else
    Action.sa_handler(T.Signal);
}

void restoreDefault(int Signal) {
  struct sigaction Default = {};
  Libc.Sigaction(Signal, &Default, nullptr);
}

/// False if the handler returned to an access that nothing can now repair.
bool letProgramRecover(Watched &Entry, const struct sigaction &Action,
                       const Trap &T) {
  if (Action.sa_flags & SA_RESETHAND)
    Entry.Program.sa_handler = SIG_DFL;
  mcontext_t Before = T.Context->uc_mcontext;
  call(Action, T);
  bool Retries =
      __builtin_memcmp(&Before, &T.Context->uc_mcontext, sizeof Before) == 0;
  return !T.isMemoryFault() || !Retries || isReadable(T.address() & ~7UL) ||
         liveThreads() != 1 || Entry.Program.sa_handler != Action.sa_handler;
}

/// Ours runs with the mask that the program's handler expects.
void install(const Watched &Entry) {
  struct sigaction Ours = {};
  Ours.sa_sigaction = OurHandler;
  Ours.sa_mask = Entry.Program.sa_mask;
  Ours.sa_flags = SA_SIGINFO | SA_ONSTACK |
                  (Entry.Program.sa_flags & (SA_NODEFER | SA_RESTART));
  Libc.Sigaction(Entry.Signal, &Ours, nullptr);
}

/// libc's own function knows best which flags it gives, so it goes first.
sighandler_t replaceHandler(int Signal, sighandler_t Handler, int Flags,
                            sighandler_t (*Install)(int, sighandler_t)) {
  struct sigaction New = {}, Old;
  New.sa_handler = Handler;
  New.sa_flags = Flags;
  if (changeProgramAction(Signal, nullptr, &Old) != 0 ||
      (!isWatched(Signal) && (Install(Signal, Handler) == SIG_ERR ||
                              Libc.Sigaction(Signal, nullptr, &New) != 0)) ||
      changeProgramAction(Signal, &New, nullptr) != 0)
    return SIG_ERR;
  return Old.sa_handler;
}

} // namespace

void BlockSignals::block(sigset_t &Before) {
  sigset_t Blocked;
  sigfillset(&Blocked);
  for (int Fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS})
    sigdelset(&Blocked, Fault);
  pthread_sigmask(SIG_BLOCK, &Blocked, &Before);
  ++RuntimeDepth;
}

void BlockSignals::restore(const sigset_t &Before) {
  --RuntimeDepth;
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
}

int changeAction(int Signal, const struct sigaction *New,
                 struct sigaction *Old) {
  if (!isWatched(Signal))
    return Libc.Sigaction(Signal, New, Old);
  Watched &Entry = *entryFor(Signal);
  struct sigaction Previous = Entry.Program;
  if (New) {
    Entry.Program = *New;
    Entry.InstalledLater = true;
    install(Entry);
  }
  if (Old)
    *Old = Previous;
  return 0;
}

__attribute__((weak)) int changeProgramAction(int Signal,
                                              const struct sigaction *New,
                                              struct sigaction *Old) {
  return changeAction(Signal, New, Old);
}

bool interposeAfterLibc() {
  if (dlsym(RTLD_DEFAULT, "sigaction") !=
      reinterpret_cast<void *>(Libc.Sigaction))
    return false;
  // The library binds its own functions, so these are the ones below.
  const LibcHook Hooks[] = {
      {"sigaction", reinterpret_cast<void *>(::sigaction), &Libc.Sigaction},
      {"signal", reinterpret_cast<void *>(::signal), &Libc.Signal},
      {"__sysv_signal", reinterpret_cast<void *>(::__sysv_signal),
       &Libc.SysvSignal}};
  installLibcHooks(Hooks, sizeof Hooks / sizeof *Hooks);
  return true;
}

const char *fatalSignalName(int Signal) {
  const Watched *Entry = entryFor(Signal);
  return Entry ? Entry->Name : nullptr;
}

void watchFatalSignals(void (*Handler)(int, siginfo_t *, void *)) {
  OurHandler = Handler;
  for (Watched &Entry : Table) {
    Libc.Sigaction(Entry.Signal, nullptr, &Entry.Program);
    install(Entry);
  }
}

bool programMayRecover(int Signal) {
  const Watched &Entry = *entryFor(Signal);
  return Entry.InstalledLater && hasHandler(Entry.Program);
}

bool deliverToProgram(const Trap &T) {
  Watched &Entry = *entryFor(T.Signal);
  struct sigaction Action = Entry.Program;
  if (Action.sa_handler == SIG_IGN)
    return !T.isFault() && T.Signal != SIGABRT;
  return programMayRecover(T.Signal) && letProgramRecover(Entry, Action, T);
}

void dieBySignal(const Trap &T, bool Delivered) {
  struct sigaction Action = entryFor(T.Signal)->Program;
  restoreDefault(T.Signal);
  if (!Delivered && hasHandler(Action)) {
    call(Action, T);
    restoreDefault(T.Signal);
  }
  // It stays blocked until we return, so a core file shows the true frame.
  raise(T.Signal);
}

void abortUnhandled() {
  restoreDefault(SIGABRT);
  abort();
}

void *useSignalStack(void *Stack) {
  stack_t Present;
  if (sigaltstack(nullptr, &Present) != 0 || !(Present.ss_flags & SS_DISABLE))
    return Stack;
  if (!Stack) {
    // The lowest page stays inaccessible, as a guard.
    AddressRange Pages;
    if (!Pages.reserve(SignalStackBytes + pageSize(), pageSize()) ||
        !Pages.open(Pages.start() + pageSize(), SignalStackBytes))
      return nullptr;
    Stack = reinterpret_cast<void *>(Pages.start() + pageSize());
  }
  stack_t Ours = {};
  Ours.ss_sp = Stack;
  Ours.ss_size = SignalStackBytes;
  sigaltstack(&Ours, nullptr);
  return Stack;
}

void leaveSignalStack(void *Stack) {
  stack_t Present;
  if (sigaltstack(nullptr, &Present) != 0 || Present.ss_sp != Stack)
    return;
  Present.ss_flags = SS_DISABLE;
  sigaltstack(&Present, nullptr);
}

} // namespace seedpoint

// These are weak so that a sanitizer's definitions, or the program's, win.

SP_EXPORT __attribute__((weak)) int sigaction(int Signal,
                                              const struct sigaction *New,
                                              struct sigaction *Old) noexcept {
  return seedpoint::changeProgramAction(Signal, New, Old);
}

SP_EXPORT __attribute__((weak)) sighandler_t
signal(int Signal, sighandler_t Handler) noexcept {
  return seedpoint::replaceHandler(Signal, Handler, SA_RESTART,
                                   seedpoint::Libc.Signal);
}

/// What `signal` means in strict ISO C.
SP_EXPORT __attribute__((weak)) sighandler_t
__sysv_signal(int Signal, sighandler_t Handler) noexcept {
  return seedpoint::replaceHandler(Signal, Handler,
                                   int(SA_RESETHAND | SA_NODEFER),
                                   seedpoint::Libc.SysvSignal);
}
