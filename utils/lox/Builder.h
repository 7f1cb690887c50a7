// IRBuilder, taught Lox's values and how Seedpoint spells things. This file is
// all that the compiler knows about the collector: two pointer types, three
// calls, and no roots, barriers or polls.
#ifndef LOX_BUILDER_H
#define LOX_BUILDER_H

#include "runtime/Layout.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

namespace lox {

/// An expression yields a double, an i1, or a boxed value when its type is not
/// known. The conversions take any of the three, and checks that the type
/// already answers fold away.
class Builder : public llvm::IRBuilder<> {
  using Value = llvm::Value;
  using Type = llvm::Type;
  using BasicBlock = llvm::BasicBlock;

public:
  explicit Builder(llvm::Module &M) : IRBuilder(M.getContext()), M(M) {}

  llvm::Module &M;
  llvm::PointerType *const RefTy = getPtrTy(SP_REF_ADDRESS_SPACE);
  llvm::PointerType *const ValueTy = getPtrTy(SP_VALUE_ADDRESS_SPACE);

  /// Calls a function of either runtime, declaring it from its arguments.
  llvm::CallInst *call(Type *Result, llvm::StringRef Name,
                       llvm::ArrayRef<Value *> Arguments) {
    llvm::SmallVector<Type *> Types;
    for (Value *Argument : Arguments)
      Types.push_back(Argument->getType());
    llvm::CallInst *Call =
        CreateCall(M.getOrInsertFunction(
                       Name, llvm::FunctionType::get(Result, Types, false)),
                   Arguments);
    Call->setDoesNotThrow();
    return Call;
  }

  /// A zeroed global. The plugin makes it a root if its type calls for that.
  llvm::GlobalVariable *global(Type *Ty, const llvm::Twine &Name) {
    return new llvm::GlobalVariable(M, Ty, /*isConstant=*/false,
                                    llvm::GlobalValue::InternalLinkage,
                                    llvm::Constant::getNullValue(Ty), Name);
  }

  llvm::Constant *text(const llvm::Twine &Text) {
    std::string Bytes = Text.str();
    llvm::Constant *&Known = Texts[Bytes];
    if (!Known)
      Known = CreateGlobalString(Bytes);
    return Known;
  }

  /// A new, zeroed object. The plugin derives its layout from Ty.
  Value *allocate(Type *Ty, llvm::StringRef Name) {
    Value *Probe =
        CreateConstGEP1_64(Ty, call(getPtrTy(), "sp_type_probe", {}), 1);
    Value *Descriptor =
        call(getPtrTy(), "sp_type_derive",
             {Probe, text(Name), getInt64(8), getInt32(SP_SHAPE_FIXED)});
    return call(RefTy, "sp_alloc", {Descriptor, getInt64(0)});
  }

  Value *field(Value *Object, size_t Offset) {
    return CreateConstInBoundsGEP1_64(getInt8Ty(), Object, Offset);
  }
  Value *load(Type *Ty, Value *Object, size_t Offset) {
    return CreateLoad(Ty, field(Object, Offset));
  }

  Value *immediate(uint64_t Bits) {
    return CreateIntToPtr(getInt64(Bits), ValueTy);
  }

  Value *box(Value *V) {
    if (V->getType() == RefTy)
      return call(ValueTy, "sp_value_from_ref", {V, getInt64(LOX_REF_TAG)});
    if (V->getType()->isDoubleTy())
      return CreateIntToPtr(CreateAdd(CreateBitCast(V, getInt64Ty()),
                                      getInt64(LOX_NUMBER_OFFSET)),
                            ValueTy);
    if (V->getType()->isIntegerTy(1))
      return CreateSelect(V, immediate(LOX_TRUE), immediate(LOX_FALSE));
    return V;
  }

  Value *toRef(Value *V) {
    return call(RefTy, "sp_value_to_ref", {box(V), getInt64(LOX_REF_TAG)});
  }

  /// A NaN, if V is not a number.
  Value *toNumber(Value *V) {
    if (V->getType()->isDoubleTy())
      return V;
    return CreateBitCast(CreateSub(bits(V), getInt64(LOX_NUMBER_OFFSET)),
                         getDoubleTy());
  }

  Value *isNumber(Value *V) {
    if (V->getType()->isDoubleTy())
      return getTrue();
    return CreateICmpUGE(bits(V), getInt64(LOX_NUMBER_OFFSET));
  }

  Value *isTruthy(Value *V) {
    if (V->getType()->isIntegerTy(1))
      return V;
    static_assert((LOX_NIL | 1) == LOX_FALSE);
    return CreateICmpNE(CreateOr(bits(V), 1), getInt64(LOX_FALSE));
  }

  /// Compares references as pointers: their bits are good only for tags.
  Value *areEqual(Value *A, Value *B) {
    Value *SameNumber = CreateFCmpOEQ(toNumber(A), toNumber(B));
    if (A->getType()->isDoubleTy() || B->getType()->isDoubleTy())
      return SameNumber;
    Value *SameWord = CreateICmpEQ(box(A), box(B));
    return CreateSelect(isNumber(B), SameNumber, SameWord);
  }

  /// Goes on if V is an object of this kind, and to Otherwise if not.
  Value *requireKind(Value *V, uint64_t Kind, BasicBlock *Otherwise) {
    require(
        CreateICmpEQ(CreateAnd(bits(V), LOX_REF_MASK), getInt64(LOX_REF_TAG)),
        Otherwise);
    Value *Object = toRef(V);
    require(CreateICmpEQ(CreateLoad(getInt64Ty(), Object), getInt64(Kind)),
            Otherwise);
    return Object;
  }

  /// Goes on if Condition holds, as it nearly always will.
  void require(Value *Condition, BasicBlock *Otherwise) {
    BasicBlock *Next = block();
    CreateCondBr(Condition, Next, Otherwise,
                 llvm::MDBuilder(Context).createLikelyBranchWeights());
    SetInsertPoint(Next);
  }

  /// A block that ends the program with a run-time error.
  BasicBlock *failure(Value *Where, const llvm::Twine &Message) {
    InsertPointGuard Resume(*this);
    SetInsertPoint(block());
    // A leaf never collects, so the call needs no stack map.
    call(getVoidTy(), "lox_fail", {Where, text(Message)})
        ->addFnAttr(llvm::Attribute::get(Context, "gc-leaf-function"));
    return CreateUnreachable()->getParent();
  }

  BasicBlock *block() {
    return BasicBlock::Create(Context, "", GetInsertBlock()->getParent());
  }

  /// Ends the current path, emits another from Start, and joins the two. Each
  /// yields the same number of results, and so does the join.
  using Results = llvm::SmallVector<Value *, 2>;
  Results join(Results First, BasicBlock *Start,
               llvm::function_ref<Results()> EmitSecond) {
    BasicBlock *Done = block();
    BasicBlock *FirstEnd = CreateBr(Done)->getParent();
    SetInsertPoint(Start);
    Results Second = EmitSecond();
    BasicBlock *SecondEnd = CreateBr(Done)->getParent();
    SetInsertPoint(Done);
    for (auto [Result, Other] : llvm::zip_equal(First, Second)) {
      llvm::PHINode *Phi = CreatePHI(Result->getType(), 2);
      Phi->addIncoming(Result, FirstEnd);
      Phi->addIncoming(Other, SecondEnd);
      Result = Phi;
    }
    return First;
  }

private:
  llvm::StringMap<llvm::Constant *> Texts;

  Value *bits(Value *V) { return CreatePtrToInt(box(V), getInt64Ty()); }
};

} // namespace lox

#endif
