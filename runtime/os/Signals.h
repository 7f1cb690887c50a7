// Sees fatal signals first, without taking them from the program.
#ifndef SEEDPOINT_OS_SIGNALS_H
#define SEEDPOINT_OS_SIGNALS_H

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
  uintptr_t pc() const;
  uintptr_t sp() const;
  /// "read" or "write", or "access" where the processor does not say.
  const char *accessName() const;
  /// Whether the fault was on an address within Reach of Word, which is in no
  /// address space.
  bool usedAsAddress(uintptr_t Word, uintptr_t Reach) const;

  /// Where canStep, a thread that is stepping gets SIGTRAP after each
  /// instruction.
  static bool canStep();
  void setStepping(bool On) const;
};

/// Null unless the signal is one that watchFatalSignals watches.
const char *fatalSignalName(int Signal);

enum class Diagnosis {
  Unrelated, ///< The program's own handler decides.
  Handled,   ///< The instruction can be tried again.
  Reported   ///< It is fatal, and has been described.
};

/// Diagnose sees each signal before any handler of the program's. Report is
/// called when an unrelated one is about to end the process.
void watchFatalSignals(Diagnosis (*Diagnose)(const Trap &),
                       void (*Report)(const Trap &));

/// Lets this thread handle a stack overflow, unless it already can. Stack is
/// null or an earlier result, no longer in use. Returns the memory to reuse.
void *useSignalStack(void *Stack);
void leaveSignalStack(void *Stack);

} // namespace seedpoint

#endif
