// The optimiser turns a memcpy into integer loads and stores, and splits the
// locals that it touches into untyped bytes. It turns a memset into an integer
// store, and may then keep that slot in an integer throughout a loop. All of
// these hide references. So after this step, references are read and written
// only by typed accesses and opaque calls.
#include "early/Early.h"
#include "support/AmbiguousWords.h"
#include "support/Callees.h"
#include "support/Locals.h"
#include "support/Managed.h"
#include "support/Opaque.h"
#include "support/Slots.h"

namespace seedpoint {

/// Longer copies of known type become opaque instead.
static constexpr uint64_t MaxExpandedBytes = 128;

/// Whether clang's list of a struct's fields shows that none is a pointer.
static bool copiesOnlyScalars(const MemTransferInst &Copy) {
  MDNode *Fields = Copy.getMetadata(LLVMContext::MD_tbaa_struct);
  if (!Fields)
    return false;
  for (unsigned I = 0; I + 2 < Fields->getNumOperands(); I += 3) {
    if (mdconst::extract<ConstantInt>(Fields->getOperand(I + 1))
            ->getZExtValue() < 8)
      continue;
    auto *Tag = dyn_cast_or_null<MDNode>(Fields->getOperand(I + 2));
    auto *Access = Tag && Tag->getNumOperands() > 1
                       ? dyn_cast<MDNode>(Tag->getOperand(1))
                       : nullptr;
    auto *Name = Access ? dyn_cast<MDString>(Access->getOperand(0)) : nullptr;
    if (!Name || !is_contained(
                     {"long", "long long", "double", "long double", "__int128"},
                     Name->getString()))
      return false;
  }
  return true;
}

/// The type in which to access what lies `Offset` into `Size` bytes of `Side`.
/// `Start` is where those bytes begin in a type that has slots.
static Type *partAt(IRBuilder<> &B, const KnownMemory &Side, uint64_t Start,
                    uint64_t Offset, uint64_t Size) {
  if (auto Kind = Offset + 8 <= Size ? Side.kindAt(Offset) : std::nullopt)
    return slotType(B.getContext(), *Kind);
  uint64_t Bytes = bit_floor(std::min<uint64_t>(8, Size - Offset));
  // The next slot starts at a multiple of 8 in that type.
  return B.getIntNTy(8 * MinAlign(Bytes, Start + Offset));
}

static void hide(MemIntrinsic &Call, Opaque Kind) {
  IRBuilder<> B(&Call);
  CallInst *Hidden = createOpaque(
      B, Kind, B.getVoidTy(),
      {Call.getRawDest(), Call.getArgOperand(1), Call.getLength()});
  for (unsigned I : {0, 1})
    if (MaybeAlign Aligned = Call.getParamAlign(I))
      Hidden->addParamAttr(
          I, Attribute::getWithAlignment(B.getContext(), *Aligned));
  Call.eraseFromParent();
}

/// Copying between a reference and an integer is a cast, and is checked.
static Value *convertPart(IRBuilder<> &B, Value *Part, Type *To) {
  if (!isAmbiguous(Part->getType()) && !isAmbiguous(To))
    return createPlainCast(B, Part, To);
  return isManaged(Part->getType()) && isManaged(To)
             ? convertMember(B, Part, To)
             : convertCarrier(B, Part, To);
}

static void expand(MemTransferInst &Copy, uint64_t Size,
                   const std::optional<KnownMemory> &From,
                   const std::optional<KnownMemory> &To) {
  IRBuilder<> B(&Copy);
  auto TypeAt = [&](const KnownMemory &Side, uint64_t Offset) {
    return partAt(B, Side, (From ? From : To)->Offset, Offset, Size);
  };
  auto At = [&](Value *Base, uint64_t Offset) {
    return B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Base, Offset);
  };
  // Every load comes before any store, which is right for memmove too.
  SmallVector<std::pair<uint64_t, Value *>, 16> Parts;
  for (uint64_t Offset = 0; Offset < Size;) {
    Type *Read = TypeAt(From ? *From : *To, Offset);
    Type *Written = TypeAt(To ? *To : *From, Offset);
    uint64_t Bytes = Copy.getDataLayout().getTypeStoreSize(Read);
    Value *Part = B.CreateAlignedLoad(
        Read, At(Copy.getRawSource(), Offset),
        commonAlignment(Copy.getSourceAlign().valueOrOne(), Offset),
        Copy.isVolatile());
    if (Read != Written && Bytes == 8)
      Part = convertPart(B, Part, Written);
    Parts.emplace_back(Offset, Part);
    Offset += Bytes;
  }
  for (auto [Offset, Part] : Parts)
    B.CreateAlignedStore(
        Part, At(Copy.getRawDest(), Offset),
        commonAlignment(Copy.getDestAlign().valueOrOne(), Offset),
        Copy.isVolatile());
  Copy.eraseFromParent();
}

