// Makes every move explicit. Each value that is live across a statepoint gets
// an alloca, and every use reads that. A statepoint either reports the alloca,
// or relocates its content and stores the result back; allocas of the second
// kind then become registers again.
//
// Around this step, for the code generator's sake:
//
// - Variadic calls, and results that do not fit two registers, go through a
//   thunk, since statepoints miscompile them. So do calls with a convention,
//   such as preserve_none, whose callee may overwrite the base pointer that
//   locates the caller's roots.
// - A collection changes memory that the program only reads, so noalias,
//   !invariant.load and immutable TBAA tags are dropped.
// - No root is left undefined, since it would report a stale register, and none
//   lives in the slot of a stack argument.
// - A frame that may have SVE locals is realigned, so that no root's offset
//   depends on the vector length.
#include "late/DebugValues.h"
#include "late/FrameRoots.h"
#include "late/Late.h"
#include "late/LiveRoots.h"
#include "support/Callees.h"
#include "support/LiveRanges.h"
#include "support/Managed.h"
#include "support/ModuleOptions.h"
#include "support/Slots.h"

#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace seedpoint {
namespace {

/// Replaces `Call` with a statepoint, and its result with a gc.result.
CallBase *createStatepoint(CallBase *Call, ArrayRef<Value *> Described,
                           ArrayRef<Value *> Live) {
  LLVMContext &Context = Call->getContext();
  IRBuilder<> B(Call);
  uint64_t ID = isSite(*Call) ? SafepointSite : OrdinaryCall;
  FunctionCallee Callee(Call->getFunctionType(), Call->getCalledOperand());
  SmallVector<Value *, 8> Arguments(Call->args());
  auto Deopt = Described.empty() ? std::nullopt : std::optional(Described);
  CallBase *Point;
  if (auto *Invoke = dyn_cast<InvokeInst>(Call))
    Point = B.CreateGCStatepointInvoke(ID, 0, Callee, Invoke->getNormalDest(),
                                       Invoke->getUnwindDest(), Arguments,
                                       Deopt, Live, "safepoint");
  else
    Point = B.CreateGCStatepointCall(ID, 0, Callee, Arguments, Deopt, Live,
                                     "safepoint");
  Point->setCallingConv(Call->getCallingConv());
  for (unsigned I = 0; I < Arguments.size(); ++I)
    for (Attribute A : Call->getAttributes().getParamAttrs(I))
      if (!A.hasAttribute(Attribute::Returned) &&
          !A.hasAttribute(Attribute::AllocatedPointer) &&
          !A.hasAttribute(Attribute::AllocAlign) &&
          !A.hasAttribute(Attribute::Writable))
        Point->addParamAttr(GCStatepointInst::CallArgsBeginPos + I, A);
  for (auto Kind : {Attribute::NoUnwind, Attribute::Cold, Attribute::StrictFP})
    if (Call->hasFnAttr(Kind))
      Point->addFnAttr(Attribute::get(Context, Kind));
  if (!Call->use_empty() || Call->isUsedByMetadata()) {
    Value *Result = BuilderAfter(Point).CreateGCResult(Point, Call->getType());
    Result->takeName(Call);
    Call->replaceAllUsesWith(Result);
  }
  Call->eraseFromParent();
  return Point;
}

class Rewriter {
public:
  Rewriter(Function &F, InjectedFault &Drop)
      : F(F), Points(collectingCalls(F)) {
    erase_if(Points, [](Instruction *Point) {
      return cast<CallBase>(Point)->getAttributes().hasFnAttr(
          UnrecordedAttribute);
    });
    if (Points.empty()) {
      followMovesInDebugInfo(F, LiveRoots(), DenseMap<Value *, AllocaInst *>());
      return;
    }
    // A region's layout belongs to this function, should anyone optimise again.
    F.removeFnAttr(Attribute::AlwaysInline);
    F.addFnAttr(Attribute::NoInline);
    LiveRoots Live = findLiveRoots(F, Points);
    DenseMap<Value *, AllocaInst *> HomeOf;
    SmallPtrSet<AllocaInst *, 16> ListedWhereLive;
    for (auto [V, Kept] : Live.Homes) {
      if (Drop.dropsNext())
        continue;
      AllocaInst *Alloca = HomeOf[V] = moveToMemory(V);
      if (Kept != Home::Region)
        ListedWhereLive.insert(Alloca);
      if (Kept == Home::Register)
        Promotable.push_back(Alloca);
      else if (isa<Argument>(V))
        keepOutOfCallersFrame(Alloca);
    }
    followMovesInDebugInfo(F, Live, HomeOf);
    // From here on values go by their allocas, since calls are replaced.
    for (Instruction *Point : Points)
      for (Value *V : Live.Across.lookup(Point)) {
        Value *Base = Live.Bases.lookup(V);
        if (HomeOf.contains(V) && Live.Homes[V] != Home::Region &&
            (!Base || HomeOf.contains(Base)))
          Roots[Point].push_back({HomeOf[V], V->getType(), Live.Homes[V],
                                  Base ? HomeOf[Base] : nullptr});
      }
    Frame = gatherFrameRoots(F, ListedWhereLive, Drop);
    // AddressSanitizer would move reported allocas into a frame of its own.
    if (!Frame.empty() || Promotable.size() < HomeOf.size())
      keepAllocasInPlace();
  }

