// The collector believes a union's tag, but a function may fill in a member,
// collect, and only then set the tag:
//
//   node->as.pair.a = parse(); node->as.pair.b = parse(); node->kind = PAIR;
//
// So each word that is written ahead of its tag is also kept in an ambiguous
// local, which holds its object in place, and gets its barrier again once the
// tag is set. That changes nothing that the program can see. A member that is
// written beside a tag that does not select it is refused.
//
// Where the function shows no tag for a member that it writes, or whose address
// it gives away, it tests the tag. If that does not select the member, the
// runtime believes no tag from then on. So too if a number is written ahead of
// its tag, while the old tag still calls that word a reference.
#include "early/Places.h"
#include "support/Callees.h"
#include "support/Managed.h"
#include "support/Refusal.h"

#include "llvm/Support/KnownBits.h"

namespace seedpoint {
namespace {

constexpr uint64_t MostWords = 16;
/// How far a search for a tag goes from a member's store.
constexpr unsigned MostInstructions = 2000;

/// A store or a copy, and the bytes that it writes.
struct Write {
  Value *Address = nullptr;
  uint64_t Size = 0;
  Place At;
  /// What the offsets start from, or the local that it was read from.
  Value *Variable = nullptr;
};

/// Whether a store is to a bit-field that lies beside this bit of its unit.
bool keepsBit(Instruction &I, uint64_t Bit) {
  using namespace PatternMatch;
  const APInt *Kept;
  auto Unit = m_And(m_Load(m_Value()), m_APInt(Kept));
  return isa<StoreInst>(I) &&
         match(I.getOperand(0), m_CombineOr(m_Or(Unit, m_Value()), Unit)) &&
         Bit < Kept->getBitWidth() && (*Kept)[Bit];
}

class LateTags {
public:
  LateTags(Function &F, UnionTypes &Unions)
      : F(F), DL(F.getDataLayout()), Unions(Unions), Known(DL, Unions),
        Word(slotType(F.getContext(), SP_SLOT_AMBIGUOUS)) {}

  void run() {
    for (Instruction &I : instructions(F))
      describe(I);
    for (auto &[I, W] : Writes)
      for (auto [Shown, Offset] : W.At.Holders)
        if (Type *Holder = Unions.holderOfCases(Shown);
            Holder && !staysAmbiguous(W.At.Base)) {
          Member M = {I, W, Holder, Offset % DL.getTypeAllocSize(Shown),
                      Holder == Shown};
          mayWriteReference(*I) ? examine(M) : examineNumber(M);
        }
    for (Instruction &I : instructions(F))
      for (Use &U : I.operands())
        if (givesAway(U))
          examineAddress(I, U.get());
    for_each(Fixes, [&](const Fix &Each) { apply(Each); });
    for_each(reverse(Tests), [&](const TagTest &Each) { apply(Each); });
  }

private:
  /// A write to a member, `Offset` bytes into a `Holder`.
  struct Member {
    Instruction *I;
    const Write &W;
    Type *Holder;
    uint64_t Offset;
    /// Otherwise only the member's type is seen, which may be in no union.
    bool IsCertain;
  };
  /// The words at these distances from a write wait for those stores of a tag.
  struct Fix {
    Instruction *I;
    SmallVector<uint64_t, 2> Words;
    SmallVector<Instruction *, 1> Tags;
  };

  /// Before `I`, the tag must select the slot that is `Slot` bytes into a
  /// `Holder`, or for a number must not. `Address` is `Offset` bytes into that.
  struct TagTest {
    Instruction *I;
    Value *Address;
    Type *Holder;
    uint64_t Offset, Slot;
    bool IsNumber = false;
  };

  void describe(Instruction &I) {
    Write W;
    if (auto *Store = dyn_cast<StoreInst>(&I))
      W = {Store->getPointerOperand(),
           DL.getTypeStoreSize(Store->getValueOperand()->getType())
               .getKnownMinValue(),
           {}};
    else if (auto *Copy = dyn_cast<MemTransferInst>(&I);
             Copy && isa<ConstantInt>(Copy->getLength()))
      W = {Copy->getRawDest(),
           cast<ConstantInt>(Copy->getLength())->getZExtValue(),
           {}};
    else
      return;
    W.At = Known.locate(W.Address);
    if (!W.At.Base)
      return;
    auto *Load = dyn_cast<LoadInst>(W.At.Base);
    W.Variable = Load && isa<AllocaInst>(Load->getPointerOperand())
                     ? Load->getPointerOperand()
                     : W.At.Base;
    Writes[&I] = std::move(W);
  }

