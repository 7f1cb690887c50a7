#include "roots/MapReader.h"

#include "llvm/Object/StackMapParser.h"
#include <gtest/gtest.h>

#include <random>

using namespace seedpoint;

namespace {

using Parser = llvm::StackMapParser<llvm::endianness::little>;
using Kind = Parser::LocationKind;

#if defined(__x86_64__)
constexpr uint16_t Registers[] = {7, 6, 3};
#else
constexpr uint16_t Registers[] = {31, 29, 19};
#endif

struct Location {
  Kind Type;
  uint16_t Size, Register;
  int32_t Offset;
};
using Locations = std::vector<Location>;

Location constant(int32_t Value) { return {Kind::Constant, 8, 0, Value}; }
Location spill(int32_t Offset) {
  return {Kind::Indirect, 8, Registers[0], Offset};
}

struct Table {
  std::vector<uint8_t> Bytes;

  template <class... Ts> void put(Ts... Values) {
    (Bytes.insert(Bytes.end(), reinterpret_cast<uint8_t *>(&Values),
                  reinterpret_cast<uint8_t *>(&Values + 1)),
     ...);
  }
  void align() { Bytes.resize((Bytes.size() + 7) / 8 * 8); }

  void putRecord(uint32_t Offset, const Locations &All, uint16_t LiveOuts) {
    put(uint64_t(0xabcdef00), Offset, uint16_t(0), uint16_t(All.size()));
    for (const Location &L : All)
      put(L.Type, uint8_t(0), L.Size, L.Register, uint16_t(0), L.Offset);
    align();
    put(uint16_t(0), LiveOuts);
    Bytes.resize(Bytes.size() + 4 * LiveOuts);
    align();
  }
};

Table randomTable(std::mt19937 &Random) {
  auto Pick = [&](uint32_t Limit) { return uint32_t(Random() % Limit); };
  uint32_t Functions = Pick(4), Constants = 1 + Pick(3), Each = 1 + Pick(4);
  Table T;
  T.put(uint32_t(3), Functions, Constants, Functions * Each);
  for (uint32_t I = 0; I < Functions; ++I)
    T.put(uint64_t(Random()), 8 * uint64_t(Pick(99)), uint64_t(Each));
  T.Bytes.resize(T.Bytes.size() + 8 * Constants);
  for (uint32_t I = 0; I < Functions * Each; ++I) {
    Locations All = {constant(0), constant(0), constant(Pick(4))};
    All.resize(3 + All[2].Offset, {Kind::Register, 4, 0, 0});
    for (uint32_t Pairs = Pick(5); Pairs; --Pairs) {
      Location Base = {Kind::Indirect, uint16_t(8 << Pick(3)),
                       Registers[Pick(3)], int32_t(8 * Pick(20000)) - 80000};
      if (Pick(5) == 0)
        Base = {Pick(2) ? Kind::Constant : Kind::ConstantIndex, 8, 0, 0};
      All.insert(All.end(), 2, Base);
      All.back().Offset += Base.Type == Kind::Indirect ? 64 * Pick(2) : 0;
    }
    All.insert(All.end(), Pick(3), {Kind::Direct, 8, Registers[1], -24});
    T.putRecord(1 + Pick(9999), All, Pick(4));
  }
  return T;
}

/// Both parsers' readings are flattened to numbers, and compared.
using Reading = std::vector<int64_t>;

void readRecordWithLLVM(const Parser::RecordAccessor &Record, Reading &Out) {
  Out.push_back(Record.getInstructionOffset());
  for (unsigned I = 3 + Record.getLocation(2).getSmallConstant();
       I < Record.getNumLocations(); ++I) {
    auto Base = Record.getLocation(I);
    int64_t Register = Base.getDwarfRegNum();
    if (Base.getKind() == Kind::Direct) {
      Out.insert(Out.end(), {Register, Base.getOffset()});
      continue;
    }
    auto Derived = Record.getLocation(++I);
    if (Base.getKind() != Kind::Indirect)
      continue;
    for (int64_t Lane = 0; Lane < Base.getSizeInBytes(); Lane += 8) {
      Out.insert(Out.end(), {Register, Base.getOffset() + Lane});
      if (Derived.getOffset() != Base.getOffset())
        Out.insert(Out.end(), {Register, Derived.getOffset() + Lane,
                               Base.getOffset() + Lane});
    }
  }
}

void readWithLLVM(const Table &T, Reading &Out) {
  Parser Stock(T.Bytes);
  unsigned Next = 0;
  for (const auto &Function : Stock.functions()) {
    Out.push_back(Function.getFunctionAddress());
    for (uint64_t I = 0; I < Function.getRecordCount(); ++I)
      readRecordWithLLVM(Stock.getRecord(Next++), Out);
  }
}

struct Flattener final : MapSink {
  Reading Out;
  void record(uint32_t Offset) override { Out.push_back(Offset); }
  void root(const MapRoot &Root) override {
    Out.insert(Out.end(), {Registers[Root.At.Register], Root.At.Offset});
    if (Root.Form == MapRoot::Derived)
      Out.push_back(Root.Base.Offset);
  }
};

std::string read(const std::vector<uint8_t> &Bytes, Reading *Out = nullptr) {
  Flattener Sink;
  MapReader Reader(MapFormat::Stock, Bytes.data(), Bytes.size(), 0);
  for (MappedFunction Function; Reader.next(Function);) {
    Sink.Out.push_back(Function.Start);
    Function.decode(Sink);
  }
  if (Out)
    *Out = Sink.Out;
  return Reader.error() ? Reader.error() : "";
}

std::vector<uint8_t> oneRecord(const Locations &All) {
  Table T;
  T.put(3, 1, 0, 1, uint64_t(0x1000), uint64_t(8), uint64_t(1));
  T.putRecord(5, All, 0);
  return T.Bytes;
}

std::string errorInStatepoint(Locations Roots) {
  Roots.insert(Roots.begin(), 3, constant(0));
  return read(oneRecord(Roots));
}

TEST(StockMaps, AgreeWithLLVMsParser) {
  for (uint32_t Seed = 1; Seed <= 200; ++Seed) {
    std::mt19937 Random(Seed);
    std::vector<uint8_t> Section;
    Reading Expected, Actual;
    for (unsigned Objects = 0; Objects <= Seed % 3; ++Objects) {
      Table T = randomTable(Random);
      readWithLLVM(T, Expected);
      Section.insert(Section.end(), T.Bytes.begin(), T.Bytes.end());
    }
    ASSERT_EQ(read(Section, &Actual), "") << "seed " << Seed;
    ASSERT_EQ(Actual, Expected) << "seed " << Seed;
  }
}

TEST(StockMaps, RefuseEveryTruncation) {
  std::vector<uint8_t> Bytes =
      oneRecord({constant(0), constant(0), constant(0), spill(8), spill(16)});
  ASSERT_EQ(read(Bytes), "");
  for (Bytes.pop_back(); !Bytes.empty(); Bytes.pop_back())
    EXPECT_EQ(read(Bytes), "it is cut short") << Bytes.size();
}

TEST(StockMaps, LeaveOutRecordsThatAreNotStatepoints) {
  Reading Actual;
  EXPECT_EQ(read(oneRecord({spill(8)}), &Actual), "");
  EXPECT_EQ(Actual, Reading{0x1000});
}

TEST(StockMaps, RefuseRootsThatCannotBeMoved) {
  Location InRegister = {Kind::Register, 8, 12, 0};
  Location OtherBase = {Kind::Indirect, 8, 12, 0};
  EXPECT_TRUE(errorInStatepoint({InRegister, InRegister})
                  .starts_with("a statepoint keeps a reference in a register"));
  EXPECT_TRUE(errorInStatepoint({OtherBase, OtherBase})
                  .starts_with("a slot is not a word at an offset from"));
  EXPECT_EQ(errorInStatepoint({spill(8)}),
            "a statepoint has a base with no derived pointer");
  EXPECT_EQ(read(oneRecord({constant(0), constant(0), constant(9)})),
            "a statepoint has fewer locations than it says");
  EXPECT_EQ(read(std::vector<uint8_t>(16, 0)), "its version is not 3");
}

} // namespace
