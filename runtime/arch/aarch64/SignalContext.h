// Reads a signal's machine context on AArch64.
#ifndef SEEDPOINT_ARCH_AARCH64_SIGNALCONTEXT_H
#define SEEDPOINT_ARCH_AARCH64_SIGNALCONTEXT_H

#include "arch/aarch64/Registers.h"

#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <ucontext.h>

namespace seedpoint {

/// The code that a handler returns to: mov x8, #SYS_rt_sigreturn; svc #0
inline constexpr uint32_t SignalReturn[] = {0xd2801168, 0xd4000001};
/// How far the ucontext_t is above the stack pointer, when that code runs.
inline constexpr size_t SignalContextOffset = sizeof(siginfo_t);

inline uintptr_t interruptedPC(const ucontext_t &Context) {
  return Context.uc_mcontext.pc;
}

inline uintptr_t interruptedRegister(const ucontext_t &Context,
                                     unsigned Column) {
  return Column == column::SP ? Context.uc_mcontext.sp
                              : Context.uc_mcontext.regs[Column];
}

inline const char *faultingAccessName(const ucontext_t &Context) {
  // The kernel appends records; one may hold the exception syndrome register.
  constexpr uint32_t SyndromeMagic = 0x45535201;
  constexpr uint64_t WasWrite = 1 << 6;
  struct {
    uint32_t Magic, Size;
    uint64_t Syndrome;
  } Record;
  const auto &Space = Context.uc_mcontext.__reserved;
  for (size_t At = 0; At + sizeof Record <= sizeof Space; At += Record.Size) {
    memcpy(&Record, Space + At, sizeof Record);
    if (Record.Magic == SyndromeMagic)
      return Record.Syndrome & WasWrite ? "write" : "read";
    if (!Record.Size)
      break;
  }
  return "access";
}

/// Whether the fault was within Reach of Word, which is in no address space.
inline bool faultedNear(const siginfo_t &Info, const ucontext_t &,
                        uintptr_t Word, uintptr_t Reach) {
  // An address's top byte is ignored, and is not reported.
  return (uintptr_t(Info.si_addr) - Word + Reach) << 8 <= 2 * Reach << 8;
}

/// Of a context that makecontext has prepared.
inline uintptr_t firstReturnAddress(const ucontext_t &Context) {
  return Context.uc_mcontext.regs[30];
}

/// Its uc_link, from the x19 that its function is given.
inline const ucontext_t *linkOfContext(uintptr_t BasePointer) {
  return reinterpret_cast<ucontext_t *>(BasePointer);
}

/// A thread cannot step itself from user mode.
inline constexpr bool CanSingleStep = false;

inline void setSingleStep(ucontext_t &, bool) {}

} // namespace seedpoint

#endif
