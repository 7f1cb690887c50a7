// What the unwinder needs to know of AArch64.
#ifndef SEEDPOINT_ARCH_AARCH64_REGISTERS_H
#define SEEDPOINT_ARCH_AARCH64_REGISTERS_H

#include "arch/Frame.h"

#include <errno.h>
#include <sys/prctl.h>

namespace seedpoint {

/// DWARF's register numbers. Only the integer registers are followed.
namespace column {
constexpr unsigned BP = 19, FP = 29, Return = 30, SP = 31, Count = 32;
} // namespace column

/// Whether a call puts its return address on the stack.
inline constexpr bool CallPushesReturn = false;

/// Which word of glibc's jmp_buf has the stack pointer, and how it is rotated.
inline constexpr int JumpBufferSP = 13, JumpBufferRotation = 0;

/// Which side of the thread pointer the fixed thread-locals are on, and where
/// the address of the table of the others is.
inline constexpr bool ThreadLocalsLieBelow = false;
inline constexpr unsigned ThreadTableOffset = 0;

[[gnu::always_inline]] inline void saveFrameRegisters(Frame &F) {
  // Clobbering x30 makes even a leaf save its return address first.
  __asm__ volatile("adr x30, 1f\n\t"
                   "mov x17, sp\n"
                   "1:\n\t"
                   "stp x30, x17, [%0]\n\t"
                   "stp x29, x19, [%0, #16]"
                   :
                   : "r"(&F)
                   : "x17", "x30", "memory");
}

/// Whether the processor checks return addresses against copies of its own.
/// The runtime is not marked as fit for that here, so it never does.
inline bool hasShadowStack() { return false; }

/// Removes a pointer-authentication code, if the address has one.
inline uintptr_t stripReturnAddress(uintptr_t Address) {
  // XPACLRI, spelt as the hint that older processors ignore.
  __asm__("mov x30, %0\n\thint #7\n\tmov %0, x30" : "+r"(Address) : : "x30");
  return Address;
}

/// Reads a DWARF register that is the same in every frame. The only one is VG,
/// the vector length in words, which sizes frames that hold SVE registers.
inline bool readConstantRegister(uint64_t Register, uintptr_t &Value) {
  constexpr unsigned VG = 46;
  if (Register != VG)
    return false;
  int Errno = errno, Length = prctl(PR_SVE_GET_VL);
  errno = Errno;
  Value = (Length & PR_SVE_VL_LEN_MASK) / 8;
  return Length >= 0;
}

/// Where a function goes if all that it does is a direct jump, or else zero.
inline uintptr_t followJump(uintptr_t Function) {
  constexpr uint32_t BtiC = 0xd503245f;
  const auto *Code = reinterpret_cast<const uint32_t *>(Function);
  Code += *Code == BtiC;
  if (*Code >> 26 != 0b000101)
    return 0;
  return reinterpret_cast<uintptr_t>(Code) + (int32_t(*Code << 6) >> 4);
}

/// Whether the instruction before Address is BL, or BLR in any of its forms.
inline bool mayFollowCall(uintptr_t Address) {
  uint32_t Before = reinterpret_cast<const uint32_t *>(Address)[-1];
  return Before >> 26 == 0b100101 || (Before & 0xfeff0000) == 0xd63f0000;
}

} // namespace seedpoint

#endif
