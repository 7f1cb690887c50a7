// What the unwinder needs to know of x86-64.
#ifndef SEEDPOINT_ARCH_X86_64_REGISTERS_H
#define SEEDPOINT_ARCH_X86_64_REGISTERS_H

#include "arch/Frame.h"

namespace seedpoint {

/// DWARF's register numbers. Only the integer registers are followed.
namespace column {
constexpr unsigned BP = 3, FP = 6, SP = 7, Return = 16, Count = 17;
} // namespace column

/// Whether a call puts its return address on the stack.
inline constexpr bool CallPushesReturn = true;

/// Which word of glibc's jmp_buf has the stack pointer, and how it is rotated.
inline constexpr int JumpBufferSP = 6, JumpBufferRotation = 17;

/// Which side of the thread pointer the fixed thread-locals are on, and where
/// the address of the table of the others is.
inline constexpr bool ThreadLocalsLieBelow = true;
inline constexpr unsigned ThreadTableOffset = 8;

[[gnu::always_inline]] inline void saveFrameRegisters(Frame &F) {
  __asm__ volatile("leaq 0(%%rip), %%rax\n\t"
                   "movq %%rax, 0(%0)\n\t"
                   "movq %%rsp, 8(%0)\n\t"
                   "movq %%rbp, 16(%0)\n\t"
                   "movq %%rbx, 24(%0)"
                   :
                   : "r"(&F)
                   : "rax", "memory");
}

/// Whether the processor checks return addresses against copies of its own.
inline bool hasShadowStack() {
  // RDSSP does nothing where there is none.
  uintptr_t Top = 0;
  __asm__ volatile("rdsspq %0" : "+r"(Top));
  return Top;
}

/// Where a function goes if all that it does is a direct jump, or else zero.
inline uintptr_t followJump(uintptr_t Function) {
  constexpr uint8_t EndBranch[] = {0xf3, 0x0f, 0x1e, 0xfa};
  const auto *Code = reinterpret_cast<const uint8_t *>(Function);
  if (Code[0] == EndBranch[0] && Code[1] == EndBranch[1] &&
      Code[2] == EndBranch[2] && Code[3] == EndBranch[3])
    Code += sizeof EndBranch;
  if (*Code != 0xe9)
    return 0;
  int32_t Distance;
  __builtin_memcpy(&Distance, Code + 1, sizeof Distance);
  return reinterpret_cast<uintptr_t>(Code + 5) + Distance;
}

/// Whether the code before Address could be a call: E8, or FF with a 2 in the
/// middle of the next byte.
inline bool mayFollowCall(uintptr_t Address) {
  const auto *Code = reinterpret_cast<const uint8_t *>(Address);
  for (int Length = 2; Length <= 7; ++Length)
    if (Code[-Length] == 0xff && (Code[1 - Length] >> 3 & 7) == 2)
      return true;
  return Code[-5] == 0xe8;
}

/// Return addresses are never signed here.
inline uintptr_t stripReturnAddress(uintptr_t Address) { return Address; }

/// Reads a DWARF register that is the same in every frame. There is none.
inline bool readConstantRegister(uint64_t, uintptr_t &) { return false; }

} // namespace seedpoint

#endif
