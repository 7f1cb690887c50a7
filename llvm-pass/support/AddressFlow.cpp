#include "support/AddressFlow.h"

#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Opaque.h"
#include "support/RawArguments.h"

namespace seedpoint {

AddressFlow::AddressFlow(ArrayRef<Instruction *> Sources) : Order(Sources) {
  for (Instruction *Source : Sources)
    Levels[Source] = Exact;
  // Arithmetic on two addresses gives none, so operands must be settled before
  // their users. Only a phi can be met again, and levels only rise.
  if (Sources.empty())
    return;
  ReversePostOrderTraversal<Function *> Blocks(Sources[0]->getFunction());
  for (bool Changed = true; Changed;) {
    Changed = false;
    for (BasicBlock *Block : Blocks)
      for (Instruction &I : *Block)
        for (const Use &U : I.operands())
          if (Level New = transfer(U); New > level(&I)) {
            if (!level(&I))
              Order.push_back(&I);
            Levels[&I] = New;
            Changed = true;
          }
  }
}

AddressFlow::Level AddressFlow::transfer(const Use &U) const {
  Level In = level(U.get());
  auto *I = cast<Instruction>(U.getUser());
  if (!In || isManaged(I->getType()))
    return None;
  if (isa<PHINode, SelectInst, FreezeInst, IntToPtrInst, PtrToIntInst>(I))
    return I->getType()->getScalarType()->isPointerTy() ||
                   I->getType()->getScalarSizeInBits() >= 64
               ? In
               : None;
  if (auto *Offset = dyn_cast<GetElementPtrInst>(I))
    return U.getOperandNo() == 0 ||
                   isa<ConstantPointerNull>(Offset->getPointerOperand())
               ? In
               : None;
  // These return a pointer into their first argument.
  if (auto *Call = dyn_cast<CallBase>(I))
    return U.getOperandNo() == 0 && I->getType()->isPointerTy() &&
                   !mayCollect(*Call) &&
                   (isa<IntrinsicInst>(Call) ||
                    externalName(*Call).starts_with("mem") ||
                    externalName(*Call).starts_with("str"))
               ? In
               : None;
  if (!isa<BinaryOperator>(I))
    return None;

  Value *Other = I->getOperand(1 - U.getOperandNo());
  auto *Fixed = dyn_cast<ConstantInt>(Other);
  if (level(Other) >= Adjusted || (In == Shifted && !Fixed))
    return None;
  switch (I->getOpcode()) {
  case Instruction::And:
    if (!Fixed)
      return std::min(In, Adjusted);
    if (Fixed->getValue().popcount() < 32)
      return None;
    // Clearing the low or the high bits is how a tag is removed.
    if (In != Shifted && (!Fixed->getValue()[0] || !Fixed->isNegative()))
      return Exact;
    return std::min(In, Adjusted);
  case Instruction::Sub:
    return U.getOperandNo() == 0 ? std::min(In, Adjusted) : None;
  case Instruction::Add:
  case Instruction::Or:
  case Instruction::Xor:
    return std::min(In, Adjusted);
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::AShr:
    return U.getOperandNo() == 0 && Fixed ? Shifted : None;
  default:
    return None;
  }
}

bool AddressFlow::carries(const Use &U) const { return transfer(U); }

bool isAccessThrough(const Use &U) {
  User *I = U.getUser();
  if (isa<StoreInst>(I))
    return U.getOperandNo() == StoreInst::getPointerOperandIndex();
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(I))
    return U.getOperandNo() == 0;
  Opaque Kind = opaqueKind(I);
  return U->getType()->isPointerTy() &&
         (isa<MemIntrinsic>(I) ||
          is_contained({Opaque::Copy, Opaque::Move, Opaque::Fill}, Kind)) &&
         U.getOperandNo() < 2;
}

static bool isDereferenced(const Value *Pointer) {
  return any_of(Pointer->uses(), [](const Use &U) {
    return isAccessThrough(U) ||
           (isa<GetElementPtrInst>(U.getUser()) && isDereferenced(U.getUser()));
  });
}

