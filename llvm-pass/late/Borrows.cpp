// C++ reaches an object's members through `this` and `T &`, which are plain
// addresses. sp_borrow gives one that stays valid while the program uses it: it
// is a pin at each call across which it is live, in a register or in a local.
//
// An object also owns memory, as a container member owns its elements. So a
// pointer that was read through the address keeps the address live.
#include "late/Boundary.h"
#include "late/Pins.h"
#include "support/Callees.h"
#include "support/LiveRanges.h"
#include "support/Managed.h"
#include "support/Opaque.h"
#include "support/RawArguments.h"

namespace seedpoint {
namespace {

/// On a function that may put a borrowed address in its caller's memory.
constexpr StringLiteral LendsAttribute = "seedpoint-lends";

bool holdsPlainPointer(const Type *T) {
  return isInSpace(T, 0) ||
         (T->isAggregateType() && any_of(T->subtypes(), holdsPlainPointer));
}

/// The uses of a value, and of the plain pointers that are made from it or read
/// through it. An offset may leave the object, so it is `Origin` that is kept.
SmallVector<const Use *> dependentUses(Instruction *Origin,
                                       const DominatorTree &Tree) {
  SmallVector<const Use *> Uses;
  SmallSetVector<Instruction *, 16> Derived;
  Derived.insert(Origin);
  for (size_t Next = 0; Next < Derived.size(); ++Next)
    for (const Use &U : Derived[Next]->uses()) {
      if (!Tree.dominates(Origin, U))
        continue;
      Uses.push_back(&U);
      if (holdsPlainPointer(U.getUser()->getType()))
        Derived.insert(cast<Instruction>(U.getUser()));
    }
  return Uses;
}

/// Whether a callee cannot have said what it does with borrowed addresses: it
/// is in another file, or in a recursion with its caller.
bool isUnknown(CallBase &Call, const TargetLibraryInfo &Library) {
  Function *Callee = calleeOf(Call);
  if (Callee && !Callee->isDeclaration())
    return isInstrumented(*Callee) &&
           (Callee == Call.getFunction() ||
            !Callee->hasFnAttribute(LoweredAttribute));
  return mayCollect(Call) && !isRuntimeCall(Call) &&
         !isLibraryCall(Call, Library) && !Call.returnDoesNotAlias();
}

bool lendsToCaller(Instruction &I, const RawArguments &Raw,
                   function_ref<bool(CallBase &)> Lends) {
  auto IsBorrowed = [&](Value *V) { return Raw.mayBeAddress(V); };
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return IsBorrowed(Store->getValueOperand()) &&
           isCallersMemory(Store->getPointerOperand());
  auto *Call = dyn_cast<CallBase>(&I);
  return Call && any_of(Call->args(), isCallersMemory) &&
         (Lends(*Call) || any_of(Call->args(), IsBorrowed));
}

class BorrowPinner {
public:
  BorrowPinner(Function &F, PinsByCall &Pins)
      : Tree(F), Loops(Tree), Calls(collectingCalls(F)), Between(Calls),
        Pins(Pins) {}

  void pinValue(Instruction *Address) {
    forEachCall(Address, dependentUses(Address, Tree),
                [&](CallPins &At) { At.Words.insert(Address); });
  }

  /// What a callee returns may be owned by an object that it was given.
  void pinOwners(CallBase &Call) {
    IRBuilder<> B(&Call);
    SmallVector<Value *, 2> Owners;
    for (Value *Argument : Call.args())
      if (addressTakenFrom(Argument))
        Owners.push_back(Argument);
      else if (containsManaged(Argument->getType()))
        for (Value *Managed : extractManaged(B, Argument))
          if (!isa<Constant>(Managed))
            Owners.push_back(B.CreatePtrToInt(Managed, B.getInt64Ty()));
    if (Owners.empty())
      return;
    auto Add = [&](CallPins &At) {
      At.Words.insert(Owners.begin(), Owners.end());
    };
    bool IsLive = false;
    forEachCall(&Call, dependentUses(&Call, Tree), [&](CallPins &At) {
      IsLive = true;
      Add(At);
    });
    // The addresses must still be right when the call returns.
    if (IsLive && mayCollect(Call))
      Add(Pins[&Call]);
  }