  static bool mayWriteReference(Instruction &I) {
    return !isa<StoreInst>(I) || (containsManaged(I.getOperand(0)->getType()) &&
                                  !isa<Constant>(I.getOperand(0)));
  }

  bool staysAmbiguous(Value *Base) const {
    auto *Local = dyn_cast<AllocaInst>(Base);
    return Local && !mayBeExact(*Local);
  }

  bool hasSlotAt(const UnionTypes::Case &C, uint64_t Offset) {
    return Offset >= C.Offset && Slots(Unions.withAmbiguousWords(C.Member), DL)
                                     .kindAt(Offset - C.Offset);
  }

  /// The case whose tag `I` writes, in the same object as `M`, if it does.
  const UnionTypes::Case *tagWrittenBy(Instruction &I, const Member &M,
                                       uint64_t Slot) {
    const auto *Found = Writes.find(&I);
    if (Found == Writes.end() || Found->second.Variable != M.W.Variable ||
        isa<LoadInst>(Found->second.At.Base) != isa<LoadInst>(M.W.At.Base))
      return nullptr;
    uint64_t Start = Found->second.At.Offset - (M.W.At.Offset - M.Offset);
    for (const UnionTypes::Case &C : Unions.casesOf(M.Holder))
      if (C.TagOffset / 8 - Start < Found->second.Size && hasSlotAt(C, Slot) &&
          !keepsBit(I, C.TagOffset - 8 * Start))
        return &C;
    return nullptr;
  }

  /// Whether the tag that is stored selects the slot, if it is a constant.
  std::optional<bool> selects(Instruction &Tag, const UnionTypes::Case &Written,
                              const Member &M, uint64_t Slot) {
    uint64_t Start = Writes[&Tag].At.Offset - (M.W.At.Offset - M.Offset);
    if (!isa<StoreInst>(Tag) || !Tag.getOperand(0)->getType()->isIntegerTy())
      return std::nullopt;
    KnownBits Stored = computeKnownBits(Tag.getOperand(0), DL);
    uint64_t Shift = Written.TagOffset - 8 * Start;
    if (Shift + Written.TagBits > Stored.getBitWidth())
      return std::nullopt;
    KnownBits Value = Stored.extractBits(Written.TagBits, Shift);
    if (!Value.isConstant())
      return std::nullopt;
    uint64_t Number = Value.getConstant().getZExtValue();
    return any_of(Unions.casesOf(M.Holder), [&](const UnionTypes::Case &C) {
      return C.TagOffset == Written.TagOffset && C.Tag == Number &&
             hasSlotAt(C, Slot);
    });
  }

  /// Whether `I` makes the variable point at another object.
  bool repoints(Instruction &I, const Member &M) {
    return isa<StoreInst>(I) && isa<LoadInst>(M.W.At.Base) &&
           I.getOperand(1) == M.W.Variable;
  }

  /// What the last tag that was set in this block says of the slot.
  std::optional<bool> selectedBefore(const Member &M, uint64_t Slot,
                                     bool &IsSet) {
    unsigned Budget = MostInstructions;
    for (Instruction *I = M.I->getPrevNode(); I && Budget-- && !repoints(*I, M);
         I = I->getPrevNode())
      if (const auto *Written = tagWrittenBy(*I, M, Slot)) {
        IsSet = true;
        return selects(*I, *Written, M, Slot);
      }
    return std::nullopt;
  }

  /// What follows a member's store.
  struct NextTags {
    bool OnSomePath = false, OnEveryPath = true, Contradicted = false;
    /// Whether one comes before any point that may collect.
    bool AtOnce = false;
  };

