// Writes LLVM's stack-map records in the compact form that abi.h describes.
//
// Each function's entry is PC-relative, and sits in a section that is linked to
// the function's own and shares its COMDAT group. So the maps need no dynamic
// relocation, and the linker keeps or discards them with their code.
#include "maps/Maps.h"
#include "support/Managed.h"
#include "support/Records.h"
#include "support/Refusal.h"

#include "llvm/BinaryFormat/ELF.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/GCMetadataPrinter.h"
#include "llvm/CodeGen/StackMaps.h"
#include "llvm/CodeGen/TargetLoweringObjectFileImpl.h"
#include "llvm/IR/GCStrategy.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCSectionELF.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSymbolELF.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Target/TargetMachine.h"

#include <map>

namespace seedpoint {
namespace {

using Location = StackMaps::Location;

void putNumber(std::string &Bytes, uint64_t Number) {
  raw_string_ostream OS(Bytes);
  encodeULEB128(Number, OS);
}

std::string numbers(std::initializer_list<uint64_t> List) {
  std::string Bytes;
  for (uint64_t Number : List)
    putNumber(Bytes, Number);
  return Bytes;
}

/// One function's table of distinct roots, and each record's choice from it.
class FunctionMap {
public:
  FunctionMap(const Function &F, bool IsAArch64) : F(F), IsAArch64(IsAArch64) {}

  void addRecord(const StackMaps::CallsiteInfo &Site) {
    Records.emplace_back();
    if (Site.ID == Anchor)
      return;
    if (Site.ID == SafepointSite)
      addRoot(numbers({SP_MAP_SITE}));
    // Three constants come first; the last counts the `deopt` operands.
    ArrayRef<Location> Rest = ArrayRef(Site.Locations).drop_front(3);
    size_t Described = Site.Locations[2].Offset;
    SmallDenseSet<uint64_t, 8> Tagged, Ambiguous, Bases;
    for (size_t I = 0; I < Described; I += 2) {
      auto Kind = Tag(Rest[I].Offset & ((1 << TagBits) - 1));
      if (Kind == Tag::Pin)
        addPin(SP_MAP_PIN, {Rest[I + 1]});
      else if (Kind == Tag::PinsBegin)
        continue;
      else if (Kind == Tag::PinsEnd)
        addPin(SP_MAP_PINS, {Rest[I - 1], Rest[I + 1]});
      else if (Kind != Tag::Tagged && Kind != Tag::Ambiguous)
        addAlloca(Kind, Rest[I + 1], Rest[I].Offset >> TagBits);
      else if (Rest[I + 1].Type == Location::Indirect)
        (Kind == Tag::Tagged ? Tagged : Ambiguous).insert(place(Rest[I + 1]));
    }

    // Then pairs of base and derived pointer. A constant or a stack address
    // never moves. Allocas come last, and have been described already.
    SmallVector<std::pair<uint64_t, uint64_t>> Pairs;
    for (size_t I = Described; I + 1 < Rest.size(); I += 2) {
      if (Rest[I].Type == Location::Register ||
          Rest[I + 1].Type == Location::Register)
        Problem = "a root is kept in a register";
      if (Rest[I].Type == Location::Indirect &&
          Rest[I + 1].Type == Location::Indirect)
        Pairs.emplace_back(place(Rest[I]), place(Rest[I + 1]));
    }
    // A word and the reference that was made from it may share a place.
    for (auto [Base, Derived] : Pairs)
      if (Bases.insert(Base).second)
        addSlot(Base, Ambiguous.contains(Base) ? SP_SLOT_AMBIGUOUS
                      : Tagged.contains(Base)  ? SP_SLOT_VALUE
                                               : SP_SLOT_REF);
    for (auto [Base, Derived] : Pairs)
      if (!Bases.contains(Derived))
        addRoot(numbers({SP_MAP_DERIVED, Base, Derived}));
  }

  std::string head() const {
    bool Partial = F.hasFnAttribute(UnrecordedAttribute);
    return numbers({Records.size() << 1 | (Partial ? SP_MAP_PARTIAL : 0),
                    Indices.size()}) +
           Table;
  }

  std::string liveSet(size_t Record) {
    auto &Live = Records[Record];
    sort(Live);
    Live.erase(unique(Live), Live.end());
    std::string Bytes;
    if (Indices.size() <= SP_MAP_BITMAP_ROOTS) {
      Bytes.resize(divideCeil(Indices.size(), 8));
      for (unsigned Index : Live)
        Bytes[Index / 8] |= char(1 << Index % 8);
      return Bytes;
    }
    putNumber(Bytes, Live.size());
    unsigned Previous = 0;
    for (unsigned Index : Live)
      putNumber(Bytes, Index - std::exchange(Previous, Index));
    return Bytes;
  }

