// No pass moves code after this point, so each opaque call can become the plain
// instructions that it stood for.
#include "late/Late.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Opaque.h"

namespace seedpoint {

static Value *lowerOpaque(IRBuilder<> &B, CallInst &Call) {
  auto Operand = [&](unsigned I) { return Call.getArgOperand(I); };
  switch (opaqueKind(&Call)) {
  case Opaque::Cast:
  case Opaque::Member:
  case Opaque::Carry:
    return createPlainCast(B, Operand(0), Call.getType());
  case Opaque::Difference:
    return B.CreateSub(B.CreatePtrToInt(Operand(0), Call.getType()),
                       B.CreatePtrToInt(Operand(1), Call.getType()));
  case Opaque::Copy:
    return B.CreateMemCpy(Operand(0), Call.getParamAlign(0), Operand(1),
                          Call.getParamAlign(1), Operand(2));
  case Opaque::Move:
    return B.CreateMemMove(Operand(0), Call.getParamAlign(0), Operand(1),
                           Call.getParamAlign(1), Operand(2));
  case Opaque::Fill:
    return B.CreateMemSet(Operand(0), Operand(1), Operand(2),
                          Call.getParamAlign(0));
  case Opaque::Callee:
  case Opaque::Clobber:
  case Opaque::PollSite:
  case Opaque::Hold:
  case Opaque::Layout:
  case Opaque::None:
    break;
  }
  return nullptr;
}

static Value *lowerInline(IRBuilder<> &B, CallInst &Call) {
  EntryPoint Entry = entryPointOf(Call);
  if (Entry == EntryPoint::None || Call.arg_empty() || Call.isMustTailCall() ||
      !isManaged(Call.getArgOperand(0)->getType()))
    return nullptr;
  Value *Object = Call.getArgOperand(0);
  if (Entry == EntryPoint::sp_raw)
    return createPlainCast(B, Object, Call.getType());
  if (Entry == EntryPoint::sp_keep_alive)
    return B.CreateCall(
        InlineAsm::get(
            FunctionType::get(B.getVoidTy(), Object->getType(), false), "", "r",
            true),
        Object);
  bool Boxes = Entry == EntryPoint::sp_value_from_ref;
  if ((!Boxes && Entry != EntryPoint::sp_value_to_ref) || Call.arg_size() != 2)
    return nullptr;
  // Going through an integer makes the result a root in its own right.
  Value *Tag = Call.getArgOperand(1);
  return B.CreateIntToPtr(
      B.CreateBinOp(Boxes ? Instruction::Add : Instruction::Sub,
                    B.CreatePtrToInt(Object, Tag->getType()), Tag),
      Call.getType());
}

void lowerOpaqueCalls(Function &F) {
  expandLengths(F);
  SmallVector<WeakTrackingVH> Results;
  for (CallInst *Call : collect<CallInst>(F)) {
    if (Call->hasFnAttr(KeptAsCallAttribute))
      Call->removeFnAttr(Attribute::NoBuiltin);
    IRBuilder<> B(Call);
    Value *Lowered = lowerOpaque(B, *Call);
    if (!Lowered)
      Lowered = lowerInline(B, *Call);
    if (!Lowered)
      continue;
    replace(Call, Lowered);
    if (isa<Instruction>(Lowered))
      Results.push_back(Lowered);
  }
  // A cast whose result went unused would keep its object alive.
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Results);
}

} // namespace seedpoint