  /// Finds the next stores of the tag. Those that follow a point that may
  /// collect go in `Late`.
  NextTags findNextTags(const Member &M, uint64_t Slot,
                        SmallVectorImpl<Instruction *> &Late) {
    SmallSetVector<PointerIntPair<Instruction *, 1, bool>, 8> Starts;
    Starts.insert({M.I->getNextNode(), false});
    unsigned Budget = MostInstructions;
    NextTags Found;
    for (size_t Next = 0; Next < Starts.size(); ++Next) {
      bool Collected = Starts[Next].getInt();
      for (Instruction *I = Starts[Next].getPointer(); I;
           I = I->getNextNode(), --Budget) {
        if (!Budget || repoints(*I, M) || isa<ReturnInst>(I) ||
            I == M.W.At.Base) {
          Found.OnEveryPath = false;
          break;
        }
        if (const auto *Written = tagWrittenBy(*I, M, Slot)) {
          bool Deselects = selects(*I, *Written, M, Slot) == false;
          Found.Contradicted |= !Next && !Collected && Deselects;
          if (Collected && !Deselects && !is_contained(Late, I))
            Late.push_back(I);
          Found.AtOnce |= !Collected;
          Found.OnSomePath = true;
          Found.OnEveryPath &= !Deselects;
          break;
        }
        Collected |= mayCollect(*I);
        // Any later block may be in a loop, and so follow a poll.
        if (I->isTerminator())
          for (BasicBlock *Block : successors(I))
            Starts.insert({&Block->front(), true});
      }
    }
    return Found;
  }

  void examine(const Member &M) {
    Fix Needed{M.I, {}, {}};
    for (uint64_t At = -M.Offset % 8;
         At + 8 <= std::min(M.W.Size, 8 * MostWords); At += 8)
      if (any_of(Unions.casesOf(M.Holder), [&](const UnionTypes::Case &C) {
            return hasSlotAt(C, M.Offset + At);
          }))
        Needed.Words.push_back(At);
    if (Needed.Words.empty())
      return;
    uint64_t Slot = M.Offset + Needed.Words[0];
    // A copy of the whole value brings its tag.
    if (tagWrittenBy(*M.I, M, Slot))
      return;
    bool SetBefore = false;
    std::optional<bool> Before = selectedBefore(M, Slot, SetBefore);
    if (Before == true)
      return;
    NextTags Later = findNextTags(M, Slot, Needed.Tags);
    bool IsStore = isa<StoreInst>(M.I);
    if (IsStore && M.IsCertain &&
        (Later.Contradicted || (Before && !Later.OnSomePath)))
      return refuse(M.I,
                    "a reference is stored in a union whose tag is set to a "
                    "value that does not select it",
                    "add that tag to the member's SP_WHEN");
    if (!Needed.Tags.empty())
      Fixes.push_back(std::move(Needed));
    // A copy of a union beside its tag is as likely to be of a number.
    if (!Later.OnEveryPath && (IsStore || !SetBefore))
      Tests.push_back({M.I, M.W.Address, M.Holder, M.Offset, Slot});
  }

  void examineNumber(const Member &M) {
    // A constant that fills its word is no object's address.
    if (isa<Constant>(M.I->getOperand(0)) && M.W.Size % 8 == 0)
      return;
    for (uint64_t Slot = alignDown(M.Offset, 8);
         Slot < M.Offset + std::min(M.W.Size, 8 * MostWords); Slot += 8) {
      if (none_of(Unions.casesOf(M.Holder),
                  [&](const auto &C) { return hasSlotAt(C, Slot); }) ||
          tagWrittenBy(*M.I, M, Slot))
        continue;
      bool SetBefore = false;
      selectedBefore(M, Slot, SetBefore);
      SmallVector<Instruction *, 1> Late;
      if (!SetBefore && !findNextTags(M, Slot, Late).AtOnce)
        Tests.push_back(
            {M.I, M.W.Address, M.Holder, M.Offset, Slot, /*IsNumber=*/true});
    }
  }

  static bool givesAway(const Use &U) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    return isa<GEPOperator>(U.get()) &&
           (Call ? !isa<IntrinsicInst>(Call) && !isRuntimeCall(*Call)
                 : isa<StoreInst, ReturnInst>(U.getUser()) &&
                       U.getOperandNo() == 0);
  }

