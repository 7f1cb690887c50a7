// A suspended frame, and what .eh_frame says about it at one return address.
#ifndef SEEDPOINT_UNWIND_UNWINDRULE_H
#define SEEDPOINT_UNWIND_UNWINDRULE_H

#include <stdint.h>

#if !defined(__x86_64__) && !defined(__aarch64__)
#error "Seedpoint runs on x86-64 and AArch64"
#endif

namespace seedpoint {

/// A frame that is waiting for a call to return. Assembly may fill one in: PC
/// is the return address, and SP is as it will be after the return.
struct Frame {
  uintptr_t PC;
  uintptr_t SP;
  uintptr_t FP; ///< rbp or x29, whether or not it holds a frame pointer
  uintptr_t BP; ///< rbx or x19

  /// By the numbers that stack maps use: 0 is SP, 1 is FP and 2 is BP.
  uintptr_t get(unsigned Register) const {
    if (Register == 0)
      return SP;
    return Register == 1 ? FP : BP;
  }
};

/// Frames hold AddressSanitizer's red zones and other threads' saved words.
__attribute__((no_sanitize("address", "thread"))) inline uintptr_t
loadStackWord(uintptr_t Address) {
  return *reinterpret_cast<const uintptr_t *>(Address);
}

/// Removes a pointer-authentication code, if the address has one.
inline uintptr_t stripReturnAddress(uintptr_t Address) {
#if defined(__aarch64__)
  // XPACLRI, spelt as the hint that older processors ignore.
  __asm__("mov x30, %0\n\thint #7\n\tmov %0, x30" : "+r"(Address) : : "x30");
#endif
  return Address;
}

/// The CFA is DWARF's canonical frame address: the caller's stack pointer.
struct UnwindRule {
  enum KindType : uint8_t {
    NoData,
    Simple,  ///< The fields below say it all.
    General, ///< They cannot, so every step interprets the unwind data.
    Outermost,
    Signal
  };

  int32_t CFAOffset;
  int32_t PCOffset; ///< From the CFA.
  int32_t FPOffset;
  int32_t BPOffset;
  KindType Kind;
  uint8_t CFARegister;
  /// A frame that gcc realigns stores its CFA, and saves registers at offsets
  /// from FP. Others compute the CFA, and save at offsets from it.
  bool Realigned;
  uint8_t Saved; ///< Which of SavedFP and SavedBP.

  static constexpr uint8_t SavedFP = 1, SavedBP = 2;

  void apply(Frame &F) const {
    uintptr_t CFA = F.get(CFARegister) + CFAOffset;
    uintptr_t SaveArea = CFA;
    if (Realigned) [[unlikely]] {
      CFA = loadStackWord(CFA);
      SaveArea = F.FP;
    }
    F.PC = stripReturnAddress(loadStackWord(CFA + PCOffset));
    F.SP = CFA;
    if (Saved & SavedFP)
      F.FP = loadStackWord(SaveArea + FPOffset);
    if (Saved & SavedBP)
      F.BP = loadStackWord(SaveArea + BPOffset);
  }
};

} // namespace seedpoint

#endif
