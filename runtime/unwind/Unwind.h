// Steps from a frame to its caller by the program's .eh_frame, so that no code
// needs frame pointers. Nothing here allocates, waits for a thread that may be
// stopped, or changes errno.
//
// Across a call, compilers address a frame from three registers only, and all
// three are preserved or computable. So four words describe a suspended frame,
// and one small rule for each return address gives the caller's four.
#ifndef SEEDPOINT_UNWIND_UNWIND_H
#define SEEDPOINT_UNWIND_UNWIND_H

#include "unwind/UnwindCache.h"
#include "unwind/UnwindRule.h"

#include <stddef.h>

namespace seedpoint {

/// The frame of the function that this is inlined into. It is good until that
/// function returns or makes a tail call; to keep a frame for longer, step once
/// to the caller's.
[[gnu::always_inline]] inline void captureFrame(Frame &F) {
  saveFrameRegisters(F);
  __asm__("" : "=m"(F) : "m"(F));
}

enum class Step {
  Caller,    ///< The frame is now its caller's.
  Outermost, ///< It has no caller.
  Signal,    ///< It is the kernel's, and returns from a signal handler.
  NoData     ///< Its code has no unwind data, or none that can be used.
};

/// Reads the rule for a return address, and caches it if its code is stable.
UnwindRule findUnwindRule(uintptr_t ReturnAddress);

/// Follows a rule that is not Simple.
Step stepUnusualFrame(Frame &F, UnwindRule::KindType Kind);

/// Makes F its caller's frame, or says why not and leaves it as it was. F may
/// belong to any thread, as long as that thread does not return from it.
inline Step stepFrame(Frame &F, const UnwindRule &Rule) {
  if (Rule.Kind != UnwindRule::Simple) [[unlikely]]
    return stepUnusualFrame(F, Rule.Kind);
  Rule.apply(F);
  return Step::Caller;
}

inline Step stepFrame(Frame &F) {
  UnwindRule Rule;
  if (!TheUnwindCache.find(F.PC, Rule)) [[unlikely]]
    Rule = findUnwindRule(F.PC);
  return stepFrame(F, Rule);
}

/// After Step::Signal: gives the address of the interrupted instruction, and
/// steps over the interrupted frame too, to its caller's.
Step crossSignalFrame(Frame &F, uintptr_t &InterruptedPC);

/// Stacks for reports. Both are async-signal-safe, cross signal frames, and
/// stop early on a damaged stack rather than fault. Each address lies inside
/// the call or the interrupted instruction, ready to symbolise. They return how
/// many they stored.
size_t collectStack(Frame From, uintptr_t *Addresses, size_t Capacity);
size_t collectSignalStack(const void *UContext, uintptr_t *Addresses,
                          size_t Capacity);

/// Whether a signal frame is among the nearest few thousand. It is as careful.
bool hasSignalFrame(Frame From);

} // namespace seedpoint

#endif
