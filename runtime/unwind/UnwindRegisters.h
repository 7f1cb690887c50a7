// The general way to step: over every integer register, and by any rule. It
// serves interrupted frames, reports, and the rare row that has no compact
// form.
#ifndef SEEDPOINT_UNWIND_UNWINDREGISTERS_H
#define SEEDPOINT_UNWIND_UNWINDREGISTERS_H

#include "unwind/Unwind.h"
#include "unwind/UnwindProgram.h"

namespace seedpoint {

/// The DWARF operations that unwind data uses.
enum : uint8_t {
  DW_OP_deref = 0x06,
  DW_OP_const1u = 0x08,
  DW_OP_const1s = 0x09,
  DW_OP_const2u = 0x0a,
  DW_OP_const2s = 0x0b,
  DW_OP_const4u = 0x0c,
  DW_OP_const4s = 0x0d,
  DW_OP_constu = 0x10,
  DW_OP_consts = 0x11,
  DW_OP_drop = 0x13,
  DW_OP_and = 0x1a,
  DW_OP_minus = 0x1c,
  DW_OP_mul = 0x1e,
  DW_OP_plus = 0x22,
  DW_OP_plus_uconst = 0x23,
  DW_OP_shl = 0x24,
  DW_OP_ge = 0x2a,
  DW_OP_lit0 = 0x30,
  DW_OP_breg0 = 0x70,
  DW_OP_bregx = 0x92
};

class UnwindRegisters {
public:
  /// With Distrust, memory is probed before it is read.
  UnwindRegisters(const Frame &F, bool Distrust);

  /// Takes every register from a ucontext_t.
  void loadContext(const void *UContext);

  /// Never gives Step::Signal: it steps to the frame that was interrupted.
  Step step();

  /// Steps as if the frame had just been called, for a jump to a bad address.
  bool stepFromEntry();

  /// An address inside the current call or interrupted instruction.
  uintptr_t address() const { return Interrupted ? PC : PC - 1; }
  bool wasInterrupted() const { return Interrupted; }
  Frame frame() const;

private:
  Step followRow(const UnwindRow &Row, unsigned ReturnColumn);
  bool follow(const RegisterRule &Rule, uintptr_t CFA, uintptr_t &Value) const;
  bool evaluate(ByteReader Expression, const uintptr_t *CFA,
                uintptr_t &Value) const;
  bool readOperand(uint8_t Opcode, ByteReader &In, uintptr_t &Value) const;
  bool get(uint64_t Register, uintptr_t &Value) const;
  void set(unsigned Register, uintptr_t Value);
  bool load(uintptr_t Address, uintptr_t &Value) const;

  uintptr_t PC;
  uintptr_t Values[column::Count] = {};
  uint64_t Known = 0;
  bool Interrupted = false;
  bool Distrust;
};

/// Whether the code at a return address is the kernel's return from a signal
/// handler, which need not have unwind data.
bool isSignalReturn(uintptr_t ReturnAddress);

} // namespace seedpoint

#endif
