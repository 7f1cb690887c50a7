// The variables whose slots differ from what their IR type shows.
#include "early/UnionTypes.h"
#include "support/Locals.h"
#include "support/Managed.h"
#include "support/Opaque.h"

namespace seedpoint {
namespace {

/// No optimiser would keep a larger struct in registers to any purpose.
constexpr uint64_t LargestLocalInRegisters = 128;
/// Past this, an array of integers that is never seen to get a reference is
/// data.
constexpr uint64_t LargestUnseenGlobal = 4096;

/// `T`, at `Offset`, with the whole words of its arrays of integers ambiguous.
Type *withPayloadWords(Type *T, uint64_t Offset, const DataLayout &DL) {
  LLVMContext &Context = T->getContext();
  if (auto *Struct = dyn_cast<StructType>(T)) {
    SmallVector<Type *> Fields;
    for (auto [Index, Field] : enumerate(Struct->elements()))
      Fields.push_back(withPayloadWords(
          Field, Offset + DL.getStructLayout(Struct)->getElementOffset(Index),
          DL));
    return ArrayRef(Fields) == Struct->elements()
               ? T
               : StructType::get(Context, Fields, Struct->isPacked());
  }
  if (!T->isArrayTy())
    return T;
  Type *Element = T->getArrayElementType();
  if (!Element->isIntegerTy())
    return DL.getTypeAllocSize(Element) % 8
               ? T
               : ArrayType::get(withPayloadWords(Element, Offset, DL),
                                T->getArrayNumElements());
  uint64_t Size = DL.getTypeAllocSize(T), Before = -Offset % 8;
  if (Size < Before + 8)
    return T;
  Type *Byte = Type::getInt8Ty(Context);
  Type *Words =
      StructType::get(Context,
                      {ArrayType::get(Byte, Before),
                       ArrayType::get(slotType(Context, SP_SLOT_AMBIGUOUS),
                                      (Size - Before) / 8),
                       ArrayType::get(Byte, (Size - Before) % 8)},
                      /*isPacked=*/true);
  // An empty array of the old elements keeps their alignment.
  return StructType::get(ArrayType::get(Element, 0), Words);
}

/// Whether any use of an address, or of an offset from it, passes the test.
bool anyUse(const Value *Address, function_ref<bool(const Use &)> Test) {
  return any_of(Address->uses(), [&](const Use &U) {
    return isa<GEPOperator>(U.getUser()) ? anyUse(U.getUser(), Test) : Test(U);
  });
}

/// Whether it lets something other than a load or a store write there.
bool fillsUnseen(const Use &U) {
  auto *I = dyn_cast<Instruction>(U.getUser());
  if (isa_and_nonnull<StoreInst>(I))
    return U.getOperandNo() == 0;
  return !I || (!isa<LoadInst, MemSetInst>(I) && !I->isLifetimeStartOrEnd());
}

bool storesReference(const Use &U) {
  auto *Store = dyn_cast<StoreInst>(U.getUser());
  return Store && containsManaged(Store->getValueOperand()->getType());
}

} // namespace

void retypeUntypedLocals(Function &F) {
  const DataLayout &DL = F.getDataLayout();
  for (AllocaInst *Local : collect<AllocaInst>(F)) {
    Type *T = Local->getAllocatedType();
    if (!Local->isArrayAllocation() && Local->getAlign() >= 8 &&
        !T->isScalableTy() && anyUse(Local, fillsUnseen))
      Local->setAllocatedType(withPayloadWords(T, 0, DL));
  }
  for (Argument &Parameter : F.args())
    if (Type *T = Parameter.getParamByValType();
        T && Parameter.getParamAlign().value_or(DL.getABITypeAlign(T)) >= 8)
      Parameter.addAttr(Attribute::getWithByValType(
          F.getContext(), withPayloadWords(T, 0, DL)));
}

void retypeUntypedGlobals(Module &M) {
  const DataLayout &DL = M.getDataLayout();
  for (GlobalVariable &Global : M.globals()) {
    Type *T = typeOfGlobal(Global);
    if (Global.isDeclarationForLinker() || Global.isConstant() ||
        Global.getName().starts_with("llvm.") ||
        Global.getAlign().value_or(DL.getABITypeAlign(T)) < 8)
      continue;
    bool MayHoldEnum =
        anyUse(&Global, storesReference) ||
        (DL.getTypeAllocSize(T) <= LargestUnseenGlobal &&
         (!Global.hasLocalLinkage() || anyUse(&Global, fillsUnseen)));
    if (Type *New = withPayloadWords(T, 0, DL); MayHoldEnum && New != T)
      setDeclaredType(Global, New);
  }
}

/// A tag that the optimiser may keep in a register, or drop, is no guide to its
/// union. An array would seldom leave memory, so it loses little by escaping.
bool mayBeExact(const AllocaInst &Local) {
  Type *T = Local.getAllocatedType();
  return containsAmbiguous(T) &&
         (Local.getFunction()->hasOptNone() || T->isArrayTy() ||
          Local.isArrayAllocation() ||
          Local.getDataLayout().getTypeAllocSize(T) > LargestLocalInRegisters);
}

void describeExactLocals(Function &F, UnionTypes &Unions) {
  const DataLayout &DL = F.getDataLayout();
  for (AllocaInst *Local : collect<AllocaInst>(F)) {
    Type *T = Local->getAllocatedType();
    if (!mayBeExact(*Local))
      continue;
    Slots Layout = Unions.exactSlots(T, /*TagFirst=*/true);
    if (!Layout.hasCases() || Layout.problem())
      continue;
    IRBuilder<> B(Local->isStaticAlloca() ? afterAllocas(F)
                                          : Local->getNextNode());
    if (Local->comesBefore(&*B.GetInsertPoint()))
      createOpaque(B, Opaque::Layout, B.getVoidTy(),
                   {Local, Layout.emitLayoutGlobal(*F.getParent(),
                                                   DL.getTypeAllocSize(T))});
  }
}

} // namespace seedpoint
