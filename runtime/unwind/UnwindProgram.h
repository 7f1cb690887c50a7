// Runs an FDE's call-frame instructions (DWARF 5, section 6.4) to get the row
// of its table for one address.
#ifndef SEEDPOINT_UNWIND_UNWINDPROGRAM_H
#define SEEDPOINT_UNWIND_UNWINDPROGRAM_H

#include "arch/Processor.h"
#include "unwind/UnwindEntry.h"

namespace seedpoint {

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
