#include "unwind/UnwindRegisters.h"

#include "arch/SignalContext.h"
#include "os/Process.h"
#include "unwind/UnwindTables.h"

#include <signal.h>
#include <ucontext.h>

namespace seedpoint {
namespace {

bool applyBinary(uint8_t Opcode, uintptr_t &Left, uintptr_t Right) {
  switch (Opcode) {
  case DW_OP_and:
    Left &= Right;
    return true;
  case DW_OP_minus:
    Left -= Right;
    return true;
  case DW_OP_mul:
    Left *= Right;
    return true;
  case DW_OP_plus:
    Left += Right;
    return true;
  case DW_OP_shl:
    Left = Right < 64 ? Left << Right : 0;
    return true;
  case DW_OP_ge:
    Left = static_cast<intptr_t>(Left) >= static_cast<intptr_t>(Right);
    return true;
  default:
    return false;
  }
}

} // namespace

bool isSignalReturn(uintptr_t ReturnAddress) {
  return isReadable(ReturnAddress) &&
         isReadable(ReturnAddress + sizeof SignalReturn - 8) &&
         memcmp(reinterpret_cast<const void *>(ReturnAddress), SignalReturn,
                sizeof SignalReturn) == 0;
}

UnwindRegisters::UnwindRegisters(const Frame &F, bool Distrust)
    : PC(F.PC), Distrust(Distrust) {
  set(column::SP, F.SP);
  set(column::FP, F.FP);
  set(column::BP, F.BP);
}

void UnwindRegisters::loadContext(const void *UContext) {
  const auto &Context = *static_cast<const ucontext_t *>(UContext);
  for (unsigned I = 0; I < column::Count; ++I)
    set(I, interruptedRegister(Context, I));
  PC = interruptedPC(Context);
  Interrupted = true;
}

Frame UnwindRegisters::frame() const {
  return {PC, Values[column::SP], Values[column::FP], Values[column::BP]};
}

Step UnwindRegisters::step() {
  UnwindEntry Entry;
  bool Found = findUnwindEntry(address(), Entry) != Lifetime::NotFound;
  if (Found ? Entry.IsSignalFrame : isSignalReturn(PC)) {
    uintptr_t Context = Values[column::SP] + SignalContextOffset;
    if (Distrust && !(isReadable(Context) && isReadable(Context + 512)))
      return Step::NoData;
    loadContext(reinterpret_cast<const void *>(Context));
    return Step::Caller;
  }
  UnwindRow Row;
  if (!Found || !findUnwindRow(Entry, address(), Row))
    return Step::NoData;
  return followRow(Row, Entry.ReturnColumn);
}

bool UnwindRegisters::stepFromEntry() {
  UnwindRow Row = {};
  Row.CFARegister = column::SP;
  Row.CFA.Kind = RegisterRule::IsOffset;
  if (CallPushesReturn) {
    Row.CFA.Operand = 8;
    Row.Registers[column::Return] = {RegisterRule::AtOffset, 0, -8};
  }
  return Interrupted && !isReadable(PC) &&
         followRow(Row, column::Return) == Step::Caller;
}

Step UnwindRegisters::followRow(const UnwindRow &Row, unsigned ReturnColumn) {
  if (Row.Registers[ReturnColumn].Kind == RegisterRule::Undefined)
    return Step::Outermost;
  uintptr_t CFA;
  if (Row.CFA.Kind == RegisterRule::IsExpression) {
    if (!evaluate(Row.CFA.expression(), nullptr, CFA))
      return Step::NoData;
  } else {
    if (!get(Row.CFARegister, CFA))
      return Step::NoData;
    CFA += Row.CFA.Operand;
  }

  UnwindRegisters Caller = *this;
  Caller.set(column::SP, CFA);
  for (unsigned I = 0; I < column::Count; ++I) {
    uintptr_t Value;
    if (Row.Registers[I].Kind == RegisterRule::Unchanged)
      continue;
    if (follow(Row.Registers[I], CFA, Value))
      Caller.set(I, Value);
    else
      Caller.Known &= ~(uint64_t(1) << I);
  }
  uintptr_t Value;
  if (!Caller.get(column::SP, Value) || !Caller.get(column::FP, Value) ||
      !Caller.get(column::BP, Value) || !Caller.get(ReturnColumn, Value))
    return Step::NoData;
  // The call overwrote the register that held the caller's own return address.
  Caller.Known &= ~(uint64_t(1) << column::Return);
  Caller.PC = stripReturnAddress(Value);
  Caller.Interrupted = false;
  *this = Caller;
  return Step::Caller;
}

bool UnwindRegisters::follow(const RegisterRule &Rule, uintptr_t CFA,
                             uintptr_t &Value) const {
  switch (Rule.Kind) {
  case RegisterRule::AtOffset:
    return load(CFA + Rule.Operand, Value);
  case RegisterRule::IsOffset:
    Value = CFA + Rule.Operand;
    return true;
  case RegisterRule::InRegister:
    return get(Rule.Operand, Value);
  case RegisterRule::AtExpression:
    return evaluate(Rule.expression(), &CFA, Value) && load(Value, Value);
  case RegisterRule::IsExpression:
    return evaluate(Rule.expression(), &CFA, Value);
  default:
    return false;
  }
}

/// False if Opcode is not one that only pushes a value.
bool UnwindRegisters::readOperand(uint8_t Opcode, ByteReader &In,
                                  uintptr_t &Value) const {
  if (Opcode == DW_OP_bregx ||
      (Opcode >= DW_OP_breg0 && Opcode < DW_OP_breg0 + 32)) {
    uint64_t Register =
        Opcode == DW_OP_bregx ? In.readUnsigned() : Opcode - DW_OP_breg0;
    // A return leaves its address in that column.
    if (Register == column::Return && !Interrupted)
      Value = PC;
    else if (!get(Register, Value))
      return false;
    Value += In.readSigned();
  } else if (Opcode >= DW_OP_lit0 && Opcode < DW_OP_lit0 + 32) {
    Value = Opcode - DW_OP_lit0;
  } else if (Opcode == DW_OP_constu || Opcode == DW_OP_consts) {
    Value = Opcode == DW_OP_constu ? In.readUnsigned() : In.readSigned();
  } else if (Opcode >= DW_OP_const1u && Opcode <= DW_OP_const4s) {
    unsigned Bits = 8 << (Opcode - DW_OP_const1u) / 2;
    Value = 0;
    for (unsigned Shift = 0; Shift < Bits; Shift += 8)
      Value |= uintptr_t(In.read<uint8_t>()) << Shift;
    if ((Opcode & 1) && Value >> (Bits - 1))
      Value -= uintptr_t(1) << Bits;
  } else {
    return false;
  }
  return true;
}

bool UnwindRegisters::evaluate(ByteReader In, const uintptr_t *CFA,
                               uintptr_t &Value) const {
  constexpr unsigned Capacity = 16;
  uintptr_t Stack[Capacity];
  unsigned Size = 0;
  if (CFA)
    Stack[Size++] = *CFA;
  while (!In.atEnd()) {
    uint8_t Opcode = In.read<uint8_t>();
    if (Size < Capacity && readOperand(Opcode, In, Stack[Size]))
      ++Size;
    else if (Size >= 1 && Opcode == DW_OP_plus_uconst)
      Stack[Size - 1] += In.readUnsigned();
    else if ((Size >= 1 && Opcode == DW_OP_drop) ||
             (Size >= 2 &&
              applyBinary(Opcode, Stack[Size - 2], Stack[Size - 1])))
      --Size;
    else if (Size == 0 || Opcode != DW_OP_deref ||
             !load(Stack[Size - 1], Stack[Size - 1]))
      return false;
  }
  if (In.failed() || Size == 0)
    return false;
  Value = Stack[Size - 1];
  return true;
}

bool UnwindRegisters::get(uint64_t Register, uintptr_t &Value) const {
  if (Register >= column::Count)
    return readConstantRegister(Register, Value);
  if (!(Known >> Register & 1))
    return false;
  Value = Values[Register];
  return true;
}

void UnwindRegisters::set(unsigned Register, uintptr_t Value) {
  Values[Register] = Value;
  Known |= uint64_t(1) << Register;
}

bool UnwindRegisters::load(uintptr_t Address, uintptr_t &Value) const {
  if (Distrust && (Address % 8 != 0 || !isReadable(Address)))
    return false;
  Value = loadStackWord(Address);
  return true;
}

} // namespace seedpoint
