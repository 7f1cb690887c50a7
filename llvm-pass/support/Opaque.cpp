#include "support/Opaque.h"

#include "support/Callees.h"
#include "support/Managed.h"

namespace seedpoint {

static constexpr StringLiteral Prefix = "seedpoint.opaque.";
static constexpr StringLiteral Names[] = {
    "",        "cast", "difference", "copy",   "move",  "fill",  "callee",
    "clobber", "poll", "hold",       "member", "carry", "layout"};

Opaque opaqueKind(const Value *V) {
  auto *Call = dyn_cast<CallInst>(V);
  StringRef Name = Call ? externalName(*Call) : "";
  if (!Name.consume_front(Prefix))
    return Opaque::None;
  const auto *Found = find(Names, Name.split('.').first);
  return Found == std::end(Names) ? Opaque::None : Opaque(Found - Names);
}

static void describe(raw_ostream &OS, Type *T) {
  OS << '.';
  if (auto *Vector = dyn_cast<FixedVectorType>(T))
    OS << 'v' << Vector->getNumElements();
  if (T->isPtrOrPtrVectorTy())
    OS << 'p' << T->getPointerAddressSpace();
  else
    OS << *T->getScalarType();
}

static void setEffects(Function &F, Opaque Kind) {
  F.addFnAttr(LeafAttribute);
  F.setDoesNotThrow();
  F.setWillReturn();
  if (Kind == Opaque::Clobber || Kind == Opaque::PollSite) {
    // They become no code, so they must not weigh on inlining.
    F.addFnAttr("call-inline-cost", "0");
    if (Kind == Opaque::PollSite)
      F.setMemoryEffects(MemoryEffects::readOnly() |
                         MemoryEffects::inaccessibleMemOnly());
    return;
  }
  F.addFnAttr(Attribute::NoCallback);
  if (Kind == Opaque::Member || Kind == Opaque::Carry) {
    // It is not speculated, or a number would become a root.
    F.setDoesNotAccessMemory();
    F.addFnAttr("call-inline-cost", "0");
  } else if (Kind == Opaque::Hold || Kind == Opaque::Layout) {
    F.setOnlyAccessesInaccessibleMemory();
  } else if (Kind == Opaque::Cast) {
    F.setOnlyAccessesInaccessibleMemory();
    // Loop rotation would otherwise copy a cast to the end of the iteration
    // before, and so carry the address across the loop's poll.
    F.setConvergent();
  } else if (is_contained({Opaque::Copy, Opaque::Move, Opaque::Fill}, Kind)) {
    F.setOnlyAccessesArgMemory();
    F.addParamAttr(0, Attribute::WriteOnly);
#if LLVM_VERSION_MAJOR >= 21
    auto Kept =
        Attribute::getWithCaptureInfo(F.getContext(), CaptureInfo::none());
#else
    auto Kept = Attribute::get(F.getContext(), Attribute::NoCapture);
#endif
    F.addParamAttr(0, Kept);
    if (Kind != Opaque::Fill) {
      F.addParamAttr(1, Attribute::ReadOnly);
      F.addParamAttr(1, Kept);
    }
  } else {
    F.setDoesNotAccessMemory();
    F.addFnAttr(Attribute::Speculatable);
  }
}

CallInst *createOpaque(IRBuilder<> &B, Opaque Kind, Type *Result,
                       ArrayRef<Value *> Operands) {
  SmallString<64> Name({Prefix, Names[int(Kind)]});
  raw_svector_ostream OS(Name);
  SmallVector<Type *, 3> Types;
  for (Value *Operand : Operands)
    describe(OS, Types.emplace_back(Operand->getType()));
  describe(OS, Result);

  Module &M = *B.GetInsertBlock()->getModule();
  Function *F = M.getFunction(Name);
  if (!F) {
    F = Function::Create(FunctionType::get(Result, Types, false),
                         GlobalValue::ExternalLinkage, Name, M);
    setEffects(*F, Kind);
  }
  return B.CreateCall(F, Operands);
}

void eraseUnusedPlaceholders(Module &M) {
  for (Function &F : make_early_inc_range(M))
    if (F.use_empty() && F.isDeclaration() &&
        (F.getName().starts_with(Prefix) ||
         kindOf(entryPointOf(&F)) == EntryKind::Placeholder))
      F.eraseFromParent();
}

Value *createPlainCast(IRBuilder<> &B, Value *V, Type *To) {
  if (V->getType()->isPtrOrPtrVectorTy() && To->isPtrOrPtrVectorTy())
    return B.CreateAddrSpaceCast(V, To);
  return To->isPtrOrPtrVectorTy() ? B.CreateIntToPtr(V, To)
                                  : B.CreatePtrToInt(V, To);
}

static Value *castOperand(Value *V) {
  if (!isa<CastInst>(V) && opaqueKind(V) != Opaque::Cast &&
      !isCallTo(V, EntryPoint::sp_raw))
    return nullptr;
  Value *From = cast<Instruction>(V)->getOperand(0);
  return isAmbiguous(V->getType()) || isAmbiguous(From->getType()) ? nullptr
                                                                   : From;
}

Value *addressTakenFrom(Value *V) {
  Value *From = isManaged(V->getType()) ? nullptr : castOperand(V);
  return From && isManaged(From->getType()) ? From : nullptr;
}

SmallVector<Instruction *> addressSources(Function &F) {
  SmallVector<Instruction *> Sources;
  for (Instruction &I : instructions(F))
    if (addressTakenFrom(&I))
      Sources.push_back(&I);
  return Sources;
}

Value *referenceMadeFrom(Value *V) {
  Value *From = isManaged(V->getType()) ? castOperand(V) : nullptr;
  return From && !isManaged(From->getType()) ? From : nullptr;
}

} // namespace seedpoint