  const char *problem() const { return Problem; }

private:
  uint64_t place(const Location &Where, int64_t Extra = 0) {
    // DWARF's numbers for the stack, frame and base pointers, in that order.
    constexpr uint16_t Registers[2][3] = {{7, 6, 3}, {31, 29, 19}};
    const uint16_t *Found = find(Registers[IsAArch64], Where.Reg);
    int64_t Offset = Where.Offset + Extra;
    if (Found == std::end(Registers[IsAArch64]) || Offset % 8 ||
        Where.Size != 8)
      Problem = "a root is not an aligned word of the frame";
    // LLVM may misplace these: see keepOutOfCallersFrame.
    if (!IsAArch64 && Where.Reg == Registers[0][SP_MAP_FRAME_POINTER] &&
        Offset >= 0)
      Problem = "a root is in the caller's frame";
    uint64_t Zigzag = Offset < 0 ? -Offset / 8 * 2 - 1 : Offset / 8 * 2;
    return Zigzag << 3 | (Found - Registers[IsAArch64]);
  }

  void addRoot(const std::string &Encoded) {
    auto [Entry, New] = Indices.try_emplace(Encoded, Indices.size());
    if (New)
      Table += Encoded;
    Records.back().push_back(Entry->second);
  }

  void addSlot(uint64_t Place, uint64_t Kind) {
    addRoot(Kind == SP_SLOT_AMBIGUOUS ? numbers({SP_MAP_AMBIGUOUS, Place})
                                      : numbers({Place | Kind << 2}));
  }

  /// A constant or a stack address is not in the heap.
  void addPin(uint64_t Form, ArrayRef<Location> Words) {
    std::string Encoded = numbers({Form});
    for (const Location &Word : Words) {
      if (Word.Type == Location::Register)
        Problem = "a raw address is kept in a register";
      if (Word.Type != Location::Indirect)
        return;
      putNumber(Encoded, place(Word));
    }
    addRoot(Encoded);
  }

  void addAlloca(Tag Kind, const Location &Where, int64_t Offset) {
    if (Where.Type != Location::Direct)
      Problem = "a later pass moved a root out of the frame";
    uint64_t Place = place(Where, Offset);
    if (Kind >= Tag::RefSlot && Kind <= Tag::AmbiguousSlot)
      return addSlot(Place, uint32_t(Kind) - uint32_t(Tag::RefSlot));
    if (Kind == Tag::Chain || Kind == Tag::Mark)
      return addRoot(
          numbers({Kind == Tag::Chain ? SP_MAP_CHAIN : SP_MAP_MARK, Place}));

    // A region can be long, so it is encoded once for each place that it has.
    auto [Entry, New] = Regions.try_emplace(Place << 1 | (Kind == Tag::Region));
    if (!New)
      return Records.back().push_back(Entry->second);
    MDNode *Node = F.getMetadata(regionMetadata(Kind));
    auto *Runs =
        Node ? mdconst::dyn_extract<ConstantDataArray>(Node->getOperand(0))
             : nullptr;
    if (!Runs) {
      Problem = "a later pass removed the frame's layout";
      return;
    }
    std::string Encoded =
        numbers({Kind == Tag::Region ? SP_MAP_REGION : SP_MAP_SHARED_REGION,
                 Place, Runs->getNumElements() / 4});
    for (unsigned I = 0; I < Runs->getNumElements(); I += 4) {
      auto Field = [&](unsigned N) { return Runs->getElementAsInteger(I + N); };
      Encoded +=
          numbers({Field(0) / 8, Field(1), Field(2) / 8 << 2 | Field(3)});
    }
    addRoot(Encoded);
    Entry->second = Records.back().back();
  }

  const Function &F;
  bool IsAArch64;
  std::map<std::string, unsigned> Indices;
  DenseMap<uint64_t, unsigned> Regions;
  std::string Table;
  std::vector<SmallVector<unsigned, 4>> Records;
  const char *Problem = nullptr;
};

class Printer : public GCMetadataPrinter {
public:
  void beginAssembly(Module &M, GCModuleInfo &, AsmPrinter &AP) override {
    Compiled = &M;
    // LLVM's default is .ctors, which lld leaves unrun. The constructor that
    // registers the image's maps and globals must not be lost.
    static_cast<TargetLoweringObjectFileELF *>(AP.TM.getObjFileLowering())
        ->InitializeELF(/*UseInitArray=*/true);
    if (const char *Problem = machineProblem(M, AP.TM))
      return AP.OutContext.reportError({}, Problem);
    for (Function &F : M)
      if (!F.isDeclarationForLinker() && F.hasGC() &&
          F.getGC() == StrategyName && !F.hasFnAttribute(LoweredAttribute))
        return AP.OutContext.reportError(
            {},
            quoted(F.getName()) +
                " reached code generation without Seedpoint's late phase; link "
                "with 'seedpoint cc', or run the 'seedpoint-late' pass");
  }

