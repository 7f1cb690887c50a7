// Makes loads and stores of a union's words use the ambiguous type.
//
// That is needed where the word's meaning is unknown: clang passes and returns
// a small struct by loading it as integers, or as whichever member IR shows. It
// is only an optimisation for a named member, where one type for all accesses
// lets a local live in registers. Any word may be treated as ambiguous, so a
// wrong guess here can only keep an object in place for longer.
#include "early/Places.h"
#include "support/AmbiguousWords.h"
#include "support/Locals.h"
#include "support/Managed.h"
#include "support/Opaque.h"

namespace seedpoint {
namespace {

bool isWordType(Type *T) {
  return T->isPointerTy() || T->isIntegerTy(64) || T->isDoubleTy();
}

/// Whether a value comes from or goes to a place that shows no type for it.
bool isUntypedEnd(const Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  return isa<Argument, CallBase, ReturnInst, InsertValueInst, ExtractValueInst>(
             V) ||
         (I && I->isAtomic());
}

class AccessRetyper {
public:
  AccessRetyper(Function &F, UnionTypes &Unions)
      : F(F), DL(F.getDataLayout()), Unions(Unions), Known(DL, Unions),
        Word(slotType(F.getContext(), SP_SLOT_AMBIGUOUS)) {}

  void run() {
    SmallVector<Instruction *> Accesses;
    for (Instruction &I : instructions(F))
      if (isa<LoadInst, StoreInst>(I) && !I.isAtomic())
        Accesses.push_back(&I);
    for (Instruction *Access : Accesses)
      retype(Access);
    // A front end converts with plain casts.
    for (AddrSpaceCastInst *Cast : collect<AddrSpaceCastInst>(F))
      if (Cast->getType()->isPointerTy() &&
          (isAmbiguous(Cast->getSrcTy()) || isAmbiguous(Cast->getDestTy()))) {
        IRBuilder<> B(Cast);
        replace(Cast, convertMember(B, Cast->getOperand(0), Cast->getType()));
      }
  }

private:
  /// Whether the word of type `T`, in a struct that is passed, may be a
  /// union's.
  bool mayCarryUnion(const Place &At, uint64_t Offset, Type *T) {
    if (!isWordType(T) || T->isDoubleTy() || isAmbiguous(T))
      return false;
    if (!At.Holders.empty())
      return Known.kindAt(At, Offset) == SP_SLOT_AMBIGUOUS;
    return isManaged(T) ? Unions.passesUnionsAsReferences()
                        : Unions.hasSmallUnions();
  }

  void retype(Instruction *Access) {
    Type *T = getLoadStoreType(Access);
    Value *Address = getLoadStorePointerOperand(Access);
    if (isAmbiguous(T) || T->isScalableTy())
      return;
    Place At = Known.locate(Address);
    if (T->isAggregateType() || T->isIntegerTy(128))
      return splitIfCarrying(Access, At);
    if (At.IsCoerced && mayCarryUnion(At, 0, T))
      return retypeWord(Access, /*Carries=*/true);
    // The member of a union that is reached by a pointer has no offset to show.
    if (isa<StoreInst>(Access) && T->isIntegerTy(64) && At.Base == Address &&
        isManaged(Address->getType()) && Unions.hasSmallUnions())
      return retypeWord(Access, /*Carries=*/false);
    uint64_t Shift = At.Offset % 8;
    if (Known.kindAt(At, -Shift) != SP_SLOT_AMBIGUOUS)
      return;
    if (!isWordType(T))
      return widen(Access, Shift);
    if (Shift)
      return;
    bool Carries =
        !isManaged(T) && !T->isDoubleTy() &&
        (isa<LoadInst>(Access) ? any_of(Access->users(), isUntypedEnd)
                               : isUntypedEnd(Access->getOperand(0)));
    // The heap gains nothing from one type. But an integer or a plain pointer
    // may be read back as a reference, and so its store needs the barrier.
    if (Carries || !isManaged(Address->getType()) ||
        (isa<StoreInst>(Access) && !isManaged(T) && !T->isDoubleTy()))
      retypeWord(Access, Carries);
  }

  void retypeWord(Instruction *Access, bool Carries) {
    auto *Convert = Carries ? convertCarrier : convertMember;
    Access->dropUnknownNonDebugMetadata();
    if (isa<StoreInst>(Access)) {
      IRBuilder<> B(Access);
      // On AArch64 a pointer's carrier is an integer.
      auto *Cast = dyn_cast<IntToPtrInst>(Access->getOperand(0));
      bool Skips = Carries && Cast && Cast->getSrcTy()->isIntegerTy(64) &&
                   isUntypedEnd(Cast->getOperand(0));
      Access->setOperand(
          0, Convert(B, (Skips ? Cast : Access)->getOperand(0), Word));
      if (Skips && Cast->use_empty())
        Cast->eraseFromParent();
      return;
    }
    Instruction *Read = Access;
    if (Carries && Access->hasOneUse() &&
        isa<PtrToIntInst>(Access->user_back()) &&
        Access->user_back()->getType()->isIntegerTy(64))
      Read = Access->user_back();
    retypeResult(Access, Word, Read, Convert);
  }