  void pinLocal(AllocaInst *Local) {
    auto Uses = dependentUses(Local, Tree);
    auto Add = [&](CallPins &At) { At.Locals.insert(Local); };
    // Once other memory has its address, the local's own uses show too little.
    auto IsStored = [&](const Use *U) {
      return isa<StoreInst>(U->getUser()) && U->getOperandNo() == 0 &&
             getUnderlyingObject(U->get(), 0) == Local;
    };
    auto IsMarker = [](User *U) {
      return cast<Instruction>(U)->isLifetimeStartOrEnd();
    };
    Instruction *Start = startOfLife(Local);
    if (none_of(Uses, IsStored) || any_of(Local->users(), IsMarker))
      return forEachCall(Start, Uses, Add);
    for (Instruction *Call : Calls)
      if (Call == Start || Tree.dominates(Start, Call))
        Add(Pins[cast<CallBase>(Call)]);
  }

private:
  /// A place before which the local holds nothing that is used later.
  Instruction *startOfLife(AllocaInst *Local) const {
    if (!Local->isStaticAlloca())
      return Local;
    Instruction *First = nullptr;
    for (const Use &U : Local->uses())
      First = First ? Tree.findNearestCommonDominator(First, placeOfUse(U))
                    : placeOfUse(U);
    // A value may be carried round a loop, unless each trip sets it first.
    Loop *Inner = Loops.getLoopFor(First->getParent());
    if (!Inner || (isa<StoreInst, CallBase>(First) &&
                   is_contained(First->operands(), Local)))
      return First;
    BasicBlock *Header = Inner->getOutermostLoop()->getHeader();
    return Tree[Header]->getIDom()->getBlock()->getTerminator();
  }

  /// The calls that make one of `Uses`, or lie between `Start` and one.
  void forEachCall(Instruction *Start, ArrayRef<const Use *> Uses,
                   function_ref<void(CallPins &)> Visit) {
    uint64_t Budget = UINT64_MAX;
    Between.forEach(Start, Uses, Budget, [&](Instruction *Point) {
      Visit(Pins[cast<CallBase>(Point)]);
      return true;
    });
    for (const Use *U : Uses)
      if (auto *Call = dyn_cast<CallBase>(U->getUser());
          Call && mayCollect(*Call) && !Call->isMustTailCall())
        Visit(Pins[Call]);
  }

  DominatorTree Tree;
  LoopInfo Loops;
  SmallVector<Instruction *, 16> Calls;
  LiveRanges Between;
  PinsByCall &Pins;
};

} // namespace

// Unoptimised code reloads a parameter at each use.
bool isCallersMemory(Value *Pointer) {
  return isInSpace(Pointer->getType(), 0) &&
         isa<Argument, LoadInst>(getUnderlyingObject(Pointer, 0));
}

void lowerBorrows(Function &F) {
  for (CallInst *Call : collect<CallInst>(F)) {
    if (!isCallTo(Call, EntryPoint::sp_borrow) || Call->arg_size() != 1 ||
        !isManaged(Call->getArgOperand(0)->getType()))
      continue;
    IRBuilder<> B(Call);
    CallInst *Cast =
        createOpaque(B, Opaque::Cast, Call->getType(), Call->getArgOperand(0));
    Cast->addFnAttr(Attribute::get(F.getContext(), BorrowsAttribute));
    replace(Call, Cast);
  }
}

void pinBorrowedAddresses(Function &F, const TargetLibraryInfo &Library,
                          PinsByCall &Pins) {
  if (!findEntryPoint(*F.getParent(), EntryPoint::sp_borrow))
    return;
  auto Lends = [&](CallBase &Call) {
    return Call.hasFnAttr(LendsAttribute) ||
           (isUnknown(Call, Library) && any_of(Call.args(), [](Value *V) {
              return containsManaged(V->getType());
            }));
  };
  RawArguments Raw(
      F,
      [&](Instruction &I) {
        auto *Call = dyn_cast<CallBase>(&I);
        return givesBorrowedAddress(&I) ||
               (Call && holdsPlainPointer(I.getType()) &&
                isUnknown(*Call, Library));
      },
      Lends);
  if (any_of(instructions(F),
             [&](Instruction &I) { return lendsToCaller(I, Raw, Lends); }))
    F.addFnAttr(LendsAttribute);
  if (Raw.empty())
    return;
  BorrowPinner Pinner(F, Pins);
  for (Value *Address : Raw.addresses()) {
    auto *Offset = dyn_cast<GetElementPtrInst>(Address);
    if (!isManaged(Address->getType()) &&
        !(Offset && Raw.mayBeAddress(Offset->getPointerOperand())))
      Pinner.pinValue(cast<Instruction>(Address));
    if (auto *Call = dyn_cast<CallBase>(Address);
        Call && holdsPlainPointer(Call->getType()) &&
        opaqueKind(Call) == Opaque::None)
      Pinner.pinOwners(*Call);
  }
  for (AllocaInst *Local : Raw.holders())
    Pinner.pinLocal(Local);

  // The result may be such an address, or have been read through one.
  if (holdsPlainPointer(F.getReturnType()) ||
      any_of(collect<ReturnInst>(F), [&](ReturnInst *Return) {
        return Raw.mayBeAddress(Return->getReturnValue());
      }))
    F.addFnAttr(BorrowsAttribute);
}

} // namespace seedpoint
