#include "unwind/UnwindProgram.h"

namespace seedpoint {
namespace {

enum : uint8_t {
  DW_CFA_nop = 0x00,
  DW_CFA_set_loc = 0x01,
  DW_CFA_advance_loc1 = 0x02,
  DW_CFA_advance_loc2 = 0x03,
  DW_CFA_advance_loc4 = 0x04,
  DW_CFA_offset_extended = 0x05,
  DW_CFA_restore_extended = 0x06,
  DW_CFA_undefined = 0x07,
  DW_CFA_same_value = 0x08,
  DW_CFA_register = 0x09,
  DW_CFA_remember_state = 0x0a,
  DW_CFA_restore_state = 0x0b,
  DW_CFA_def_cfa = 0x0c,
  DW_CFA_def_cfa_register = 0x0d,
  DW_CFA_def_cfa_offset = 0x0e,
  DW_CFA_def_cfa_expression = 0x0f,
  DW_CFA_expression = 0x10,
  DW_CFA_offset_extended_sf = 0x11,
  DW_CFA_def_cfa_sf = 0x12,
  DW_CFA_def_cfa_offset_sf = 0x13,
  DW_CFA_val_offset = 0x14,
  DW_CFA_val_offset_sf = 0x15,
  DW_CFA_val_expression = 0x16,
  DW_CFA_AARCH64_negate_ra_state_with_pc = 0x2c,
  DW_CFA_AARCH64_negate_ra_state = 0x2d,
  DW_CFA_GNU_args_size = 0x2e,
  DW_CFA_GNU_negative_offset_extended = 0x2f,
  // These keep an operand in their low six bits.
  DW_CFA_advance_loc = 0x40,
  DW_CFA_offset = 0x80,
  DW_CFA_restore = 0xc0
};

class Interpreter {
public:
  Interpreter(const UnwindEntry &Entry, uintptr_t Address, UnwindRow &Row)
      : Entry(Entry), Address(Address), Location(Entry.Begin), Row(Row) {}

  bool run() {
    Row = Initial = {};
    if (!runProgram(Entry.CommonProgram))
      return false;
    Initial = Row;
    return runProgram(Entry.Program) && Row.CFA.Kind != RegisterRule::Unchanged;
  }

private:
  bool runProgram(ByteReader Program) {
    In = Program;
    while (!In.atEnd() && Location <= Address) {
      uint8_t Opcode = In.read<uint8_t>();
      if (Opcode >= DW_CFA_advance_loc)
        runPacked(Opcode & 0xc0, Opcode & 0x3f);
      else if (!runRowChange(Opcode) && !runCFAChange(Opcode))
        runRegisterChange(Opcode, In.readUnsigned());
    }
    return !In.failed();
  }

  void runPacked(uint8_t Opcode, uint8_t Operand) {
    if (Opcode == DW_CFA_advance_loc)
      Location += Operand * Entry.CodeAlign;
    else
      runRegisterChange(Opcode == DW_CFA_offset ? DW_CFA_offset_extended
                                                : DW_CFA_restore_extended,
                        Operand);
  }

  bool runRowChange(uint8_t Opcode) {
    switch (Opcode) {
    case DW_CFA_set_loc:
      Location = readEncodedPointer(In, Entry.AddressEncoding);
      return true;
    case DW_CFA_advance_loc1:
      Location += In.read<uint8_t>() * Entry.CodeAlign;
      return true;
    case DW_CFA_advance_loc2:
      Location += In.read<uint16_t>() * Entry.CodeAlign;
      return true;
    case DW_CFA_advance_loc4:
      Location += In.read<uint32_t>() * Entry.CodeAlign;
      return true;
    case DW_CFA_remember_state:
      if (Depth == MaxDepth)
        In.fail();
      else
        Remembered[Depth++] = Row;
      return true;
    case DW_CFA_restore_state:
      if (Depth == 0)
        In.fail();
      else
        Row = Remembered[--Depth];
      return true;
    case DW_CFA_GNU_args_size:
      In.readUnsigned();
      return true;
    // Every return address is stripped, whether or not it was signed.
    case DW_CFA_AARCH64_negate_ra_state:
    case DW_CFA_AARCH64_negate_ra_state_with_pc:
    case DW_CFA_nop:
      return true;
    default:
      return false;
    }
  }

