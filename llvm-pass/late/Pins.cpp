// A raw address keeps its object alive and in place for the call that it is
// passed to. So the call's record lists it. If that call was inlined, each
// safepoint that is left of it lists the address instead.
//
// An address may also reach a call in a local, as in an iovec or a z_stream.
// That local is listed from where it is filled to the last call that is given
// it, since the optimiser leaves no trace of an inlined call that took it.
#include "late/Pins.h"

#include "late/Boundary.h"
#include "late/Runtime.h"
#include "late/Unions.h"
#include "support/AddressFlow.h"
#include "support/Callees.h"
#include "support/LiveRanges.h"
#include "support/Managed.h"
#include "support/Opaque.h"
#include "support/RawArguments.h"
#include "support/Records.h"

namespace seedpoint {
namespace {

bool beginsHold(const Value *V) {
  return opaqueKind(V) == Opaque::Hold && !V->getType()->isVoidTy();
}

/// A function of another file may return an address that it has just taken.
bool mayGiveAddress(Instruction &I, const TargetLibraryInfo &Library) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || !mayCollect(I) || isRuntimeCall(*Call) ||
      isLibraryCall(*Call, Library) || Call->returnDoesNotAlias())
    return false;
  auto IsPointer = [](Type *T) { return isInSpace(T, 0); };
  Function *Callee = calleeOf(*Call);
  return (!Callee || Callee->isDeclaration()) &&
         (IsPointer(I.getType()) || any_of(I.getType()->subtypes(), IsPointer));
}

/// On a function that may put a raw address in its caller's memory.
constexpr StringLiteral FillsAttribute = "seedpoint-fills";

/// Listing a local that has references would keep their objects in place.
bool hasReferences(AllocaInst *Local) {
  return containsManaged(Local->getAllocatedType());
}

/// A function of another file may store the address of an object that it is
/// given in a struct that it is given too.
bool mayFillLocal(CallBase &Call, const TargetLibraryInfo &Library) {
  Function *Callee = calleeOf(Call);
  if ((Callee && !Callee->isDeclaration()) || !mayCollect(Call) ||
      isRuntimeCall(Call) || isLibraryCall(Call, Library) ||
      none_of(Call.args(),
              [](Value *V) { return containsManaged(V->getType()); }))
    return false;
  bool Found = false;
  for (Value *Argument : Call.args())
    if (auto *Local = dyn_cast<AllocaInst>(getUnderlyingObject(Argument, 0))) {
      if (hasReferences(Local))
        return false;
      Found |= Local->getAllocatedType()->isAggregateType();
    }
  return Found;
}

/// The calls that may collect on any path from one of Starts, in the given
/// direction, for as long as the local lives.
SmallSetVector<CallBase *, 8> callsFrom(ArrayRef<Instruction *> Starts,
                                        AllocaInst *Local, bool Forwards) {
  SmallSetVector<CallBase *, 8> Calls;
  SmallPtrSet<Instruction *, 32> Seen;
  SmallVector<Instruction *> Work;
  auto GoOn = [&](Instruction *I) {
    if (Instruction *Next = Forwards ? I->getNextNode() : I->getPrevNode())
      Work.push_back(Next);
    else if (Forwards)
      for (BasicBlock *Block : successors(I->getParent()))
        Work.push_back(&Block->front());
    else
      for (BasicBlock *Block : predecessors(I->getParent()))
        Work.push_back(&Block->back());
  };
  for_each(Starts, GoOn);
  while (!Work.empty()) {
    Instruction *I = Work.pop_back_val();
    if (I == Local || !Seen.insert(I).second ||
        (I->isLifetimeStartOrEnd() && is_contained(I->operands(), Local)))
      continue;
    if (isa<CallBase>(I) && mayCollect(*I))
      Calls.insert(cast<CallBase>(I));
    GoOn(I);
  }
  return Calls;
}

void pinArguments(Function &F, const RawArguments &Raw, bool Certain,
                  PinsByCall &Pins) {
  if (Raw.empty())
    return;
  MapVector<AllocaInst *, SmallVector<Instruction *, 2>> Receivers;
  for (Instruction *Point : collectingCalls(F)) {
    auto &Call = *cast<CallBase>(Point);
    // An interpreter may depend on its jumps from one handler to the next.
    Function *Callee = calleeOf(Call);
    if (isSite(Call) || Call.isMustTailCall() ||
        (!Certain && isInTailPosition(Call) &&
         (!Callee || !Callee->isDeclaration())))
      continue;
    for (Value *Argument : Call.args()) {
      if (Raw.mayBeAddress(Argument))
        Pins[&Call].Words.insert(Argument);
      for (AllocaInst *Local : Raw.localsReachedFrom(Argument))
        if (Local->isStaticAlloca() || Local->getParent() == Call.getParent() ||
            Local == getUnderlyingObject(Argument, 0)) {
          Pins[&Call].Locals.insert(Local);
          Receivers[Local].push_back(&Call);
        }
    }
  }
  for (auto &[Local, Calls] : Receivers) {
    if (!Certain && hasReferences(Local))
      continue;
    auto Filled = callsFrom(Raw.fillsOf(Local), Local, /*Forwards=*/true);
    for (CallBase *Call : callsFrom(Calls, Local, /*Forwards=*/false))
      if (Filled.contains(Call))
        Pins[Call].Locals.insert(Local);
  }
}

