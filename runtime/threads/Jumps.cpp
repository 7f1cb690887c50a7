// A function that returns through a detour has no room in its frame for one of
// glibc's cleanups. So the C library's jumps are replaced, by ones that look
// for a detour among the frames that they are about to leave.
#include "threads/Jumps.h"

#include "arch/Processor.h"
#include "os/LibcHooks.h"
#include "threads/Cleanups.h"
#include "threads/Transitions.h"
#include "unwind/Unwind.h"

#include <bit>
#include <setjmp.h>
#include <utility>

namespace seedpoint {
namespace {

using Jump = void (*)(__jmp_buf_tag *, int);
Jump Plain, Checked;

/// glibc hides the addresses in a jmp_buf with a secret of the process.
uintptr_t Secret;

uintptr_t hiddenStackPointer(const __jmp_buf_tag &Buffer) {
  return std::rotr(uintptr_t(Buffer.__jmpbuf[JumpBufferSP]),
                   JumpBufferRotation);
}

[[gnu::noinline]] uintptr_t findSecret(size_t Depth) {
  __asm__ volatile("" : : "r"(__builtin_alloca(Depth)));
  jmp_buf Here;
  Frame F;
  _setjmp(Here);
  captureFrame(F);
  return hiddenStackPointer(*Here) ^ F.SP;
}

/// Where the oldest frame with a detour ends, or zero. It is zero too if Target
/// is on another stack.
uintptr_t findPassedDetour(uintptr_t Target) {
  RuntimeScope Scope("a jump");
  uintptr_t Oldest = 0;
  Frame F;
  captureFrame(F);
  while (F.SP < Target) {
    if (uintptr_t CalleeSP = F.SP;
        stepFrame(F) != Step::Caller || F.SP <= CalleeSP)
      return 0;
    if (F.SP <= Target && isDetour(F.PC))
      Oldest = F.SP;
  }
  return Oldest;
}

void leaveDetouredFrames(const __jmp_buf_tag &Buffer) {
  Thread *Self = ThisThread;
  if (!Self || !Self->HasDetoured || Self->Departed ||
      (Self->state() != State::Running && !isOutside(Self->state())))
    return;
  uintptr_t End = findPassedDetour(hiddenStackPointer(Buffer) ^ Secret);
  if (!End)
    return;
  while (cleanupList() && addressOf(cleanupList()) < End) {
    _pthread_cleanup_buffer &Newest = *cleanupList();
    Newest.__routine(Newest.__arg);
    popCleanup(Newest);
  }
  leaveIfEntered(*Self);
}

template <Jump &Real> void jump(__jmp_buf_tag *Buffer, int Value) {
  leaveDetouredFrames(*Buffer);
  Real(Buffer, Value);
}

} // namespace

void watchJumps() {
  if (static bool Tried = false; std::exchange(Tried, true))
    return;
  // A library that hides them in another way gives two answers.
  Secret = findSecret(1);
  if (Secret != findSecret(1000))
    return;
  auto *Ours = reinterpret_cast<void *>(jump<Plain>);
  const LibcHook Hooks[] = {
      {"longjmp", Ours, &Plain},
      {"_longjmp", Ours, &Plain},
      {"siglongjmp", Ours, &Plain},
      {"__longjmp_chk", reinterpret_cast<void *>(jump<Checked>), &Checked}};
  installLibcHooks(Hooks, sizeof Hooks / sizeof *Hooks);
}

} // namespace seedpoint