  void run() {
    for (Instruction *Point : Points) {
      auto *Call = cast<CallBase>(Point);
      RootList Described = Frame;
      if (Call->hasFnAttr(MarkedAttribute))
        Described.add(Tag::Mark, clearMark(Call));
      if (auto Pins = Call->getOperandBundle(PinsBundle))
        append_range(Described, Pins->Inputs);
      rewrite(Call, Roots.lookup(Point), Described);
    }
    if (!Promotable.empty()) {
      DominatorTree Tree(F);
      PromoteMemToReg(Promotable, Tree);
      // Only debug records use some of the new phis.
      for (BasicBlock &Block : F)
        DeleteDeadPHIs(&Block);
    }
  }

private:
  struct Root {
    AllocaInst *Alloca;
    Type *T;
    Home Kept;
    /// Where a derived pointer's base is.
    AllocaInst *Base;
  };

  AllocaInst *moveToMemory(Value *V) {
    AllocaInst *Alloca =
        createEntryAlloca(F, V->getType(), V->getName() + ".home");
    rewriteUses(
        V, [&](IRBuilder<> &B) { return B.CreateLoad(V->getType(), Alloca); });
    if (auto *I = dyn_cast<Instruction>(V))
      BuilderAfter(I).CreateStore(V, Alloca);
    else
      IRBuilder<>(afterAllocas(F)).CreateStore(V, Alloca);
    return Alloca;
  }

  void keepAllocasInPlace() {
    for (auto Kind : {Attribute::SanitizeAddress, Attribute::SanitizeHWAddress,
                      Attribute::SanitizeMemTag, Attribute::SafeStack})
      F.removeFnAttr(Kind);
  }

  /// An alloca that first receives a stack argument is given that argument's
  /// own slot. In a realigned frame the stack map then has the wrong offset for
  /// it, at each call that pushes arguments. Any earlier store prevents that.
  static void keepOutOfCallersFrame(AllocaInst *Home) {
    BuilderAfter(Home).CreateStore(
        Constant::getNullValue(Home->getAllocatedType()), Home, true);
  }

  AllocaInst *clearMark(CallBase *Call) {
    IRBuilder<> B(Call);
    if (!Mark) {
      Mark = createEntryAlloca(F, B.getInt64Ty(), "mark");
      keepAllocasInPlace();
    }
    B.CreateStore(B.getInt64(0), Mark, true);
    return Mark;
  }

  void rewrite(CallBase *Call, ArrayRef<Root> Here, RootList &Described) {
    IRBuilder<> B(Call);
    SmallVector<Value *, 16> Live;
    struct Loaded {
      unsigned First, Count;
    };
    SmallDenseMap<Value *, Loaded, 8> Loads;
    DenseMap<Value *,
             SmallVector<std::pair<Value *, SmallVector<unsigned, 2>>, 1>>
        Others;
    auto Load = [&](Value *Address, Type *T, bool IsBase) {
      auto [Entry, New] = Loads.try_emplace(Address);
      if (New) {
        Value *Whole = B.CreateLoad(T, Address);
        auto Scalars = extractManaged(B, Whole);
        // Only an aggregate's other fields may cross the statepoint.
        if (T->isAggregateType())
          forEachField(T, F.getDataLayout(),
                       [&](Type *Field, ArrayRef<unsigned> Path, uint64_t) {
                         if (!isManaged(Field))
                           Others[Address].emplace_back(
                               B.CreateExtractValue(Whole, Path), Path);
                       });
        Entry->second = {unsigned(Live.size()), unsigned(Scalars.size())};
        append_range(Live, Scalars);
        for (Value *Scalar : Scalars)
          if (IsBase && isTagged(Scalar->getType()))
            Described.add(Tag::Tagged, Scalar);
          else if (IsBase && isAmbiguous(Scalar->getType()))
            Described.add(Tag::Ambiguous, Scalar);
      }
      return Entry->second;
    };
    for (const Root &R : Here) {
      if (R.Kept == Home::Register) {
        Load(R.Alloca, R.T, !R.Base);
        if (R.Base)
          Load(R.Base, R.T, true);
        continue;
      }
      Slots Layout(R.T, F.getDataLayout());
      for (const sp_run &Run : Layout.runs())
        for (uint64_t I = 0; I < Run.count; ++I)
          Described.add(Tag(uint32_t(Tag::RefSlot) + Run.kind), R.Alloca,
                        Run.offset + I * Run.stride);
    }
    // To a later optimiser a `deopt` operand is only read, and `gc-live` is
    // not.
    SmallSetVector<Value *, 4> Allocas;
    for (Value *Operand : Described)
      if (isa<AllocaInst>(Operand) && Operand != Mark &&
          Allocas.insert(Operand))
        Live.push_back(Operand);

    CallBase *Point = createStatepoint(Call, Described, Live);
    BuilderAfter After(Point);
    for (const Root &R : Here) {
      if (R.Kept != Home::Register)
        continue;
      Loaded Own = Loads[R.Alloca], Base = R.Base ? Loads[R.Base] : Own;
      SmallVector<Value *, 2> Moved;
      for (unsigned I = 0; I < Own.Count; ++I)
        Moved.push_back(After.CreateGCRelocate(
            Point, Base.First + I, Own.First + I,
            Live[Own.First + I]->getType(), "relocated"));
      Value *Whole = assembleManaged(After, R.T, Moved);
      for (auto &[Field, Path] : Others.lookup(R.Alloca))
        Whole = After.CreateInsertValue(Whole, Field, Path);
      After.CreateStore(Whole, R.Alloca);
    }
  }

  Function &F;
  SmallVector<Instruction *, 16> Points;
  DenseMap<Instruction *, SmallVector<Root, 2>> Roots;
  SmallVector<AllocaInst *> Promotable;
  RootList Frame;
  AllocaInst *Mark = nullptr;
};

} // namespace

void insertStatepoints(Function &F, InjectedFault &Drop) {
  Rewriter(F, Drop).run();
}

} // namespace seedpoint
