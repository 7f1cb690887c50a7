#include "roots/MapReader.h"
#include "MapWriter.h"

#include <gtest/gtest.h>

#include <random>

using namespace seedpoint;

namespace {

/// Turns a function back into what MapWriter takes.
struct Transcriber final : MapSink {
  std::vector<Numbers> Roots;
  std::vector<MapWriter::Record> Records;
  uint32_t Previous = 0;

  static uint64_t encode(Place P) {
    return place(P.Offset / 8, P.Kind & 1, P.Register);
  }

  void root(const MapRoot &Root) override {
    Numbers &Out = Roots.emplace_back();
    if (Root.Form != MapRoot::Slot)
      Out.push_back(Root.Form << 2 | 3);
    if (Root.At.Kind == SP_SLOT_AMBIGUOUS)
      Out.push_back(SP_MAP_AMBIGUOUS);
    if (Root.Form == MapRoot::Derived)
      Out.push_back(encode(Root.Base));
    if (Root.Form != MapRoot::Site)
      Out.push_back(encode(Root.At));
    if (Root.Form != MapRoot::Region && Root.Form != MapRoot::SharedRegion)
      return;
    Out.push_back(0);
    for (ByteReader In = Root.runs(); !In.atEnd(); ++Out[2]) {
      sp_run Run = readMapRun(In);
      Out.insert(Out.end(),
                 {Run.offset / 8, Run.count, Run.stride / 8 << 2 | Run.kind});
    }
  }
  void record(uint32_t Offset) override {
    Records.push_back({Offset - Previous, {}});
    Previous = Offset;
  }
  void live(size_t Index) override { Records.back().Live.push_back(Index); }
};

MapWriter randomMaps(uint64_t Seed, unsigned Functions) {
  std::mt19937_64 Random(Seed);
  auto Pick = [&](uint64_t Limit) { return Random() % Limit; };
  auto Place = [&] {
    return place(int64_t(Pick(40000)) - 20000, Pick(2), Pick(3));
  };
  MapWriter Writer;
  while (Functions--) {
    std::vector<Numbers> Roots(Pick(48));
    for (Numbers &Root : Roots) {
      const Numbers Forms[] = {
          {Place()},
          {SP_MAP_DERIVED, Place(), Place()},
          {SP_MAP_REGION, Place(), 1, Pick(300), Pick(300),
           Pick(5) << 2 | Pick(3)},
          {SP_MAP_SHARED_REGION, Place(), 2, 0, 1, 0, 4, 2, 5},
          {SP_MAP_AMBIGUOUS, Place() & ~4U},
          {SP_MAP_CHAIN, Place()},
          {SP_MAP_MARK, Place()},
          {SP_MAP_SITE}};
      Root = Forms[Pick(std::size(Forms))];
    }
    std::vector<MapWriter::Record> Records(Pick(6));
    for (MapWriter::Record &Record : Records) {
      Record.Delta = 1 + Pick(1000);
      for (size_t I = 0; I < Roots.size(); ++I)
        if (Pick(3) == 0)
          Record.Live.push_back(I);
    }
    Writer.addFunction(static_cast<int32_t>(Random()), Roots, Records, Pick(2));
  }
  return Writer;
}

std::string errorIn(const std::vector<uint8_t> &Bytes) {
  MapReader Reader(MapFormat::Seedpoint, Bytes.data(), Bytes.size(), 0);
  for (MappedFunction Function; Reader.next(Function);) {
  }
  return Reader.error() ? Reader.error() : "";
}

std::string errorIn(const std::vector<Numbers> &Roots,
                    const std::vector<MapWriter::Record> &Records) {
  MapWriter Writer;
  Writer.addFunction(0, Roots, Records);
  return errorIn(Writer.Bytes);
}

TEST(MapReader, ReadsBackWhatWasWritten) {
  for (uint64_t Seed = 1; Seed <= 50; ++Seed) {
    SCOPED_TRACE("seed " + std::to_string(Seed));
    MapWriter Original = randomMaps(Seed, 4), Copy;
    constexpr uintptr_t Address = uintptr_t(1) << 40;
    MapReader Reader(MapFormat::Seedpoint, Original.Bytes.data(),
                     Original.Bytes.size(), Address);
    for (MappedFunction Function; Reader.next(Function);) {
      Transcriber Sink;
      Function.decode(Sink);
      EXPECT_EQ(Function.LastReturnOffset, Sink.Previous);
      Copy.addFunction(Function.Start - Address - Copy.Bytes.size(), Sink.Roots,
                       Sink.Records, Function.IsPartial);
    }
    EXPECT_EQ(Copy.Bytes, Original.Bytes);
  }
}

TEST(MapReader, RefusesEveryTruncation) {
  std::vector<uint8_t> Bytes = randomMaps(7, 1).Bytes;
  ASSERT_EQ(errorIn(Bytes), "");
  for (Bytes.pop_back(); !Bytes.empty(); Bytes.pop_back())
    EXPECT_NE(errorIn(Bytes), "") << Bytes.size();
}

TEST(MapReader, RefusesEveryFlippedBitThatIsChecked) {
  MapWriter Writer;
  Writer.addFunction(64, {{place(1)}, {SP_MAP_DERIVED, place(1), place(-300)}},
                     {{5, {0}}, {200, {0, 1}}});
  for (size_t Bit = 0; Bit < 8 * Writer.Bytes.size(); ++Bit) {
    std::vector<uint8_t> Damaged = Writer.Bytes;
    Damaged[Bit / 8] ^= 1 << Bit % 8;
    EXPECT_TRUE(Writer.Unchecked[Bit / 8] || !errorIn(Damaged).empty()) << Bit;
  }
}

TEST(MapReader, NamesTheDamage) {
  EXPECT_EQ(errorIn({{9 << 2 | 3}}, {}), "a root is of an unknown form");
  EXPECT_EQ(errorIn({{SP_MAP_CHAIN, 3}}, {}), "a root has no valid place");
  EXPECT_EQ(errorIn({{place(int64_t(1) << 28)}}, {}),
            "a root has no valid place");
  EXPECT_EQ(errorIn({{SP_MAP_REGION, 0, 1, 0, 1 << 30, 4}}, {}),
            "a region is longer than 2 GiB");
  EXPECT_EQ(errorIn({}, {{0, {}}}),
            "its return addresses do not rise within 2 GiB");
  EXPECT_EQ(errorIn({{0}}, {{1, {1}}}),
            "a record names a root that does not exist");
  EXPECT_EQ(errorIn(std::vector<Numbers>(40, {0}), {{1, {3, 40}}}),
            "a record names a root that does not exist");
}

} // namespace
