// An allocator that gives out bytes makes objects with no slots, and a file
// that stores a reference in one cannot see that. So a store through what a
// call returned has the runtime check its object, and so does each cast that
// clang/SizedCasts.h has marked. Unoptimised code checks every store.
//
// Only an array can be bytes, and the header says whether an object is one.
// Each check also remembers the last header that passed. A pointer into an
// object has no header before it, and may then go unchecked.
#include "late/Pins.h"
#include "late/Runtime.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Opaque.h"
#include "support/Slots.h"

#include "llvm/Analysis/ConstantFolding.h"

namespace seedpoint {
namespace {

struct Check {
  Instruction *At;
  /// With no slot, it is the check of a cast.
  Value *Base, *Slot;
};

/// Whether a descriptor may be of an array whose elements have no slots.
bool mayDescribeBytes(Value *Descriptor, const DataLayout &DL) {
  auto *Type = dyn_cast<Constant>(Descriptor);
  auto Field = [&](size_t Offset) {
    return ConstantFoldLoadFromConstPtr(
        Type, IntegerType::get(Type->getContext(), 64),
        APInt(64, offsetof(sp_type, element) + Offset), DL);
  };
  auto IsSet = [&](size_t Offset) {
    return Field(Offset) && !Field(Offset)->isNullValue();
  };
  return !Type || !Field(offsetof(sp_layout, size)) ||
         (IsSet(offsetof(sp_layout, size)) &&
          none_of(ArrayRef<size_t>{offsetof(sp_layout, refs),
                                   offsetof(sp_layout, values),
                                   offsetof(sp_layout, run_count)},
                  IsSet));
}

/// Whether it may be what an allocator of bytes has just returned.
bool mayBeNewBytes(Value *Base, unsigned Depth = 2) {
  if (auto *Merge = dyn_cast<PHINode>(Base))
    return Depth && any_of(Merge->incoming_values(), [&](Value *Incoming) {
             return mayBeNewBytes(Incoming, Depth - 1);
           });
  auto *Call = dyn_cast<CallBase>(Base);
  if (!Call || isa<IntrinsicInst>(Call) || opaqueKind(Call) != Opaque::None)
    return false;
  if (isCallTo(Call, EntryPoint::sp_alloc))
    return !Call->arg_empty() &&
           mayDescribeBytes(Call->getArgOperand(0), Call->getDataLayout());
  return !isRuntimeCall(*Call);
}

std::optional<Check> describeStore(StoreInst &Store) {
  Value *Stored = Store.getValueOperand(), *Slot = Store.getPointerOperand();
  if (!isInSpace(Slot->getType(), SP_REF_ADDRESS_SPACE) ||
      !Stored->getType()->isPointerTy() || !isManaged(Stored->getType()) ||
      isAmbiguous(Stored->getType()) || isa<Constant, IntToPtrInst>(Stored))
    return std::nullopt;
  Value *Base = Slot;
  while (auto *Offset = dyn_cast<GetElementPtrInst>(Base))
    Base = Offset->getPointerOperand();
  if (mayBeNewBytes(Base) ||
      (Store.getFunction()->hasOptNone() && isa<LoadInst>(Base)))
    return Check{&Store, Base, Slot};
  return std::nullopt;
}

void insertCheck(const Check &C) {
  Module &M = *C.At->getModule();
  BuilderAfter B(C.At);
  Type *Word = B.getInt64Ty();
  // The first word is the header that passed, or zero to check no more. The
  // second stands for a header that cannot be read.
  auto *State = ArrayType::get(Word, 2);
  auto *Passed = new GlobalVariable(
      M, State, false, GlobalValue::PrivateLinkage,
      ConstantArray::get(
          State, {B.getInt64(SP_LENGTH_TAG), B.getInt64(SP_HEADER_ARRAY)}),
      "seedpoint.passed");
  Passed->setNoSanitizeMetadata();
  Passed->setAlignment(Align(8));
  auto Read = [&](Value *Address) {
    LoadInst *Load = B.CreateAlignedLoad(Word, Address, Align(1));
    Load->setNoSanitizeMetadata();
    return Load;
  };
  auto Narrow = [&](Value *Condition) {
    B.SetInsertPoint(ifRarely(Condition, &*B.GetInsertPoint()));
    B.SetCurrentDebugLocation(C.At->getDebugLoc());
  };
  // Null, or a static object at the start of a page, has nothing before it.
  constexpr uint64_t WordInPage = SP_MAX_ALIGN - 8;
  Value *Before = B.CreateSelect(
      B.CreateIsNull(B.CreateAnd(B.CreatePtrToInt(C.Base, Word), WordInPage)),
      B.CreatePtrAdd(Passed, B.getInt64(8)),
      B.CreateAddrSpaceCast(B.CreatePtrAdd(C.Base, B.getInt64(-8)),
                            B.getPtrTy()));
  Value *Header = Read(Before);
  Narrow(B.CreateIsNotNull(B.CreateAnd(Header, SP_HEADER_ARRAY)));
  Value *Last = Read(Passed);
  Narrow(B.CreateAnd(B.CreateICmpNE(Header, Last), B.CreateIsNotNull(Last)));
  callLeaf(B, EntryPoint::sp_check_slot,
           {B.CreateAddrSpaceCast(C.Base, B.getPtrTy()),
            C.Slot ? B.CreateAddrSpaceCast(C.Slot, B.getPtrTy())
                   : Constant::getNullValue(B.getPtrTy()),
            B.getInt32(C.Slot ? slotKind(C.At->getOperand(0)->getType()) : 0),
            Passed});
}

} // namespace

void checkSlotsOfNewObjects(Function &F) {
  SmallVector<Check> Checks;
  SmallVector<Instruction *> Casts;
  for (Instruction &I : instructions(F)) {
    if (auto *Store = dyn_cast<StoreInst>(&I)) {
      if (auto Found = describeStore(*Store))
        Checks.push_back(*Found);
    } else if (isCallTo(&I, EntryPoint::sp_check_cast)) {
      Casts.push_back(&I);
      if (mayBeNewBytes(I.getOperand(0)))
        Checks.push_back({&I, I.getOperand(0), nullptr});
    }
  }
  // Last first: splitting a block moves its tail, and this keeps tails short.
  for_each(reverse(Checks), insertCheck);
  for (Instruction *Cast : Casts)
    Cast->eraseFromParent();
}

} // namespace seedpoint
