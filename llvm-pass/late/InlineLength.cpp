// sp_length reads the header inline, but its argument may point into an object
// or outside the heap, where the word before it is only data. So that word
// counts as a header only if it is that of an array whose descriptor the
// runtime has vouched for. A small table in each file remembers those. A field
// that holds a descriptor lacks the array's bit, and so is never mistaken for
// one.
#include "late/Late.h"
#include "late/Runtime.h"
#include "support/Callees.h"
#include "support/Managed.h"

namespace seedpoint {

static constexpr uint64_t TableEntries = 128;
/// The collector owns a header's low bits and its top 16.
static constexpr uint64_t DescriptorBits =
    ((uint64_t(1) << 48) - 8) | SP_HEADER_ARRAY;

/// An entry holds its descriptor's complement, so an empty one matches nothing.
static Value *entryFor(IRBuilder<> &B, Value *Descriptor) {
  auto *T = ArrayType::get(B.getInt64Ty(), TableEntries);
  Module &M = *B.GetInsertBlock()->getModule();
  constexpr StringLiteral Name = "seedpoint.known-types";
  GlobalVariable *Table = M.getNamedGlobal(Name);
  if (!Table) {
    Table = new GlobalVariable(M, T, false, GlobalValue::InternalLinkage,
                               Constant::getNullValue(T), Name);
    Table->setAlignment(Align(8));
    Table->setNoSanitizeMetadata();
  }
  return B.CreatePtrAdd(Table, B.CreateAnd(Descriptor, (TableEntries - 1) * 8));
}

/// Asks the runtime, which finds the object or stops the program.
static Function *slowLength(Module &M, Type *ObjectType) {
  constexpr StringLiteral Name = "seedpoint.length";
  if (Function *Known = M.getFunction(Name))
    return Known;
  IRBuilder<> B(M.getContext());
  Function *F = createHelper(
      M, FunctionType::get(B.getInt64Ty(), ObjectType, false), Name);
  F->setCallingConv(CallingConv::PreserveMost);
  F->addFnAttr(Attribute::Cold);
  F->addFnAttr(LeafAttribute);
  F->setDoesNotThrow();
  B.SetInsertPoint(&F->getEntryBlock());
  auto Ask = [&](EntryPoint Entry, Type *Result) {
    return B.CreateCall(
        declareEntryPoint(M, Entry,
                          FunctionType::get(Result, ObjectType, false)),
        F->getArg(0));
  };
  Value *Length = Ask(EntryPoint::sp_length, B.getInt64Ty());
  Value *Descriptor = B.CreatePtrToInt(
      Ask(EntryPoint::sp_type_of, B.getPtrTy()), B.getInt64Ty());
  B.CreateAlignedStore(B.CreateNot(B.CreateOr(Descriptor, SP_HEADER_ARRAY)),
                       entryFor(B, Descriptor), Align(8))
      ->setAtomic(AtomicOrdering::Unordered);
  B.CreateRet(Length);
  return F;
}

static void expandLength(CallInst *Call) {
  IRBuilder<> B(Call);
  Value *Object = Call->getArgOperand(0);
  auto WordAt = [&](Value *Offset) {
    return B.CreateAlignedLoad(B.getInt64Ty(), B.CreatePtrAdd(Object, Offset),
                               Align(1));
  };
  Value *Header = WordAt(B.getInt64(-8));
  Value *Descriptor = B.CreateAnd(Header, DescriptorBits);
  LoadInst *Known =
      B.CreateAlignedLoad(B.getInt64Ty(), entryFor(B, Descriptor), Align(8));
  Known->setAtomic(AtomicOrdering::Unordered);
  Instruction *Slow, *Fast;
  SplitBlockAndInsertIfThenElse(
      B.CreateICmpNE(B.CreateNot(Known), Descriptor), Call->getIterator(),
      &Slow, &Fast, MDBuilder(B.getContext()).createBranchWeights(1, 1 << 20));

  B.SetInsertPoint(Slow);
  CallInst *Asked =
      B.CreateCall(slowLength(*Call->getModule(), Object->getType()), Object);
  Asked->setCallingConv(CallingConv::PreserveMost);

  B.SetInsertPoint(Fast);
  Value *Read = B.CreateLShr(WordAt(B.getInt64(-16)), SP_LENGTH_SHIFT);

  B.SetInsertPoint(Call);
  PHINode *Length = B.CreatePHI(B.getInt64Ty(), 2);
  Length->addIncoming(Asked, Slow->getParent());
  Length->addIncoming(Read, Fast->getParent());
  replace(Call, Length);
}

void expandLengths(Function &F) {
  if (F.hasOptNone())
    return;
  auto Calls = collect<CallInst>(F);
  // Last first: splitting a block moves its tail, and this keeps tails short.
  for (CallInst *Call : reverse(Calls))
    if (isCallTo(Call, EntryPoint::sp_length) && Call->arg_size() == 1 &&
        !Call->isMustTailCall() && Call->getType()->isIntegerTy(64) &&
        isInSpace(Call->getArgOperand(0)->getType(), SP_REF_ADDRESS_SPACE))
      expandLength(Call);
}

} // namespace seedpoint
