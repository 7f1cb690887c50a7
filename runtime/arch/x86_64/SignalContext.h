// Reads and changes a signal's machine context on x86-64.
#ifndef SEEDPOINT_ARCH_X86_64_SIGNALCONTEXT_H
#define SEEDPOINT_ARCH_X86_64_SIGNALCONTEXT_H

#include "arch/x86_64/Registers.h"

#include <signal.h>
#include <stddef.h>
#include <ucontext.h>

namespace seedpoint {

/// The code that a handler returns to: mov $SYS_rt_sigreturn, %rax; syscall
inline constexpr uint8_t SignalReturn[] = {0x48, 0xc7, 0xc0, 0x0f, 0x00,
                                           0x00, 0x00, 0x0f, 0x05};
/// How far the ucontext_t is above the stack pointer, when that code runs.
inline constexpr size_t SignalContextOffset = 0;

inline uintptr_t interruptedPC(const ucontext_t &Context) {
  return Context.uc_mcontext.gregs[REG_RIP];
}

inline uintptr_t interruptedRegister(const ucontext_t &Context,
                                     unsigned Column) {
  constexpr uint8_t Order[column::Count] = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
      REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
      REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  return Context.uc_mcontext.gregs[Order[Column]];
}

inline const char *faultingAccessName(const ucontext_t &Context) {
  constexpr greg_t PageFault = 14, WasWrite = 2;
  const greg_t *Registers = Context.uc_mcontext.gregs;
  if (Registers[REG_TRAPNO] != PageFault)
    return "access";
  return Registers[REG_ERR] & WasWrite ? "write" : "read";
}

/// Whether the fault was within Reach of Word, which is in no address space.
inline bool faultedNear(const siginfo_t &Info, const ucontext_t &Context,
                        uintptr_t Word, uintptr_t Reach) {
  // The processor does not report an address that is not canonical, so the
  // registers are searched for it.
  if (Info.si_code != SI_KERNEL)
    return false;
  for (unsigned Column = 0; Column < column::Count; ++Column)
    if (interruptedRegister(Context, Column) - Word + Reach <= 2 * Reach)
      return true;
  return false;
}

/// Of a context that makecontext has prepared.
inline uintptr_t firstReturnAddress(const ucontext_t &Context) {
  return *reinterpret_cast<uintptr_t *>(Context.uc_mcontext.gregs[REG_RSP]);
}

/// Its uc_link, from the rbx that its function is given.
inline const ucontext_t *linkOfContext(uintptr_t BasePointer) {
  return *reinterpret_cast<ucontext_t **>(BasePointer);
}

/// Whether a thread can ask for SIGTRAP after each of its instructions.
inline constexpr bool CanSingleStep = true;

inline void setSingleStep(ucontext_t &Context, bool On) {
  constexpr greg_t TrapFlag = 0x100;
  greg_t &Flags = Context.uc_mcontext.gregs[REG_EFL];
  Flags = On ? Flags | TrapFlag : Flags & ~TrapFlag;
}

} // namespace seedpoint

#endif