  bool runCFAChange(uint8_t Opcode) {
    switch (Opcode) {
    case DW_CFA_def_cfa:
      Row.CFARegister = In.readUnsigned();
      [[fallthrough]];
    case DW_CFA_def_cfa_offset:
      CFAOffset() = static_cast<int64_t>(In.readUnsigned());
      return true;
    case DW_CFA_def_cfa_sf:
      Row.CFARegister = In.readUnsigned();
      [[fallthrough]];
    case DW_CFA_def_cfa_offset_sf:
      CFAOffset() = scale(In.readSigned());
      return true;
    case DW_CFA_def_cfa_register:
      Row.CFARegister = In.readUnsigned();
      if (Row.CFA.Kind != RegisterRule::IsOffset)
        In.fail();
      return true;
    case DW_CFA_def_cfa_expression:
      Row.CFA = readExpression(RegisterRule::IsExpression);
      return true;
    default:
      return false;
    }
  }

  void runRegisterChange(uint8_t Opcode, uint64_t Register) {
    RegisterRule Rule = readRule(Opcode, Register);
    if (Register < column::Count)
      Row.Registers[Register] = Rule;
  }

  RegisterRule readRule(uint8_t Opcode, uint64_t Register) {
    switch (Opcode) {
    case DW_CFA_offset_extended:
      return {RegisterRule::AtOffset, 0, scale(In.readUnsigned())};
    case DW_CFA_offset_extended_sf:
      return {RegisterRule::AtOffset, 0, scale(In.readSigned())};
    case DW_CFA_GNU_negative_offset_extended:
      return {RegisterRule::AtOffset, 0, scale(-In.readUnsigned())};
    case DW_CFA_val_offset:
      return {RegisterRule::IsOffset, 0, scale(In.readUnsigned())};
    case DW_CFA_val_offset_sf:
      return {RegisterRule::IsOffset, 0, scale(In.readSigned())};
    case DW_CFA_register:
      return {RegisterRule::InRegister, 0,
              static_cast<int64_t>(In.readUnsigned())};
    case DW_CFA_expression:
      return readExpression(RegisterRule::AtExpression);
    case DW_CFA_val_expression:
      return readExpression(RegisterRule::IsExpression);
    case DW_CFA_restore_extended:
      return Register < column::Count ? Initial.Registers[Register]
                                      : RegisterRule{};
    case DW_CFA_undefined:
      return {RegisterRule::Undefined, 0, 0};
    case DW_CFA_same_value:
      return {};
    default:
      In.fail();
      return {};
    }
  }

  RegisterRule readExpression(RegisterRule::KindType Kind) {
    ByteReader Bytes = In.take(In.readUnsigned());
    return {Kind, static_cast<uint32_t>(Bytes.left()),
            reinterpret_cast<int64_t>(Bytes.position())};
  }

  int64_t &CFAOffset() {
    Row.CFA.Kind = RegisterRule::IsOffset;
    return Row.CFA.Operand;
  }

  int64_t scale(uint64_t Factored) const {
    return static_cast<int64_t>(Factored * Entry.DataAlign);
  }

  /// Compilers nest one deep.
  static constexpr unsigned MaxDepth = 4;

  const UnwindEntry &Entry;
  const uintptr_t Address;
  uintptr_t Location;
  UnwindRow &Row;
  ByteReader In;
  UnwindRow Initial;
  UnwindRow Remembered[MaxDepth];
  unsigned Depth = 0;
};

} // namespace

bool findUnwindRow(const UnwindEntry &Entry, uintptr_t Address,
                   UnwindRow &Row) {
  return Entry.ReturnColumn < column::Count &&
         Interpreter(Entry, Address, Row).run();
}

} // namespace seedpoint