  /// Whoever has a member's address may write it, and cannot see the tag.
  void examineAddress(Instruction &I, Value *Address) {
    Place At = Known.locate(Address);
    if (!At.Base || staysAmbiguous(At.Base))
      return;
    uint64_t Size =
        DL.getTypeAllocSize(cast<GEPOperator>(Address)->getResultElementType());
    for (auto [Shown, Start] : At.Holders) {
      Type *Holder = Unions.holderOfCases(Shown);
      // The address of a whole value is no member's.
      if (!Holder || Size >= DL.getTypeAllocSize(Shown))
        continue;
      Start %= DL.getTypeAllocSize(Shown);
      for (const UnionTypes::Case &C : Unions.casesOf(Holder))
        if (hasSlotAt(C, Start)) {
          Tests.push_back({&I, Address, Holder, Start, Start});
          break;
        }
    }
  }

  void apply(const TagTest &Test) {
    IRBuilder<> B(Test.I);
    Value *Selected = B.getFalse();
    std::map<uint64_t, Value *> Tags;
    for (const UnionTypes::Case &C : Unions.casesOf(Test.Holder)) {
      if (!hasSlotAt(C, Test.Slot))
        continue;
      Value *&Tag = Tags[C.TagOffset];
      if (!Tag) {
        uint64_t Shift = C.TagOffset % 8;
        Value *Unit = B.CreateAlignedLoad(
            B.getIntNTy(alignTo(Shift + C.TagBits, 8)),
            B.CreatePtrAdd(Test.Address,
                           B.getInt64(C.TagOffset / 8 - Test.Offset)),
            Align(1));
        // A local's tag may not have been set yet.
        Tag = B.CreateTrunc(B.CreateLShr(B.CreateFreeze(Unit), Shift),
                            B.getIntNTy(C.TagBits));
      }
      Selected = B.CreateOr(B.CreateICmpEQ(Tag, B.getIntN(C.TagBits, C.Tag)),
                            Selected);
    }
    B.SetInsertPoint(SplitBlockAndInsertIfThen(
        Test.IsNumber ? Selected : B.CreateNot(Selected), Test.I->getIterator(),
        false, MDBuilder(F.getContext()).createUnlikelyBranchWeights()));
    CallInst *Note = B.CreateCall(
        declareEntryPoint(*F.getParent(), EntryPoint::sp_note_untagged,
                          FunctionType::get(B.getVoidTy(), false)));
    Note->setDoesNotThrow();
    Note->setOnlyAccessesInaccessibleMemory();
    Note->addFnAttr(Attribute::WillReturn);
  }

  void apply(const Fix &Needed) {
    const Write &W = Writes[Needed.I];
    for (uint64_t Distance : Needed.Words) {
      AllocaInst *Held = createEntryAlloca(F, Word, "untagged");
      auto Read = [&](IRBuilder<> &B, Value *Address) {
        return B.CreateAlignedLoad(Word, Address, Align(8),
                                   /*isVolatile=*/true);
      };
      BuilderAfter B(Needed.I);
      B.CreateStore(Read(B, B.CreatePtrAdd(W.Address, B.getInt64(Distance))),
                    Held, /*isVolatile=*/true);
      for (Instruction *Tag : Needed.Tags) {
        const Write &Set = Writes[Tag];
        BuilderAfter After(Tag);
        Value *Slot = After.CreatePtrAdd(
            Set.Address,
            After.getInt64(W.At.Offset + Distance - Set.At.Offset));
        After.CreateAlignedStore(Read(After, Slot), Slot, Align(8),
                                 /*isVolatile=*/true);
        After.CreateStore(Constant::getNullValue(Word), Held,
                          /*isVolatile=*/true);
      }
    }
  }

  Function &F;
  const DataLayout &DL;
  UnionTypes &Unions;
  Places Known;
  Type *Word;
  MapVector<Instruction *, Write> Writes;
  SmallVector<Fix, 0> Fixes;
  SmallVector<TagTest, 0> Tests;
};

} // namespace

void protectLateTags(Function &F, UnionTypes &Unions) {
  if (Unions.hasCases())
    LateTags(F, Unions).run();
}

} // namespace seedpoint