static void protect(MemTransferInst &Copy) {
  const DataLayout &DL = Copy.getDataLayout();
  if (auto *Length = dyn_cast<ConstantInt>(Copy.getLength())) {
    uint64_t Size = Length->getZExtValue();
    if (Size < 8)
      return;
    auto From = knownMemory(Copy.getRawSource(), Size, DL);
    auto To = knownMemory(Copy.getRawDest(), Size, DL);
    bool Holds = (From && !From->Layout.empty()) || (To && !To->Layout.empty());
    if (Holds && Size <= MaxExpandedBytes) {
      // A constant's type may be only the shape of its initialiser.
      if (To && isa<Constant>(Copy.getRawSource()) &&
          isReferenceFree(Copy.getRawSource()))
        From.reset();
      return expand(Copy, Size, From, To);
    }
    if (!Holds && (From || To || copiesOnlyScalars(Copy)))
      return;
  } else if (isReferenceFree(Copy.getRawSource()) ||
             isReferenceFree(Copy.getRawDest())) {
    return;
  }
  if (isReferenceFree(Copy.getRawSource()) &&
      isa<Constant>(Copy.getRawSource()))
    return;
  hide(Copy, isa<MemMoveInst>(Copy) ? Opaque::Move : Opaque::Copy);
}

static void protect(MemSetInst &Fill) {
  const DataLayout &DL = Fill.getDataLayout();
  if (Fill.isVolatile() || isReferenceFree(Fill.getRawDest()))
    return;
  auto *Length = dyn_cast<ConstantInt>(Fill.getLength());
  uint64_t Size = Length ? Length->getZExtValue() : 0;
  auto To = Length ? knownMemory(Fill.getRawDest(), Size, DL) : std::nullopt;
  if ((Length && Size < 8) || (To && To->Layout.empty()))
    return;
  if (!To || Size > MaxExpandedBytes ||
      !PatternMatch::match(Fill.getValue(), PatternMatch::m_Zero()))
    return hide(Fill, Opaque::Fill);
  IRBuilder<> B(&Fill);
  for (uint64_t Offset = 0; Offset < Size;) {
    Type *Part = partAt(B, *To, To->Offset, Offset, Size);
    B.CreateAlignedStore(
        Constant::getNullValue(Part),
        B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Fill.getRawDest(), Offset),
        commonAlignment(Fill.getDestAlign().valueOrOne(), Offset));
    Offset += DL.getTypeStoreSize(Part);
  }
  Fill.eraseFromParent();
}

/// A memcmp of one word becomes two integer loads, which may then move apart.
static bool mayCompareReferences(CallInst &Call) {
  if (!is_contained({"memcmp", "bcmp"}, externalName(Call)) ||
      Call.arg_size() != 3 || Call.isNoBuiltin())
    return false;
  auto *Length = dyn_cast<ConstantInt>(Call.getArgOperand(2));
  return (!Length || Length->equalsInt(8)) &&
         !isReferenceFree(Call.getArgOperand(0)) &&
         !isReferenceFree(Call.getArgOperand(1));
}

void protectCopies(Function &F) {
  // Inlining would make a plain memcpy of a `byval` argument, and the optimiser
  // would make one of a call to the library's.
  copyByValueParameters(F);
  for (CallInst *Call : collect<CallInst>(F)) {
    bool Compares = mayCompareReferences(*Call);
    if (Compares)
      Call->addFnAttr(Attribute::get(F.getContext(), KeptAsCallAttribute));
    if (Compares || libraryCopy(*Call) ||
        is_contained({"memset", "__memset_chk", "bzero"}, externalName(*Call)))
      Call->addFnAttr(Attribute::NoBuiltin);
  }
  for (MemTransferInst *Copy : collect<MemTransferInst>(F))
    protect(*Copy);
  for (MemSetInst *Fill : collect<MemSetInst>(F))
    protect(*Fill);
}

} // namespace seedpoint
