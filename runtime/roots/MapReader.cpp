#include "roots/MapReader.h"

namespace seedpoint {
namespace {

/// No frame, and no function, is 2 GiB long.
constexpr uint64_t MaxBytes = INT32_MAX;

/// Reads what follows one function's `start`.
class FunctionParser {
public:
  FunctionParser(ByteReader &In, MapSink &Sink)
      : In(In), Sink(Sink), Unchecked(In.position()) {}

  const char *parse(bool &IsPartial) {
    uint64_t Header = In.readUnsigned();
    IsPartial = Header & SP_MAP_PARTIAL;
    RootCount = In.readUnsigned();
    for (uint64_t I = 0; I < RootCount && !In.failed(); ++I)
      parseRoot();
    for (uint64_t I = 0; I < Header >> 1 && !In.failed(); ++I)
      parseRecord();
    updateCheck();
    if (In.read<uint8_t>() != Check)
      refuse("its check byte is wrong; if another release of Seedpoint "
             "compiled it, rebuild it");
    if (In.failed() && !Error)
      Error = "it is cut short, or a number in it is too long";
    return Error;
  }

private:
  void refuse(const char *Why) {
    if (!In.failed())
      Error = Why;
    In.fail();
  }

  void updateCheck() {
    while (Unchecked != In.position())
      Check = sp_map_check(Check, *Unchecked++);
  }

  Place toPlace(uint64_t Code) {
    uint64_t ZigZag = Code >> 3;
    if ((Code & 3) == 3 || ZigZag / 2 >= MaxBytes / 8) {
      refuse("a root has no valid place");
      return {};
    }
    auto Words = static_cast<int32_t>(ZigZag >> 1 ^ -(ZigZag & 1));
    return {Words * 8, uint8_t(Code & 3), uint8_t(Code >> 2 & 1)};
  }

  void parseRoot() {
    MapRoot Root = {};
    uint64_t Code = In.readUnsigned();
    if ((Code & 3) != 3) {
      Root.Form = MapRoot::Slot;
      Root.At = toPlace(Code);
    } else if (Code == SP_MAP_AMBIGUOUS) {
      Root.Form = MapRoot::Slot;
      Root.At = toPlace(In.readUnsigned());
      Root.At.Kind = SP_SLOT_AMBIGUOUS;
    } else if (Code <= SP_MAP_PINS) {
      Root.Form = static_cast<MapRoot::FormType>(Code >> 2);
      if (Code == SP_MAP_DERIVED || Code == SP_MAP_PINS)
        Root.Base = toPlace(In.readUnsigned());
      if (Code != SP_MAP_SITE)
        Root.At = toPlace(In.readUnsigned());
      if (Code == SP_MAP_REGION || Code == SP_MAP_SHARED_REGION)
        parseRuns(Root);
    } else {
      refuse("a root is of an unknown form");
    }
    Sink.root(Root);
  }

  void parseRuns(MapRoot &Root) {
    uint64_t RunCount = In.readUnsigned();
    Root.Runs = In.position();
    for (uint64_t I = 0; I < RunCount && !In.failed(); ++I) {
      uint64_t Words = In.readUnsigned(), Count = In.readUnsigned();
      uint64_t StrideAndKind = In.readUnsigned(), Stride = StrideAndKind >> 2;
      if ((StrideAndKind & 3) == SP_SLOT_CASE)
        refuse("a region has a slot of an unknown kind");
      if ((Words | Count | Stride) > MaxBytes ||
          (Count && Words + (Count - 1) * Stride > MaxBytes / 8) ||
          uint64_t(In.position() - Root.Runs) > MaxBytes)
        refuse("a region is longer than 2 GiB");
    }
    Root.RunBytes = In.position() - Root.Runs;
  }

  void parseRecord() {
    updateCheck();
    uint64_t Delta = In.readUnsigned();
    Unchecked = In.position();
    if (Delta == 0 || Delta > MaxBytes - ReturnOffset)
      return refuse("its return addresses do not rise within 2 GiB");
    ReturnOffset += Delta;
    Sink.record(ReturnOffset);
    if (RootCount <= SP_MAP_BITMAP_ROOTS) {
      for (unsigned First = 0; First < RootCount; First += 8)
        for (unsigned Bits = In.read<uint8_t>(); Bits; Bits &= Bits - 1)
          live(First + __builtin_ctz(Bits));
      return;
    }
    uint64_t Index = 0;
    for (uint64_t Left = In.readUnsigned(); Left && !In.failed(); --Left) {
      uint64_t Gap = In.readUnsigned();
      Index += Gap < RootCount ? Gap : RootCount;
      live(Index);
    }
  }

  void live(uint64_t Index) {
    if (Index < RootCount)
      Sink.live(Index);
    else
      refuse("a record names a root that does not exist");
  }

  ByteReader &In;
  MapSink &Sink;
  const uint8_t *Unchecked;
  uint8_t Check = SP_MAP_CHECK_START;
  uint64_t RootCount = 0;
  uint32_t ReturnOffset = 0;
  const char *Error = nullptr;
};

static_assert(SP_MAP_DERIVED >> 2 == MapRoot::Derived &&
              SP_MAP_REGION >> 2 == MapRoot::Region &&
              SP_MAP_SHARED_REGION >> 2 == MapRoot::SharedRegion &&
              SP_MAP_CHAIN >> 2 == MapRoot::Chain &&
              SP_MAP_MARK >> 2 == MapRoot::Mark &&
              SP_MAP_SITE >> 2 == MapRoot::Site &&
              SP_MAP_PIN >> 2 == MapRoot::Pin &&
              SP_MAP_PINS >> 2 == MapRoot::Pins);

} // namespace

void MappedFunction::decode(MapSink &Sink) const {
  ByteReader In(Bytes, Size);
  if (Format == MapFormat::Seedpoint) {
    bool Ignored;
    FunctionParser(In, Sink).parse(Ignored);
    return;
  }
  size_t RootCount = 0;
  while (!In.atEnd())
    readStockRecord(In, Sink, RootCount);
}

bool MapReader::next(MappedFunction &Function) {
  Function.Format = Format;
  return !Error && (Format == MapFormat::Seedpoint ? nextOwn(Function)
                                                   : nextStock(Function));
}

bool MapReader::nextOwn(MappedFunction &Function) {
  if (In.atEnd())
    return false;
  Offset = Size - In.left();
  Function.Start = Address + Offset + In.read<int32_t>();
  Function.Bytes = In.position();
  LastRecordSink Sink;
  Error = FunctionParser(In, Sink).parse(Function.IsPartial);
  Function.Size = In.position() - Function.Bytes;
  Function.LastReturnOffset = Sink.Last;
  return !Error;
}

} // namespace seedpoint
