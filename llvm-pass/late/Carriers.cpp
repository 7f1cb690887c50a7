// Finds the carriers of unions' words that are live across a safepoint. See
// support/AmbiguousWords.h.
//
// Most carriers lie beside their call, and cross nothing. The rest cross the
// poll before a recursive call, or go round the loop that a tail call became.
#include "late/Unions.h"
#include "support/AmbiguousWords.h"
#include "support/LiveRanges.h"
#include "support/Managed.h"
#include "support/Opaque.h"

namespace seedpoint {
namespace {

/// Whether `V` only chooses among, packs or unpacks whole words.
bool passesWordsOn(const Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  return I && (isa<PHINode, SelectInst, FreezeInst, InsertValueInst,
                   ExtractValueInst>(I) ||
               (isa<CastInst, BinaryOperator>(I) &&
                (I->getType()->isIntegerTy(128) ||
                 I->getOperand(0)->getType()->isIntegerTy(128))));
}

/// A program may also tag a reference through an integer member of its union.
bool passesBitsOn(const Value *V) {
  auto *Step = dyn_cast<BinaryOperator>(V);
  return passesWordsOn(V) ||
         (Step && isa<Constant>(Step->getOperand(1)) &&
          (Step->isBitwiseLogicOp() || Step->getOpcode() == Instruction::Add ||
           Step->getOpcode() == Instruction::Sub));
}

bool makesWord(const Value *V) {
  return isAmbiguous(V->getType()) &&
         (isa<IntToPtrInst>(V) || opaqueKind(V) == Opaque::Carry);
}

bool hasRoomForWord(Type *T) {
  return T->isAggregateType()
             ? any_of(T->subtypes(), hasRoomForWord)
             : T->isPointerTy() || T->isIntegerTy(64) || T->isIntegerTy(128);
}

struct Carriers {
  SetVector<Value *> Incoming, Outgoing;

  explicit Carriers(Function &F) {
    for (Instruction &I : instructions(F))
      if (makesWord(&I))
        Incoming.insert(I.getOperand(0));
      else if (opaqueKind(&I) == Opaque::Carry)
        Outgoing.insert(&I);
    for (size_t I = 0; I < Incoming.size(); ++I)
      if (passesBitsOn(Incoming[I]))
        for (Value *Operand : cast<User>(Incoming[I])->operands())
          Incoming.insert(Operand);
    for (size_t I = 0; I < Outgoing.size(); ++I)
      for (User *U : Outgoing[I]->users())
        if (passesWordsOn(U))
          Outgoing.insert(U);
  }

  /// A number that was read from a carrier needs no pin.
  SmallVector<const Use *> usesAsCarrier(Value *V) const {
    SmallVector<const Use *> Uses;
    for (const Use &U : V->uses())
      if (User *By = U.getUser(); Outgoing.contains(V) || makesWord(By) ||
                                  (Incoming.contains(By) && passesBitsOn(By)))
        Uses.push_back(&U);
    return Uses;
  }
};

} // namespace

void forEachCarrierAcross(Function &F,
                          function_ref<void(CallBase *, Value *)> Visit) {
  shortenCarriers(F);
  Carriers Found(F);
  SetVector<Value *> All = Found.Incoming;
  All.set_union(Found.Outgoing);
  if (All.empty())
    return;
  LiveRanges Between(collectingCalls(F));
  SmallVector<std::pair<Instruction *, Value *>> Crossings;
  for (Value *V : All)
    if (uint64_t Budget = UINT64_MAX;
        !isa<Constant, AllocaInst>(V) && hasRoomForWord(V->getType()))
      Between.forEach(V, Found.usesAsCarrier(V), Budget,
                      [&](Instruction *Point) {
                        Crossings.emplace_back(Point, V);
                        return true;
                      });
  for (auto [Point, V] : Crossings) {
    IRBuilder<> B(Point);
    auto *Call = cast<CallBase>(Point);
    if (!isManaged(V->getType()))
      Visit(Call, V);
    // A carrier with a reference's type is a root too. Pinned, it is unchanged.
    if (containsManaged(V->getType()))
      for (Value *Word : extractManaged(B, V))
        Visit(Call, B.CreatePtrToInt(Word, B.getInt64Ty()));
  }
}

} // namespace seedpoint