/// Whether the argument only meets a `%p`, or C++'s `<< (void *)`.
static bool isOnlyPrinted(const CallBase &Call, unsigned Argument) {
  StringRef Name = externalName(Call), Format;
  if (Name == "_ZNSolsEPKv" || Name == "_ZNSo9_M_insertIPKvEERSoT_")
    return Argument == 1;
  unsigned Next = Call.getFunctionType()->getNumParams();
  if (!Name.contains("printf") || !Next || Argument < Next ||
      !getConstantStringInfo(Call.getArgOperand(Next - 1), Format))
    return false;
  while (Format.contains('%')) {
    Format = Format.split('%').second;
    StringRef Flags =
        Format.substr(0, Format.find_first_not_of("-+ #'.*0123456789hlLjzt"));
    Format = Format.drop_front(Flags.size());
    Next += Flags.count('*');
    if (!Format.consume_front("%") && Next++ == Argument)
      return Format.starts_with("p");
  }
  return false;
}

/// At -Og every variable has such a use at the end of its scope.
static bool isForDebugger(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee && Callee->getName() == "llvm.fake.use";
}

bool AddressFlow::usesAsAddress(const Use &U) const {
  Level In = level(U.get());
  auto *I = cast<Instruction>(U.getUser());
  if (!In)
    return false;
  if (isAccessThrough(U))
    return true;
  bool IsPointer = U->getType()->isPointerTy();
  if (referenceMadeFrom(I))
    return In == Exact || (IsPointer && In == Adjusted) || isDereferenced(I);
  if (!IsPointer || In == Shifted)
    return false;
  if (auto *Call = dyn_cast<CallBase>(I))
    return !Call->isInlineAsm() && !isa<AssumeInst>(Call) &&
           !isForDebugger(*Call) && !isOnlyPrinted(*Call, U.getOperandNo());
  return isa<ReturnInst>(I);
}

/// The managed twin of a raw pointer made by offsets from a cast, or null.
static Value *managedTwin(Value *Raw, DenseMap<Value *, Value *> &Twins) {
  if (Value *Known = Twins.lookup(Raw))
    return Known;
  if (Value *From = addressTakenFrom(Raw))
    return isTagged(From->getType()) ? nullptr : From;
  auto *Offset = dyn_cast<GetElementPtrInst>(Raw);
  if (!Offset || !Offset->getType()->isPointerTy())
    return nullptr;
  Value *Base = managedTwin(Offset->getPointerOperand(), Twins);
  if (!Base)
    return nullptr;
  return Twins[Raw] = BuilderAfter(Offset).CreateGEP(
             Offset->getSourceElementType(), Base,
             SmallVector<Value *, 4>(Offset->indices()), "",
             Offset->getNoWrapFlags());
}

/// The callee's name spells its operands' types, so it changes with them.
static void redeclare(CallInst *Call) {
  IRBuilder<> B(Call);
  SmallVector<Value *, 4> Operands(Call->args());
  CallInst *New =
      isa<IntrinsicInst>(Call)
          ? cast<CallInst>(B.CreateIntrinsic(Call->getType(),
                                             Call->getIntrinsicID(), Operands))
          : createOpaque(B, opaqueKind(Call), Call->getType(), Operands);
  Call->setCalledFunction(New->getCalledFunction());
  New->eraseFromParent();
}

void accessThroughReferences(Function &F) {
  DenseMap<Value *, Value *> Twins;
  SmallVector<WeakTrackingVH> Unused;
  for (Instruction *I : collect<Instruction>(F))
    for (Use &U : I->operands()) {
      bool CastsBack =
          referenceMadeFrom(I) == U.get() && !isTagged(I->getType());
      if (!isInSpace(U->getType(), 0) || !(CastsBack || isAccessThrough(U)))
        continue;
      // The step that pins must see which object owns what this points at.
      if (isa<LoadInst>(I) && isInSpace(I->getType(), 0) &&
          givesBorrowedAddress(getUnderlyingObject(U, 0)))
        continue;
      Value *Twin = managedTwin(U, Twins);
      if (!Twin)
        continue;
      if (CastsBack) {
        I->replaceAllUsesWith(Twin);
        Unused.push_back(I);
        continue;
      }
      Unused.push_back(U.get());
      U.set(Twin);
      if (auto *Call = dyn_cast<CallInst>(I))
        redeclare(Call);
    }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
}

} // namespace seedpoint
