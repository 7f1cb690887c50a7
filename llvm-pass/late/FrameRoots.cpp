// A reported slot is read at every statepoint of its function, in or out of its
// variable's scope. It must therefore be zeroed on entry and never be shared
// with other data, which is why its lifetime markers go.
#include "late/FrameRoots.h"

#include "late/Runtime.h"
#include "late/Unions.h"
#include "support/Callees.h"
#include "support/Locals.h"
#include "support/Managed.h"
#include "support/ModuleOptions.h"
#include "support/Refusal.h"

#include "llvm/Support/xxhash.h"

namespace seedpoint {
namespace {

using Member = std::pair<AllocaInst *, Slots>;

void zeroSlots(IRBuilder<> &B, Value *Base, const Slots &Layout) {
  auto Zero = [&](uint64_t Offset, uint64_t Size) {
    B.CreateMemSet(B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Base, Offset),
                   B.getInt8(0), Size, Align(8));
  };
  for (const sp_run &Run : Layout.runs())
    Zero(Run.offset, (Run.count - 1) * Run.stride + 8);
}

/// A variable's end becomes a zeroing, so that it keeps nothing alive after it.
void dropLifetimeMarkers(AllocaInst *Alloca, const Slots &Layout) {
  for (User *U : to_vector(Alloca->users())) {
    auto *Marker = cast<Instruction>(U);
    if (!Marker->isLifetimeStartOrEnd())
      continue;
    Instruction *Next = Marker;
    while (Next->isLifetimeStartOrEnd())
      Next = Next->getNextNode();
    if (cast<IntrinsicInst>(Marker)->getIntrinsicID() ==
            Intrinsic::lifetime_end &&
        !isa<ReturnInst, ResumeInst>(Next)) {
      IRBuilder<> B(Marker);
      zeroSlots(B, Alloca, Layout);
    }
    Marker->eraseFromParent();
  }
}

/// Loop strength reduction rewrites every use of a base that a loop indexes,
/// and a statepoint must keep the alloca itself. So indexing gets a copy of it.
void hideFromLoopOptimiser(AllocaInst *Region) {
  const DataLayout &DL = Region->getDataLayout();
  SmallVector<std::pair<Use *, int64_t>> Indexing;
  SmallVector<std::pair<Value *, int64_t>> Work{{Region, 0}};
  while (!Work.empty()) {
    auto [Address, Offset] = Work.pop_back_val();
    for (Use &U : Address->uses()) {
      APInt By(64, 0);
      auto *Step = dyn_cast<GetElementPtrInst>(U.getUser());
      if (Step && Step->getType()->isPointerTy() &&
          Step->accumulateConstantOffset(DL, By))
        Work.emplace_back(Step, Offset + By.getSExtValue());
      else if (!isa<LoadInst, StoreInst, CallBase>(U.getUser()))
        Indexing.emplace_back(&U, Offset);
    }
  }
  if (Indexing.empty())
    return;
  IRBuilder<> B(Region->getNextNode());
  Value *Copy = createOpaqueCopy(B, Region);
  SmallDenseMap<int64_t, Value *> At;
  for (auto [U, Offset] : Indexing) {
    Value *&Address = At[Offset];
    U->set(Address =
               Address ? Address : B.CreatePtrAdd(Copy, B.getInt64(Offset)));
  }
}

AllocaInst *mergeRegion(Function &F, Tag Kind, ArrayRef<Member> Members) {
  const DataLayout &DL = F.getDataLayout();
  Slots All;
  Align Alignment(8);
  uint64_t Size = 0;
  SmallVector<uint64_t> Offsets;
  for (auto &[Alloca, Layout] : Members) {
    Align Own = std::max(Alloca->getAlign(), Align(8));
    Offsets.push_back(alignTo(Size, Own));
    All.append(Layout, Offsets.back());
    Size = Offsets.back() + *Alloca->getAllocationSize(DL);
    Alignment = std::max(Alignment, Own);
  }
  if (All.problem())
    refuse(F, Twine("the stack frame ") + All.problem(), LayoutCure);

  Type *Byte = Type::getInt8Ty(F.getContext());
  AllocaInst *Region =
      createEntryAlloca(F, ArrayType::get(Byte, Size), "roots");
  Region->setAlignment(Alignment);
  for (auto [Entry, Offset] : zip(Members, Offsets)) {
    AllocaInst *Alloca = Entry.first;
    auto Address = [&, Offset = Offset](IRBuilder<> &B) {
      return B.CreateConstInBoundsGEP1_64(Byte, Region, Offset,
                                          Alloca->getName());
    };
    dropLifetimeMarkers(Alloca, Entry.second);
    // Made at each use, the address folds into the access and needs no
    // register.
    rewriteUses(Alloca, Address);
    if (Alloca->isUsedByMetadata()) {
      IRBuilder<> B(Region->getNextNode());
      Alloca->replaceAllUsesWith(Address(B));
    }
  }
  for (const Member &Entry : Members)
    Entry.first->eraseFromParent();
  IRBuilder<> B(Region->getNextNode());
  zeroSlots(B, Region, All);
  if (!F.hasOptNone())
    hideFromLoopOptimiser(Region);

  SmallVector<uint64_t> Numbers;
  for (const sp_run &Run : All.runs())
    Numbers.append({Run.offset, Run.count, Run.stride, Run.kind});
  F.setMetadata(regionMetadata(Kind),
                MDNode::get(F.getContext(),
                            ConstantAsMetadata::get(ConstantDataArray::get(
                                F.getContext(), Numbers))));
  // Function merging compares attributes, and overlooks metadata.
  F.addFnAttr(regionMetadata(Kind),
              utohexstr(xxh3_64bits(
                  ArrayRef(reinterpret_cast<const uint8_t *>(Numbers.data()),
                           Numbers.size_in_bytes()))));
  return Region;
}

/// The list of sp_frame_node for memory whose place is known only at run time.
/// Each node lies just below its array, so freeing the stack frees both.
class Chain {
public:
  explicit Chain(Function &F)
      : F(F), Pointer(PointerType::getUnqual(F.getContext())) {
    Head = createEntryAlloca(F, Pointer, "chain");
    Start = IRBuilder<>(Head->getNextNode())
                .CreateStore(ConstantPointerNull::get(Pointer), Head, true);
  }

