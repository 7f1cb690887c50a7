// clang moves references as integers in atomics, and on AArch64 in small
// structs that are passed or returned. The optimiser would carry such an
// integer across a safepoint, and a store of one would get no barrier.
#include "early/Early.h"
#include "support/AmbiguousWords.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Opaque.h"
#include "support/Refusal.h"
#include "support/Slots.h"

namespace seedpoint {
namespace {

/// First-class aggregates are loaded and stored field by field up to here.
constexpr uint64_t MaxAggregateBytes = 64 * 1024;

bool isWord(Type *T) {
  return T->isIntegerTy(64) || (T->isPointerTy() && isInSpace(T, 0));
}

class Retyper {
public:
  explicit Retyper(Function &F)
      : F(F), DL(F.getDataLayout()),
        CoercesStructs(Triple(F.getParent()->getTargetTriple()).isAArch64()) {}

  void run() {
    for (Instruction *I : collect<Instruction>(F))
      if (isa<LoadInst, StoreInst>(I) && !I->isAtomic())
        splitIfNeeded(I);
    if (CoercesStructs)
      for (CastInst *Cast : collect<CastInst>(F))
        if (isCoercion(Cast)) {
          IRBuilder<> B(Cast);
          replace(Cast, convert(B, Cast->getOperand(0), Cast->getType()));
        }
    for (Instruction *I : collect<Instruction>(F))
      if (isa<LoadInst, StoreInst>(I) && !I->isAtomic())
        if (Type *T =
                slotAt(getLoadStorePointerOperand(I), getLoadStoreType(I)))
          retypeAccess(I, T);
    SmallVector<Instruction *> Atomics;
    for (Instruction &I : instructions(F))
      if (I.isAtomic() && !isa<FenceInst>(I))
        Atomics.push_back(&I);
    for (Instruction *I : Atomics)
      retypeAtomic(I);
    foldRoundTrips();
  }

private:
  /// The managed type of the slot at `Address`, if `Accessed` is a word on it.
  Type *slotAt(Value *Address, Type *Accessed) const {
    auto Known = isWord(Accessed) ? knownMemory(Address, 8, DL) : std::nullopt;
    auto Kind = Known ? Known->kindAt(0) : std::nullopt;
    return Kind && *Kind != SP_SLOT_AMBIGUOUS ? slotType(F.getContext(), *Kind)
                                              : nullptr;
  }

  /// A one-word struct of a tagged word, going to or from a register. Its bits
  /// may be an address, unlike those of an ordinary cast of a tagged word.
  static bool isCoercion(CastInst *Cast) {
    Value *From = Cast->getOperand(0);
    if (!Cast->hasOneUse())
      return false;
    if (isa<IntToPtrInst>(Cast) && isTagged(Cast->getType()))
      return isa<Argument, CallBase>(From) && isa<StoreInst>(Cast->user_back());
    return isa<PtrToIntInst>(Cast) && isTagged(From->getType()) &&
           isa<LoadInst>(From) && isa<ReturnInst, CallBase>(Cast->user_back());
  }

  static Value *convert(IRBuilder<> &B, Value *V, Type *To) {
    if (isAmbiguous(V->getType()) || isAmbiguous(To))
      return convertCarrier(B, V, To);
    if (isa<Constant>(V))
      return createPlainCast(B, V, To);
    return createOpaque(B, Opaque::Cast, To, V);
  }

  void splitIfNeeded(Instruction *Access) {
    Type *T = getLoadStoreType(Access);
    if ((!T->isAggregateType() && !T->isIntegerTy(128)) || T->isScalableTy())
      return;
    uint64_t Size = DL.getTypeStoreSize(T);
    if (containsManaged(T)) {
      if (Size > MaxAggregateBytes)
        return refuse(Access,
                      "a value of more than 64 KiB that holds references is "
                      "loaded or stored whole",
                      "copy it with llvm.memcpy");
      return split(Access);
    }
    if (Size != 16)
      return;
    auto Known = knownMemory(getLoadStorePointerOperand(Access), Size, DL);
    if (Known && (Known->kindAt(0) || Known->kindAt(8)))
      return split(Access);
    // This may be a struct of references on its way to a call. A volatile load
    // stays beside that call.
    if (auto *Load = dyn_cast<LoadInst>(Access);
        Load && !Known && CoercesStructs)
      if (Load->hasOneUse() && isa<CallBase>(Load->user_back()))
        Load->setVolatile(true);
  }

  void split(Instruction *Access) {
    IRBuilder<> B(Access);
    Type *T = getLoadStoreType(Access);
    Value *Address = getLoadStorePointerOperand(Access);
    auto *Store = dyn_cast<StoreInst>(Access);
    bool Wide = T->isIntegerTy();
    Value *Whole = Store ? Store->getValueOperand() : Constant::getNullValue(T);
    auto Known = knownMemory(Address, DL.getTypeStoreSize(T), DL);
    forEachField(
        Wide ? ArrayType::get(B.getInt64Ty(), 2) : T, DL,
        [&](Type *Field, ArrayRef<unsigned> Path, uint64_t Offset) {
          Value *At =
              B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Address, Offset);
          Align Aligned =
              commonAlignment(getLoadStoreAlignment(Access), Offset);
          Instruction *Part;
          if (Store) {
            Part = B.CreateAlignedStore(
                Wide ? B.CreateTrunc(B.CreateLShr(Whole, Offset * 8), Field)
                     : B.CreateExtractValue(Whole, Path),
                At, Aligned, Access->isVolatile());
          } else {
            Part =
                B.CreateAlignedLoad(Field, At, Aligned, Access->isVolatile());
            Whole = Wide ? B.CreateOr(Whole, B.CreateShl(B.CreateZExt(Part, T),
                                                         Offset * 8))
                         : B.CreateInsertValue(Whole, Part, Path);
          }
          if (auto Kind =
                  Known && isWord(Field) ? Known->kindAt(Offset) : std::nullopt)
            retypeAccess(Part, slotType(F.getContext(), *Kind));
        });
    replace(Access, Whole);
  }