/// A copy has no use but the end of its call, unless the optimiser merged two.
void pinAcrossInlinedCalls(Function &F, PinsByCall &Pins) {
  SmallSetVector<Value *, 8> Copies;
  for (Instruction &I : instructions(F))
    if (beginsHold(&I))
      Copies.insert(&I);
  if (Copies.empty())
    return;
  LiveRanges Between(collectingCalls(F));
  for (size_t I = 0; I < Copies.size(); ++I) {
    Value *Copy = Copies[I];
    for (User *Merge : Copy->users())
      if (!Merge->getType()->isVoidTy())
        Copies.insert(Merge);
    uint64_t Budget = UINT64_MAX;
    Between.forEach(
        Copy, to_vector_of<const Use *>(make_pointer_range(Copy->uses())),
        Budget, [&](Instruction *Point) {
          Pins[cast<CallBase>(Point)].Words.insert(
              beginsHold(Copy) ? cast<User>(Copy)->getOperand(0) : Copy);
          return true;
        });
  }
}

void addWords(IRBuilder<> &B, Value *V, RootList &Roots) {
  Type *T = V->getType();
  if (T->isPointerTy() || T->isIntegerTy(64))
    return Roots.add(Tag::Pin, V);
  if (T->isIntegerTy(128)) {
    addWords(B, B.CreateTrunc(V, B.getInt64Ty()), Roots);
    addWords(B, B.CreateTrunc(B.CreateLShr(V, 64), B.getInt64Ty()), Roots);
  } else if (T->isAggregateType()) {
    forEachField(T, B.GetInsertBlock()->getDataLayout(),
                 [&](Type *Field, ArrayRef<unsigned> Path, uint64_t) {
                   if (!isManaged(Field))
                     addWords(B, B.CreateExtractValue(V, Path), Roots);
                 });
  }
}

/// The bounds are copies, so that they are spilled as values even if a later
/// pass moves the local.
void addLocal(IRBuilder<> &B, AllocaInst *Local, RootList &Roots) {
  Value *Count = B.CreateZExtOrTrunc(Local->getArraySize(), B.getInt64Ty());
  Roots.add(Tag::PinsBegin, createOpaqueCopy(B, Local));
  Roots.add(Tag::PinsEnd,
            createOpaqueCopy(
                B, B.CreateGEP(Local->getAllocatedType(), Local, Count)));
}

} // namespace

SmallVector<Instruction *> unheldAddresses(Function &F,
                                           ArrayRef<Instruction *> Sources) {
  SmallSetVector<Value *, 8> Held;
  for (Instruction &I : instructions(F))
    if (beginsHold(&I))
      Held.insert(I.getOperand(0));
  AddressFlow Flow(Held.empty() ? ArrayRef<Instruction *>() : Sources);
  for (size_t I = 0; I < Held.size(); ++I)
    if (auto *Step = dyn_cast<Instruction>(Held[I]))
      for (const Use &U : Step->operands())
        if (Flow.carries(U))
          Held.insert(U.get());
  return to_vector(make_filter_range(
      Sources, [&](Instruction *Source) { return !Held.contains(Source); }));
}

void pinAddresses(Function &F, const TargetLibraryInfo &Library,
                  bool ModuleUsesHeap) {
  PinsByCall Pins;
  auto Fills = [](CallBase &Call) { return Call.hasFnAttr(FillsAttribute); };
  RawArguments Taken(F, givesAddress, Fills);
  pinArguments(F, Taken, /*Certain=*/true, Pins);
  if (Taken.fillsOtherMemory() ||
      any_of(collect<CallBase>(F), [&](CallBase *Call) {
        return Fills(*Call) && any_of(Call->args(), isCallersMemory);
      }))
    F.addFnAttr(FillsAttribute);
  if (ModuleUsesHeap)
    pinArguments(
        F,
        RawArguments(
            F, [&](Instruction &I) { return mayGiveAddress(I, Library); },
            [&](CallBase &Call) { return mayFillLocal(Call, Library); }),
        /*Certain=*/false, Pins);
  pinAcrossInlinedCalls(F, Pins);
  forEachCarrierAcross(
      F, [&](CallBase *Call, Value *Word) { Pins[Call].Words.insert(Word); });
  pinBorrowedAddresses(F, Library, Pins);
  pinVariadicArguments(F, Library, ModuleUsesHeap, Pins);

  // One call's result may be another's pin, so all lists are made before any
  // call is replaced.
  SmallVector<SmallVector<WeakTrackingVH, 4>> Lists;
  for (auto &[Call, Pinned] : Pins) {
    IRBuilder<> B(Call);
    RootList Roots;
    for (Value *Word : Pinned.Words)
      addWords(B, Word, Roots);
    for (AllocaInst *Local : Pinned.Locals)
      if (Local->getParent() != Call->getParent() || Local->comesBefore(Call))
        addLocal(B, Local, Roots);
    for (auto [Begin, End] : Pinned.Ranges) {
      Roots.add(Tag::PinsBegin, Begin);
      Roots.add(Tag::PinsEnd, End);
    }
    Lists.emplace_back(Roots.begin(), Roots.end());
  }
  for (auto [Entry, List] : zip(Pins, Lists)) {
    CallBase *Call = Entry.first;
    SmallVector<OperandBundleDef, 2> Bundles;
    Call->getOperandBundlesAsDefs(Bundles);
    Bundles.emplace_back(PinsBundle.str(),
                         std::vector<Value *>(List.begin(), List.end()));
    CallBase *New = CallBase::Create(Call, Bundles, Call->getIterator());
    if (auto *Plain = dyn_cast<CallInst>(New))
      Plain->setTailCall(false);
    takePlaceOf(*Call, *New);
  }
  for (CallInst *Call : collect<CallInst>(F))
    if (opaqueKind(Call) == Opaque::Hold)
      replace(Call, Call->getArgOperand(0));
}

} // namespace seedpoint
