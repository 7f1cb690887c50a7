// Runs an FDE's call-frame instructions (DWARF 5, section 6.4) to get the row
// of its table for one address.
#ifndef SEEDPOINT_UNWIND_UNWINDPROGRAM_H
#define SEEDPOINT_UNWIND_UNWINDPROGRAM_H

#include "unwind/UnwindEntry.h"

namespace seedpoint {

/// DWARF's numbers. Only the integer registers are followed.
namespace column {
#if defined(__x86_64__)
constexpr unsigned BP = 3, FP = 6, SP = 7, Return = 16, Count = 17;
#else
constexpr unsigned BP = 19, FP = 29, Return = 30, SP = 31, Count = 32;
#endif
} // namespace column

/// How to get the value that a register has in the caller.
struct RegisterRule {
  enum KindType : uint8_t {
    Unchanged,
    Undefined,
    AtOffset,     ///< Saved at the CFA plus Operand.
    IsOffset,     ///< The CFA plus Operand.
    InRegister,   ///< In the register that Operand numbers.
    AtExpression, ///< Saved where the expression says.
    IsExpression
  };
  KindType Kind;
  uint32_t ExpressionSize;
  int64_t Operand; ///< For an expression, its address.

  ByteReader expression() const {
    return {reinterpret_cast<const void *>(Operand), ExpressionSize};
  }
};

struct UnwindRow {
  /// IsOffset here means CFARegister plus Operand; else it IsExpression.
  RegisterRule CFA;
  uint64_t CFARegister;
  RegisterRule Registers[column::Count];
};

/// False if the instructions are malformed or unknown.
bool findUnwindRow(const UnwindEntry &Entry, uintptr_t Address, UnwindRow &Row);

} // namespace seedpoint

#endif