  AllocaInst *head() const { return Head; }

  /// A native caller does not report its buffer for the result, so we do.
  void addResult(Argument &Buffer, const Slots &Layout) {
    BuilderAfter B(Start);
    zeroSlots(B, &Buffer, Layout);
    link(B, createEntryAlloca(F, nodeType(), "node"), &Buffer, B.getInt64(1),
         Layout.emitLayoutGlobal(*F.getParent(),
                                 F.getDataLayout().getTypeAllocSize(
                                     Buffer.getParamStructRetType())));
  }

  void addArray(AllocaInst *Array, Constant *Layout) {
    dropLifetimeMarkers(Array, {});
    Array->setAlignment(std::max(Array->getAlign(), Align(8)));
    bool IsStatic = Array->isStaticAlloca();
    if (IsStatic)
      Array->moveBefore(F.getEntryBlock(), F.getEntryBlock().begin());
    BuilderAfter B(IsStatic ? Start : Array);
    uint64_t Size =
        F.getDataLayout().getTypeAllocSize(Array->getAllocatedType());
    Value *Count = B.CreateZExtOrTrunc(Array->getArraySize(), B.getInt64Ty());
    B.CreateMemSet(Array, B.getInt8(0), B.CreateMul(Count, B.getInt64(Size)),
                   Align(8));
    // A constant count would make this alloca static in the entry block.
    link(B,
         IsStatic ? createEntryAlloca(F, nodeType(), "node")
                  : B.CreateAlloca(nodeType(), B.CreateFreeze(B.getInt64(1)),
                                   "node"),
         Array, Count, Layout);
  }

  /// Unlinks nodes wherever the stack pointer goes back up past them.
  void followStackPointer() {
    for (CallBase *Call : collect<CallBase>(F)) {
      IRBuilder<> B(Call);
      if (Call->getIntrinsicID() == Intrinsic::stackrestore) {
        B.CreateCall(unlinker(), {Head, Call->getArgOperand(0)});
      } else if (returnsTwice(*Call)) {
        AllocaInst *Saved = createEntryAlloca(F, Pointer, "chain.saved");
        B.CreateStore(B.CreateLoad(Pointer, Head, true), Saved, true);
        BuilderAfter After(Call);
        After.CreateStore(After.CreateLoad(Pointer, Saved, true), Head, true);
      }
    }
  }

private:
  StructType *nodeType() const {
    static_assert(sizeof(sp_frame_node) == 32 &&
                  offsetof(sp_frame_node, count) == 16);
    return StructType::get(Pointer, Pointer, Type::getInt64Ty(F.getContext()),
                           Pointer);
  }

