// What .eh_frame says about a suspended frame, at one return address.
#ifndef SEEDPOINT_UNWIND_UNWINDRULE_H
#define SEEDPOINT_UNWIND_UNWINDRULE_H

#include "arch/Processor.h"

namespace seedpoint {

/// Frames hold AddressSanitizer's red zones and other threads' saved words.
__attribute__((no_sanitize("address", "thread"))) inline uintptr_t
loadStackWord(uintptr_t Address) {
  return *reinterpret_cast<const uintptr_t *>(Address);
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
