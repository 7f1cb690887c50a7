// A borrowed address may be stored in a plain field of a managed object, as a
// std::string_view is, or in a global or memory from `new`. Nothing could
// update it there, so its target is anchored. A method cannot tell where `this`
// or its arguments point, so each write of what may be a plain pointer tests
// it.
#include "late/Pins.h"
#include "late/Runtime.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Opaque.h"
#include "support/Slots.h"

#include "llvm/Analysis/AliasAnalysis.h"

namespace seedpoint {
namespace {

/// The runtime tests the words of a longer copy.
constexpr uint64_t MostTestedBytes = 32;

struct PlainWrite {
  Instruction *At;
  Value *Address, *Bytes;
  /// Null unless it is one word.
  Value *Word = nullptr;
};

bool isOutsideHeap(Value *Pointer) {
  Value *Object = getUnderlyingObject(Pointer);
  return isa<AllocaInst, Constant>(Object) ||
         (isNoAliasCall(Object) && !isManaged(Object->getType()));
}

/// The pins cover a local, and a global's references must stay free to move.
bool needsNoAnchor(const PlainWrite &Write) {
  Value *Object = getUnderlyingObject(Write.Address);
  auto *Global = dyn_cast<GlobalVariable>(Object);
  return isa<AllocaInst>(Object) ||
         (Global && !Write.Word && containsManaged(typeOfGlobal(*Global)));
}

/// Whether the front end has said that a store is of an integer type.
bool storesNumber(const StoreInst &Store) {
  MDNode *Tag = Store.getMetadata(LLVMContext::MD_tbaa);
  auto *Access = Tag && Tag->getNumOperands() > 1
                     ? dyn_cast<MDNode>(Tag->getOperand(1))
                     : nullptr;
  auto *Name = Access ? dyn_cast<MDString>(Access->getOperand(0)) : nullptr;
  return Name && Name->getString().starts_with("long");
}

/// Whether it only steps a pointer that is there already, as `push_back` does.
bool stepsInPlace(StoreInst &Store) {
  SmallVector<const Value *, 2> Origins;
  getUnderlyingObjects(Store.getValueOperand(), Origins);
  return all_of(Origins, [&](const Value *Origin) {
    auto *Load = dyn_cast<LoadInst>(Origin);
    return Load && Load->getPointerOperand() == Store.getPointerOperand();
  });
}

/// A copy of a struct may have become a move of integers.
bool mayStorePlainPointer(StoreInst &Store) {
  Value *Stored = Store.getValueOperand();
  Type *T = Stored->getType();
  if (T->isPointerTy())
    return isInSpace(T, 0) && !isOutsideHeap(Stored) && !stepsInPlace(Store);
  bool IsWords = isInSpace(T, 0) || T->isAggregateType() ||
                 T->getScalarType()->isIntegerTy(64) || T->isIntegerTy(128);
  return IsWords && !T->isScalableTy() && !storesNumber(Store) &&
         !isa<Constant, BinaryOperator, SExtInst, ZExtInst>(Stored);
}

std::optional<PlainWrite> describeWrite(Instruction &I) {
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    if (!mayStorePlainPointer(*Store))
      return std::nullopt;
    Value *Stored = Store->getValueOperand();
    Type *T = Stored->getType();
    return PlainWrite{
        &I, Store->getPointerOperand(),
        IRBuilder<>(&I).getInt64(I.getDataLayout().getTypeStoreSize(T)),
        T->isPointerTy() || T->isIntegerTy(64) ? Stored : nullptr};
  }
  // A copy of a type that has a pointer is aligned, unlike one of text.
  auto *Copy = dyn_cast<CallInst>(&I);
  if (!Copy ||
      !(isa<MemTransferInst>(Copy) ||
        is_contained({Opaque::Copy, Opaque::Move}, opaqueKind(Copy))) ||
      Copy->getParamAlign(0).valueOrOne() < 8)
    return std::nullopt;
  return PlainWrite{&I, Copy->getArgOperand(0), Copy->getArgOperand(2)};
}

Value *mayNeedAnchor(IRBuilder<> &B, Runtime &RT, const PlainWrite &Write) {
  if (Write.Word)
    return mayBeInHeap(B, RT, Write.Word);
  auto *Bytes = dyn_cast<ConstantInt>(Write.Bytes);
  // An array that is outside both the heap and the frame had its targets
  // anchored as it was filled.
  if (!Bytes && !isa<AllocaInst>(getUnderlyingObject(Write.At->getOperand(1))))
    return mayBeInHeap(B, RT, Write.Address);
  if (!Bytes || Bytes->getZExtValue() > MostTestedBytes)
    return B.getTrue();
  Value *Any = B.getFalse();
  for (uint64_t At = 0; At + 8 <= Bytes->getZExtValue(); At += 8) {
    LoadInst *Word = B.CreateAlignedLoad(
        B.getInt64Ty(), B.CreatePtrAdd(Write.Address, B.getInt64(At)),
        Align(1));
    Word->setNoSanitizeMetadata();
    Any = B.CreateOr(mayBeInHeap(B, RT, B.CreateFreeze(Word)), Any);
  }
  return Any;
}

} // namespace

void anchorStoredAddresses(Function &F, Runtime &RT) {
  if (!findEntryPoint(*F.getParent(), EntryPoint::sp_borrow))
    return;
  SmallVector<PlainWrite> Writes;
  for (Instruction &I : instructions(F))
    if (auto Write = describeWrite(I);
        Write && !needsNoAnchor(*Write) &&
        Write->Address->getType()->getPointerAddressSpace() <=
            SP_REF_ADDRESS_SPACE)
      Writes.push_back(*Write);
  // Last first: splitting a block moves its tail, and this keeps tails short.
  for (const PlainWrite &Write : reverse(Writes)) {
    if (auto *Call = dyn_cast<CallInst>(Write.At))
      Call->setTailCall(false);
    BuilderAfter B(Write.At);
    Value *Needed = mayNeedAnchor(B, RT, Write);
    B.SetInsertPoint(ifRarely(Needed, &*B.GetInsertPoint()));
    B.SetCurrentDebugLocation(Write.At->getDebugLoc());
    callLeaf(B, EntryPoint::sp_anchor_targets,
             {B.CreateAddrSpaceCast(Write.Address, B.getPtrTy()),
              B.CreateZExt(Write.Bytes, B.getInt64Ty())});
  }
}

} // namespace seedpoint
