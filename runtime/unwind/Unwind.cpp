#include "unwind/Unwind.h"

#include "unwind/UnwindRegisters.h"
#include "unwind/UnwindTables.h"

namespace seedpoint {
namespace {

bool narrow(int64_t Value, int32_t &Narrow) {
  Narrow = static_cast<int32_t>(Value);
  return Narrow == Value;
}

/// Matches `DW_OP_breg FP, Offset`, followed by a DW_OP_deref if Indirect.
bool matchFromFP(const RegisterRule &From, bool Indirect, int32_t &Offset) {
  ByteReader In = From.expression();
  return In.read<uint8_t>() == DW_OP_breg0 + column::FP &&
         narrow(In.readSigned(), Offset) &&
         (!Indirect || In.read<uint8_t>() == DW_OP_deref) && In.atEnd() &&
         !In.failed();
}

bool compactCFA(const UnwindRow &Row, UnwindRule &Rule) {
  if (Row.CFA.Kind == RegisterRule::IsExpression) {
    Rule.Realigned = true;
    Rule.CFARegister = 1;
    return matchFromFP(Row.CFA, /*Indirect=*/true, Rule.CFAOffset);
  }
  constexpr unsigned Columns[] = {column::SP, column::FP, column::BP};
  for (Rule.CFARegister = 0; Rule.CFARegister < 3; ++Rule.CFARegister)
    if (Row.CFARegister == Columns[Rule.CFARegister])
      return narrow(Row.CFA.Operand, Rule.CFAOffset);
  return false;
}

bool compactSave(const RegisterRule &From, uint8_t Flag, int32_t &Offset,
                 UnwindRule &Rule) {
  if (From.Kind == RegisterRule::Unchanged)
    return true;
  Rule.Saved |= Flag;
  if (Rule.Realigned)
    return From.Kind == RegisterRule::AtExpression &&
           matchFromFP(From, /*Indirect=*/false, Offset);
  return From.Kind == RegisterRule::AtOffset && narrow(From.Operand, Offset);
}

UnwindRule::KindType compact(const UnwindEntry &Entry, uintptr_t Address,
                             UnwindRule &Rule) {
  if (Entry.IsSignalFrame)
    return UnwindRule::Signal;
  UnwindRow Row;
  if (!findUnwindRow(Entry, Address, Row))
    return UnwindRule::NoData;
  const RegisterRule &Return = Row.Registers[Entry.ReturnColumn];
  if (Return.Kind == RegisterRule::Undefined)
    return UnwindRule::Outermost;
  bool Simple = Return.Kind == RegisterRule::AtOffset &&
                narrow(Return.Operand, Rule.PCOffset) &&
                Row.Registers[column::SP].Kind == RegisterRule::Unchanged &&
                compactCFA(Row, Rule) &&
                compactSave(Row.Registers[column::FP], UnwindRule::SavedFP,
                            Rule.FPOffset, Rule) &&
                compactSave(Row.Registers[column::BP], UnwindRule::SavedBP,
                            Rule.BPOffset, Rule);
  return Simple ? UnwindRule::Simple : UnwindRule::General;
}

/// A fiber starts with a function's own address where a return address would
/// be. The function before it has nothing to do with that frame.
bool startsFiber(const UnwindEntry &Entry, uintptr_t ReturnAddress) {
  return ReturnAddress == Entry.End && !Entry.IsSignalFrame &&
         !mayFollowCall(ReturnAddress);
}

size_t collect(UnwindRegisters &Registers, uintptr_t *Addresses,
               size_t Capacity) {
  size_t Count = 0;
  while (Count < Capacity) {
    Addresses[Count++] = Registers.address();
    if (Registers.step() != Step::Caller && !Registers.stepFromEntry())
      break;
  }
  return Count;
}

} // namespace

UnwindRule findUnwindRule(uintptr_t ReturnAddress) {
  // A call that never returns may be its function's last instruction, so the
  // return address itself may belong to the next function.
  uintptr_t Address = ReturnAddress - 1;
  UnwindRule Rule = {};
  UnwindEntry Entry;
  Lifetime Life = findUnwindEntry(Address, Entry);
  if (Life != Lifetime::NotFound)
    Rule.Kind = startsFiber(Entry, ReturnAddress)
                    ? UnwindRule::Outermost
                    : compact(Entry, Address, Rule);
  else if (isSignalReturn(ReturnAddress))
    Rule.Kind = UnwindRule::Signal;
  if (Life == Lifetime::Stable)
    TheUnwindCache.insert(ReturnAddress, Rule);
  return Rule;
}

Step stepUnusualFrame(Frame &F, UnwindRule::KindType Kind) {
  if (Kind == UnwindRule::Outermost)
    return Step::Outermost;
  if (Kind == UnwindRule::Signal)
    return Step::Signal;
  if (Kind == UnwindRule::NoData)
    return Step::NoData;
  UnwindRegisters Registers(F, /*Distrust=*/false);
  Step Result = Registers.step();
  // A detour has no frame. It stands for the foreign code that it returns to.
  if (Result == Step::Caller && Registers.frame().SP == F.SP) {
    F = Registers.frame();
    return stepFrame(F);
  }
  F = Registers.frame();
  return Result;
}

Step crossSignalFrame(Frame &F, uintptr_t &InterruptedPC) {
  UnwindRegisters Registers(F, /*Distrust=*/false);
  Step Result = Registers.step();
  InterruptedPC = Registers.address();
  if (Result == Step::Caller)
    Result = Registers.step();
  F = Registers.frame();
  return Result;
}

size_t collectStack(Frame From, uintptr_t *Addresses, size_t Capacity) {
  UnwindRegisters Registers(From, /*Distrust=*/true);
  return collect(Registers, Addresses, Capacity);
}

bool hasSignalFrame(Frame From) {
  UnwindRegisters Registers(From, /*Distrust=*/true);
  for (size_t Left = 4096; Left && Registers.step() == Step::Caller; --Left)
    if (Registers.wasInterrupted())
      return true;
  return false;
}

size_t collectSignalStack(const void *UContext, uintptr_t *Addresses,
                          size_t Capacity) {
  UnwindRegisters Registers(Frame{}, /*Distrust=*/true);
  Registers.loadContext(UContext);
  return collect(Registers, Addresses, Capacity);
}

} // namespace seedpoint