  bool emitStackMaps(StackMaps &Maps, AsmPrinter &AP) override {
    DenseMap<const MCSymbol *, const Function *> Functions;
    for (const Function &F : *Compiled)
      if (!F.isDeclaration() && F.hasFnAttribute(LoweredAttribute) && F.hasGC())
        Functions[AP.getSymbol(&F)] = &F;
    ArrayRef<StackMaps::CallsiteInfo> Sites = Maps.getCSInfos();
    for (auto &[Symbol, Info] : Maps.getFnInfos()) {
      if (const Function *F = Functions.lookup(Symbol))
        emitFunction(*F, Sites.take_front(Info.RecordCount), AP);
      else
        AP.OutContext.reportError(
            {}, quoted(Symbol->getName()) +
                    " has stack maps that are not "
                    "Seedpoint's; compile it in a module of its own");
      Sites = Sites.drop_front(Info.RecordCount);
    }
    return true;
  }

private:
  /// The label at the return address; the offset is that less the function.
  static const MCSymbolRefExpr *
  returnLabel(const StackMaps::CallsiteInfo &Site) {
    return cast<MCSymbolRefExpr>(
        cast<MCBinaryExpr>(Site.CSOffsetExpr)->getLHS());
  }

  void switchToSectionFor(const MCSymbol &Label, AsmPrinter &AP) {
    auto &Code = static_cast<MCSectionELF &>(Label.getSection());
    const MCSymbolELF *Group = Code.getGroup();
    AP.OutStreamer->switchSection(AP.OutContext.getELFSection(
        SP_MAPS_SECTION, ELF::SHT_PROGBITS,
        ELF::SHF_ALLOC | ELF::SHF_LINK_ORDER |
            (Group ? unsigned(ELF::SHF_GROUP) : 0),
        0, Group, Code.isComdat(),
        Sections.try_emplace(&Code, Sections.size()).first->second,
        static_cast<const MCSymbolELF *>(
            Linked.try_emplace(&Code, &Label).first->second)));
  }

  void emitFunction(const Function &F, ArrayRef<StackMaps::CallsiteInfo> Sites,
                    AsmPrinter &AP) {
    MCContext &Context = AP.OutContext;
    MCStreamer &Out = *AP.OutStreamer;
    FunctionMap Map(F, Context.getTargetTriple().isAArch64());
    for (const auto &Site : Sites)
      Map.addRecord(Site);
    const MCSection *Code = &returnLabel(Sites[0])->getSymbol().getSection();
    if (Code != &AP.getSymbol(&F)->getSection() ||
        any_of(Sites, [&](auto &Site) {
          return &returnLabel(Site)->getSymbol().getSection() != Code;
        }))
      return Context.reportError(
          {}, quoted(F.getName()) +
                  " is split between sections; compile without "
                  "-fbasic-block-sections and -fsplit-machine-functions");
    if (Map.problem())
      return Context.reportError({}, "cannot write the stack map of " +
                                         quoted(F.getName()) + ": " +
                                         Map.problem());

    // The function's own symbol may be pre-empted, so its start is worked out
    // from a local label.
    const MCSymbolRefExpr *First = returnLabel(Sites[0]);
    switchToSectionFor(First->getSymbol(), AP);
    MCSymbol *Here = Context.createTempSymbol();
    Out.emitLabel(Here);
    Out.AddComment(F.getName());
    Out.emitValue(
        MCBinaryExpr::createSub(
            MCBinaryExpr::createSub(First, Sites[0].CSOffsetExpr, Context),
            MCSymbolRefExpr::create(Here, Context), Context),
        4);
    uint8_t Check = SP_MAP_CHECK_START;
    auto EmitChecked = [&](StringRef Bytes) {
      for (char Byte : Bytes)
        Check = sp_map_check(Check, Byte);
      Out.emitBytes(Bytes);
    };
    EmitChecked(Map.head());
    for (size_t I = 0; I < Sites.size(); ++I) {
      Out.emitULEB128Value(
          I ? MCBinaryExpr::createSub(returnLabel(Sites[I]),
                                      returnLabel(Sites[I - 1]), Context)
            : Sites[0].CSOffsetExpr);
      EmitChecked(Map.liveSet(I));
    }
    Out.emitInt8(Check);
  }

  Module *Compiled = nullptr;
  DenseMap<const MCSection *, unsigned> Sections;
  DenseMap<const MCSection *, const MCSymbol *> Linked;
};

/// A strategy of our own makes a missing plugin an error in code generation.
class Strategy : public GCStrategy {
public:
  Strategy() { UseStatepoints = UsesMetadata = true; }
  std::optional<bool> isGCManagedPointer(const Type *T) const override {
    return isManaged(T);
  }
};

} // namespace

void registerStrategy() {
  static const GCRegistry::Add<Strategy> AddStrategy(
      StrategyName, "Seedpoint's moving collector");
  static const GCMetadataPrinterRegistry::Add<Printer> AddPrinter(
      StrategyName, "Seedpoint's compact stack maps");
}

} // namespace seedpoint