  void retypeOperand(Use &U, Type *T) {
    IRBuilder<> B(cast<Instruction>(U.getUser()));
    U.set(convert(B, U.get(), T));
  }

  void retypeAccess(Instruction *Access, Type *T) {
    if (isa<LoadInst>(Access)) {
      Access->setMetadata(LLVMContext::MD_range, nullptr);
      retypeResult(Access, T, Access, convert);
    } else {
      retypeOperand(Access->getOperandUse(0), T);
    }
  }

  /// Arithmetic on a reference in place leaves a pointer into its object.
  void noteArithmetic(AtomicRMWInst *Update) {
    Type *T = slotAt(Update->getPointerOperand(), Update->getType());
    auto IsReference = [](User *U) {
      auto *Store = dyn_cast<StoreInst>(U);
      auto *Local =
          Store ? dyn_cast<AllocaInst>(Store->getPointerOperand()) : nullptr;
      return isInSpace(Local ? Local->getAllocatedType() : U->getType(),
                       SP_REF_ADDRESS_SPACE);
    };
    if (T ? isTagged(T) : none_of(Update->users(), IsReference))
      return;
    IRBuilder<> B(Update);
    B.CreateCall(declareEntryPoint(*F.getParent(), EntryPoint::sp_note_interior,
                                   FunctionType::get(B.getVoidTy(), false)))
        ->setDoesNotThrow();
  }

  void retypeAtomic(Instruction *I) {
    auto *Update = dyn_cast<AtomicRMWInst>(I);
    if (Update && Update->getOperation() != AtomicRMWInst::Xchg)
      return noteArithmetic(Update);
    unsigned AddressIndex = isa<StoreInst>(I) ? 1 : 0;
    SmallVector<Use *, 2> Inputs;
    for (Use &U : I->operands())
      if (U.getOperandNo() != AddressIndex)
        Inputs.push_back(&U);
    SmallVector<Instruction *, 1> Outputs;
    if (isa<AtomicCmpXchgInst>(I)) {
      for (User *U : I->users()) {
        auto *Part = dyn_cast<ExtractValueInst>(U);
        if (!Part)
          return;
        if (Part->getIndices()[0] == 0)
          Outputs.push_back(Part);
      }
    } else if (!isa<StoreInst>(I)) {
      Outputs.push_back(I);
    }
    Type *Word = Inputs.empty() ? I->getType() : Inputs[0]->get()->getType();
    if (!Word->isIntegerTy(64))
      return;

    // Any one typed end says that the whole operation is on references.
    Value *Address = I->getOperand(AddressIndex);
    Type *T = slotAt(Address, Word);
    if (!T && knownMemory(Address, 8, DL))
      return;
    for (Use *U : Inputs)
      if (Value *From = addressTakenFrom(U->get()))
        T = From->getType();
    for (Instruction *Output : Outputs)
      for (User *U : Output->users())
        if (referenceMadeFrom(U))
          T = U->getType();
    if (!T)
      return;

    for (Use *U : Inputs) {
      if (auto *Load = dyn_cast<LoadInst>(U->get()); Load && Load->hasOneUse())
        retypeAccess(Load, T);
      retypeOperand(*U, T);
    }
    if (isa<AtomicCmpXchgInst>(I))
      I->mutateType(StructType::get(T, Type::getInt1Ty(F.getContext())));
    for (Instruction *Output : Outputs) {
      for (User *U : to_vector(Output->users()))
        if (auto *Store = dyn_cast<StoreInst>(U))
          if (!knownMemory(Store->getPointerOperand(), 8, DL))
            retypeAccess(Store, T);
      retypeResult(Output, T, Output, convert);
    }
  }

  /// Retyping both ends of a move leaves a conversion and its inverse.
  void foldRoundTrips() {
    auto IsOurs = [](Value *V) { return opaqueKind(V) == Opaque::Cast; };
    for (Instruction *I : collect<Instruction>(F))
      if (Value *Word = referenceMadeFrom(I))
        if (Value *From = addressTakenFrom(Word))
          if (From->getType() == I->getType() && (IsOurs(I) || IsOurs(Word)))
            replace(I, From);
    auto All = collect<Instruction>(F);
    for (Instruction *I : reverse(All))
      if (I->use_empty() && (IsOurs(I) || isa<PtrToIntInst>(I)))
        I->eraseFromParent();
  }

  Function &F;
  const DataLayout &DL;
  bool CoercesStructs;
};

} // namespace

void retypeWords(Function &F) { Retyper(F).run(); }

} // namespace seedpoint