  /// A member that is shorter than its word would keep the local in memory.
  void widen(Instruction *Access, uint64_t Shift) {
    Type *T = getLoadStoreType(Access);
    Value *Address = getLoadStorePointerOperand(Access);
    auto *Local = dyn_cast<AllocaInst>(Address->stripInBoundsConstantOffsets());
    uint64_t Bits = T->getPrimitiveSizeInBits();
    if (!Local || Local->getAlign() < 8 || F.hasOptNone() ||
        Access->isVolatile() || !(T->isIntegerTy() || T->isFloatTy()) ||
        Bits % 8 || 8 * Shift + Bits > 64)
      return;
    auto [Entry, New] = IsPrivate.try_emplace(Local);
    if (New)
      Entry->second = staysPrivate(Local);
    if (!Entry->second)
      return;
    IRBuilder<> B(Access);
    Type *Whole = B.getInt64Ty(), *Part = B.getIntNTy(Bits);
    Value *Start = B.CreateInBoundsPtrAdd(Address, B.getInt64(-Shift));
    Value *Old =
        B.CreatePtrToInt(B.CreateAlignedLoad(Word, Start, Align(8)), Whole);
    if (isa<LoadInst>(Access))
      return replace(Access,
                     B.CreateBitCast(
                         B.CreateTrunc(B.CreateLShr(Old, 8 * Shift), Part), T));
    Value *Stored = B.CreateShl(
        B.CreateZExt(B.CreateBitCast(Access->getOperand(0), Part), Whole),
        8 * Shift);
    Value *Kept = B.CreateAnd(B.CreateFreeze(Old),
                              ~(maskTrailingOnes<uint64_t>(Bits) << 8 * Shift));
    B.CreateAlignedStore(B.CreateIntToPtr(B.CreateOr(Kept, Stored), Word),
                         Start, Align(8));
    Access->eraseFromParent();
  }

  void splitIfCarrying(Instruction *Access, const Place &At) {
    IRBuilder<> B(Access);
    Type *T = getLoadStoreType(Access);
    bool Wide = T->isIntegerTy();
    Type *Parts = Wide ? ArrayType::get(B.getInt64Ty(), 2) : T;
    uint64_t Size = DL.getTypeAllocSize(T);
    auto *Store = dyn_cast<StoreInst>(Access);
    if (Size > MaxSplitBytes ||
        (At.Holders.empty() &&
         (Size != 16 || !(Store ? isUntypedEnd(Store->getValueOperand())
                                : any_of(Access->users(), isUntypedEnd)))))
      return;
    bool Carries = false;
    forEachField(Parts, DL, [&](Type *Field, auto, uint64_t Offset) {
      Carries |= mayCarryUnion(At, Offset, Field);
    });
    if (!Carries)
      return;

    Value *Address = getLoadStorePointerOperand(Access);
    Value *Whole = Store ? Store->getValueOperand() : Constant::getNullValue(T);
    forEachField(Parts, DL, [&](Type *Field, auto Path, uint64_t Offset) {
      // An integer on a plain reference carries that too.
      bool Carried = mayCarryUnion(At, Offset, Field) ||
                     (Field->isIntegerTy(64) && Known.kindAt(At, Offset));
      Value *Part = B.CreateInBoundsPtrAdd(Address, B.getInt64(Offset));
      Align Aligned = commonAlignment(getLoadStoreAlignment(Access), Offset);
      if (Store) {
        Value *V = Wide ? B.CreateTrunc(B.CreateLShr(Whole, Offset * 8), Field)
                        : B.CreateExtractValue(Whole, Path);
        B.CreateAlignedStore(Carried ? convertCarrier(B, V, Word) : V, Part,
                             Aligned, Access->isVolatile());
        return;
      }
      Value *V = B.CreateAlignedLoad(Carried ? Word : Field, Part, Aligned,
                                     Access->isVolatile());
      V = Carried ? convertCarrier(B, V, Field) : V;
      Whole =
          Wide ? B.CreateOr(B.CreateShl(B.CreateZExt(V, T), Offset * 8), Whole)
               : B.CreateInsertValue(Whole, V, Path);
    });
    replace(Access, Whole);
  }

  static constexpr uint64_t MaxSplitBytes = 64 * 1024;

  Function &F;
  const DataLayout &DL;
  UnionTypes &Unions;
  Places Known;
  Type *Word;
  DenseMap<AllocaInst *, bool> IsPrivate;
};

} // namespace

void retypeUnionAccesses(Function &F, UnionTypes &Unions) {
  AccessRetyper(F, Unions).run();
}

} // namespace seedpoint