  void link(IRBuilder<> &B, Value *Node, Value *Address, Value *Count,
            Constant *Layout) {
    Value *Fields[] = {B.CreateLoad(Pointer, Head, true), Address, Count,
                       Layout};
    for (auto [Index, Field] : enumerate(Fields))
      B.CreateStore(Field, B.CreateStructGEP(nodeType(), Node, Index), true);
    B.CreateStore(Node, Head, true);
  }

  Function *unlinker() const {
    constexpr StringLiteral Name = "seedpoint.unlink";
    if (Function *Known = F.getParent()->getFunction(Name))
      return Known;
    IRBuilder<> B(F.getContext());
    Function *Unlink = createHelper(
        *F.getParent(),
        FunctionType::get(B.getVoidTy(), {Pointer, Pointer}, false), Name);
    Unlink->addFnAttr(LeafAttribute);
    auto *Test = BasicBlock::Create(F.getContext(), "test", Unlink);
    auto *Pop = BasicBlock::Create(F.getContext(), "pop", Unlink);
    auto *Done = BasicBlock::Create(F.getContext(), "done", Unlink);
    B.SetInsertPoint(&Unlink->getEntryBlock());
    B.CreateBr(Test);
    B.SetInsertPoint(Test);
    Value *Node = B.CreateLoad(Pointer, Unlink->getArg(0));
    B.CreateCondBr(B.CreateAnd(B.CreateIsNotNull(Node),
                               B.CreateICmpULT(Node, Unlink->getArg(1))),
                   Pop, Done);
    B.SetInsertPoint(Pop);
    B.CreateStore(B.CreateLoad(Pointer, Node), Unlink->getArg(0));
    B.CreateBr(Test);
    B.SetInsertPoint(Done);
    B.CreateRetVoid();
    return Unlink;
  }

  Function &F;
  PointerType *Pointer;
  AllocaInst *Head;
  Instruction *Start;
};

/// The parameter for a struct result, if it holds references and nothing yet.
Argument *resultBuffer(Function &F) {
  for (Argument &Parameter : F.args())
    if (Parameter.hasStructRetAttr() &&
        Parameter.hasAttribute(Attribute::DeadOnUnwind) &&
        containsManaged(Parameter.getParamStructRetType()))
      return &Parameter;
  return nullptr;
}

} // namespace

RootList gatherFrameRoots(Function &F,
                          const SmallPtrSetImpl<AllocaInst *> &Skip,
                          InjectedFault &Drop) {
  SmallVector<Member, 0> Private, Shared;
  SmallVector<std::pair<AllocaInst *, Constant *>> Linked;
  bool Dynamic = false;
  for (AllocaInst *Alloca : collect<AllocaInst>(F)) {
    if (Skip.contains(Alloca))
      continue;
    Local Found = analyseLocal(*Alloca);
    if (Found.Layout.empty() || Drop.dropsNext())
      continue;
    // A map's regions have no cases, so a local that has some is linked too.
    Constant *Layout = exactLayoutOf(*Alloca);
    if (!Layout && !Alloca->isStaticAlloca())
      Layout = Found.Layout.emitLayoutGlobal(
          *F.getParent(),
          F.getDataLayout().getTypeAllocSize(Alloca->getAllocatedType()));
    Dynamic |= !Alloca->isStaticAlloca();
    if (Layout)
      Linked.emplace_back(Alloca, Layout);
    else
      (Found.Shared ? Shared : Private)
          .emplace_back(Alloca, std::move(Found.Layout));
  }

  RootList Roots;
  if (!Private.empty())
    Roots.add(Tag::Region, mergeRegion(F, Tag::Region, Private));
  if (!Shared.empty())
    Roots.add(Tag::SharedRegion, mergeRegion(F, Tag::SharedRegion, Shared));
  Argument *Buffer = resultBuffer(F);
  if (!Buffer && Linked.empty())
    return Roots;

  Chain Nodes(F);
  if (Buffer) {
    Slots Layout(Buffer->getParamStructRetType(), F.getDataLayout());
    if (Layout.problem())
      refuse(F, Twine("the result ") + Layout.problem(), LayoutCure);
    Nodes.addResult(*Buffer, Layout);
  }
  for (auto &[Array, Layout] : Linked)
    Nodes.addArray(Array, Layout);
  if (Dynamic)
    Nodes.followStackPointer();
  Roots.add(Tag::Chain, Nodes.head());
  return Roots;
}

} // namespace seedpoint
