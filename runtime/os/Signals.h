// Sees fatal signals first, without taking them from the program.
#ifndef SEEDPOINT_OS_SIGNALS_H
#define SEEDPOINT_OS_SIGNALS_H

#include "arch/SignalContext.h"

#include <signal.h>
#include <stdint.h>

namespace seedpoint {

/// A delivered signal, and the registers that it interrupted.
struct Trap {
  int Signal;
  siginfo_t *Info;
  ucontext_t *Context;

  /// Whether an instruction caused it, rather than kill or raise.
  bool isFault() const { return Info->si_code > 0; }
  bool isMemoryFault() const {
    return isFault() && (Signal == SIGSEGV || Signal == SIGBUS);
  }
  uintptr_t address() const { return uintptr_t(Info->si_addr); }
  uintptr_t pc() const { return interruptedPC(*Context); }
  uintptr_t sp() const { return interruptedRegister(*Context, column::SP); }
  /// "read" or "write", or "access" where the processor does not say.
  const char *accessName() const { return faultingAccessName(*Context); }
  /// Whether the fault was on an address within Reach of Word, which is in no
  /// address space.
  bool usedAsAddress(uintptr_t Word, uintptr_t Reach) const {
    return faultedNear(*Info, *Context, Word, Reach);
  }

  /// Where canStep, a thread that is stepping gets SIGTRAP after each
  /// instruction.
  static bool canStep() { return CanSingleStep; }
  void setStepping(bool On) const { setSingleStep(*Context, On); }
};

/// Blocks every signal that no instruction causes.
class BlockSignals {
public:
  BlockSignals() { block(Before); }
  BlockSignals(const BlockSignals &) = delete;
  BlockSignals &operator=(const BlockSignals &) = delete;
  ~BlockSignals() { restore(Before); }

  /// Leaves them blocked when the scope ends.
  void keepBlocked() { pthread_sigmask(SIG_BLOCK, nullptr, &Before); }

  static void block(sigset_t &Before);
  static void restore(const sigset_t &Before);

private:
  sigset_t Before;
};

/// As sigaction, but the action for a watched signal is only kept aside.
int changeAction(int Signal, const struct sigaction *New,
                 struct sigaction *Old);
/// Serves sigaction and signal, whoever calls them. This is changeAction,
/// unless the collector is linked, which has a definition of its own.
int changeProgramAction(int Signal, const struct sigaction *New,
                        struct sigaction *Old);

/// For a shared runtime. If the loader looks in libc first, as when a library
/// brought the runtime in, this makes it serve sigaction and signal all the
/// same, and returns true. Handlers that are already installed have bypassed
/// it.
bool interposeAfterLibc();

/// Null unless the signal is one that watchFatalSignals watches.
const char *fatalSignalName(int Signal);

/// Has the kernel call Handler for every fatal signal. What the program
/// installs is kept aside, for Handler to honour through the two functions
/// below.
void watchFatalSignals(void (*Handler)(int, siginfo_t *, void *));

/// Whether the program installed a handler of its own after ours.
bool programMayRecover(int Signal);
/// Does what the program asked for, as the kernel would have. True if the
/// program goes on, and false if the signal must end the process.
bool deliverToProgram(const Trap &T);
/// Makes the signal end the process once our handler returns. A handler of the
/// program's that has not seen it yet is called first.
void dieBySignal(const Trap &T, bool Delivered);
/// Ends the process by SIGABRT, and runs no handler.
[[noreturn]] void abortUnhandled();

/// Lets this thread handle a stack overflow, unless it already can. Stack is
/// null or an earlier result, no longer in use. Returns the memory to reuse.
void *useSignalStack(void *Stack);
void leaveSignalStack(void *Stack);

} // namespace seedpoint

#endif
