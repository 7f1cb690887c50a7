// A function that the plugin did not compile has no test at its entry, so when
// foreign code calls it, the thread comes in at its first call of the runtime.
// It must go outside again when that function returns, since the foreign code
// may then wait. So the function is made to return through a detour.
//
// A detour is bound to one return address for good. It needs no record on the
// thread, so an exception or a jump (see Jumps.cpp) may pass it, and its unwind
// data can give any unwinder the true address. A thread that finds no detour
// stays in until its foreign call ends, which can only make a collection wait.
#include "arch/Offsets.h"
#include "threads/Callees.h"
#include "threads/RuntimeScope.h"
#include "threads/Switches.h"
#include "threads/Transitions.h"
#include "unwind/Unwind.h"

extern "C" {
[[gnu::visibility("hidden")]] extern const char seedpointDetours[];
/// Atomic. Where each detour leads, or zero.
[[gnu::used]] uintptr_t seedpointDetourEnds[DETOURS];
}

namespace seedpoint {
namespace {

uintptr_t findDetour(uintptr_t ReturnAddress) {
  for (size_t I = 0; I < DETOURS; ++I) {
    uintptr_t End = __atomic_load_n(&seedpointDetourEnds[I], __ATOMIC_RELAXED);
    if ((!End && __atomic_compare_exchange_n(
                     &seedpointDetourEnds[I], &End, ReturnAddress, false,
                     __ATOMIC_RELAXED, __ATOMIC_RELAXED)) ||
        End == ReturnAddress)
      return addressOf(seedpointDetours) + I * DETOUR_BYTES + DETOUR_ENTRY;
  }
  return 0;
}

/// The place of the return address of the oldest hand-managed frame that is
/// younger than Call. Null if there is none, or if that word is signed.
uintptr_t *findOldestReturn(const Transition *Call) {
  RuntimeScope Scope("a callback");
  uintptr_t *Oldest = nullptr;
  Frame F;
  captureFrame(F);
  // A signal stack may lie anywhere, but the walk ends at the signal's frame.
  for (uintptr_t End = F.SP < addressOf(Call) ? addressOf(Call) : UINTPTR_MAX;
       F.SP < End;) {
    UnwindRule Rule;
    if (!TheUnwindCache.find(F.PC, Rule))
      Rule = findUnwindRule(F.PC);
    bool IsNative = isInNativeCode(F.PC - 1);
    uintptr_t CalleeSP = F.SP;
    if (stepFrame(F, Rule) != Step::Caller || F.SP <= CalleeSP)
      break;
    if (!IsNative)
      continue;
    auto *Word = reinterpret_cast<uintptr_t *>(F.SP + Rule.PCOffset);
    bool IsPlain = Rule.Kind == UnwindRule::Simple &&
                   loadStackWord(addressOf(Word)) == F.PC;
    Oldest = IsPlain ? Word : nullptr;
  }
  return Oldest;
}

} // namespace

bool isDetour(uintptr_t ReturnAddress) {
  return ReturnAddress - addressOf(seedpointDetours) <
         size_t{DETOURS} * DETOUR_BYTES;
}

__attribute__((no_sanitize("address"))) void enterUntilReturn(Thread &Self) {
  // The code that switches must stay outside, or its switch would go unseen.
  if (Self.Departed && !isOnNewStack(Self))
    return;
  StateWord Outside = Self.word();
  enterInPlace(Self);
  if (!isOutside(Outside.state()) || hasShadowStack())
    return;
  uintptr_t *Word = findOldestReturn(Outside.place<Transition>());
  if (!Word || isDetour(*Word))
    return;
  Self.HasDetoured = true;
  if (uintptr_t Detour = findDetour(*Word))
    *Word = Detour;
}

} // namespace seedpoint
