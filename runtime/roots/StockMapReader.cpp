// LLVM's .llvm_stackmaps, version 3, as "Stack maps and patch points in LLVM"
// and "Garbage Collection Safepoints in LLVM" define it. A linker joins its
// objects' tables end to end, so a section may hold several.

#include "roots/MapReader.h"

namespace seedpoint {
namespace {

constexpr const char *CutShort = "it is cut short";

struct Location {
  enum : uint8_t { Register = 1, Direct, Indirect, Constant, ConstantIndex };
  static constexpr size_t Bytes = 12;

  uint8_t Type;
  uint16_t Size;
  uint16_t DwarfRegister;
  int32_t Offset;

  explicit Location(ByteReader &In) {
    Type = In.read<uint8_t>();
    In.skip(1);
    Size = In.read<uint16_t>();
    DwarfRegister = In.read<uint16_t>();
    In.skip(2);
    Offset = In.read<int32_t>();
  }

  bool isConstant() const { return Type == Constant || Type == ConstantIndex; }
};

/// Turns the locations that follow a statepoint's deoptimisation state into
/// roots. They are (base, derived) pairs, and then allocas.
class RootTranslator {
public:
  RootTranslator(MapSink &Sink, size_t &RootCount)
      : Sink(Sink), RootCount(RootCount) {}

  const char *translate(ByteReader In) {
    while (!In.atEnd() && !Error) {
      Location Base(In);
      ByteReader Ahead = In;
      Location Derived(Ahead);
      if (Base.Type == Location::Direct &&
          (In.atEnd() || Derived.Type == Location::Direct)) {
        add(MapRoot::Slot, toPlace(Base, 0), {});
      } else if (In.atEnd()) {
        Error = "a statepoint has a base with no derived pointer";
      } else {
        addPair(Base, Derived);
        In = Ahead;
      }
    }
    return Error;
  }

private:
  /// LLVM's widest vector of pointers that one location holds.
  static constexpr unsigned MaxSize = 256;

  void addPair(const Location &Base, const Location &Derived) {
    if (Base.Type == Location::Register || Derived.Type == Location::Register) {
      Error = "a statepoint keeps a reference in a register; leave LLVM's "
              "max-registers-for-gc-values at 0";
      return;
    }
    // A constant or a stack address does not move, and nor does what is
    // derived from it.
    if (Base.isConstant() || Base.Type == Location::Direct)
      return;
    bool Moves = !Derived.isConstant();
    if (Base.Type != Location::Indirect || Base.Size % 8 != 0 ||
        Base.Size == 0 || Base.Size > MaxSize ||
        (Moves &&
         (Derived.Type != Location::Indirect || Derived.Size != Base.Size))) {
      Error = "a statepoint has a location that is not a spilled pointer";
      return;
    }
    for (unsigned Lane = 0; Lane < Base.Size; Lane += 8) {
      Place From = toPlace(Base, Lane);
      add(MapRoot::Slot, From, {});
      if (Moves && toPlace(Derived, Lane).key() != From.key())
        add(MapRoot::Derived, toPlace(Derived, Lane), From);
    }
  }

  Place toPlace(const Location &L, unsigned Lane) {
#if defined(__x86_64__)
    constexpr uint16_t Registers[] = {7, 6, 3};
#else
    constexpr uint16_t Registers[] = {31, 29, 19};
#endif
    for (uint8_t I = 0; I < 3; ++I)
      if (L.DwarfRegister == Registers[I] && L.Offset % 8 == 0 &&
          L.Offset <= int32_t(INT32_MAX - MaxSize))
        return {L.Offset + int32_t(Lane), I, SP_SLOT_REF};
    Error = "a slot is not a word at an offset from the stack, frame or base "
            "pointer";
    return {};
  }

  void add(MapRoot::FormType Form, Place At, Place Base) {
    Sink.root({Form, 0, nullptr, At, Base});
    Sink.live(RootCount++);
  }

  MapSink &Sink;
  size_t &RootCount;
  const char *Error = nullptr;
};

} // namespace

const char *readStockRecord(ByteReader &In, MapSink &Sink, size_t &RootCount) {
  In.skip(8); // The front end's own identifier.
  uint32_t ReturnOffset = In.read<uint32_t>();
  In.skip(2);
  size_t Count = In.read<uint16_t>();
  ByteReader Locations = In.take(Count * Location::Bytes);
  In.skip(Count % 2 * 4 + 2);
  size_t LiveOuts = In.read<uint16_t>();
  In.skip(LiveOuts * 4 + (LiveOuts + 1) % 2 * 4);
  if (In.failed())
    return CutShort;

  // A statepoint opens with three constants. Other records list no roots, so
  // they are left out, and a collection that meets one stops.
  Location Convention(Locations), Flags(Locations), DeoptCount(Locations);
  if (Locations.failed() || Convention.Type != Location::Constant ||
      Flags.Type != Location::Constant || DeoptCount.Type != Location::Constant)
    return nullptr;
  if (!Locations.skip(uint32_t(DeoptCount.Offset) * Location::Bytes))
    return "a statepoint has fewer locations than it says";
  if (ReturnOffset == 0)
    return "a statepoint returns to its function's start";
  Sink.record(ReturnOffset);
  return RootTranslator(Sink, RootCount).translate(Locations);
}

bool MapReader::readStockHeader() {
  Offset = Size - In.left();
  if (StockRecordsLeft != 0) {
    Error = "it has records that belong to no function";
    return false;
  }
  if (In.atEnd())
    return false;
  uint8_t Version = In.read<uint8_t>();
  In.skip(3);
  uint64_t Functions = In.read<uint32_t>(), Constants = In.read<uint32_t>();
  StockRecordsLeft = In.read<uint32_t>();
  StockFunctions = In.take(Functions * 24);
  In.skip(Constants * 8);
  if (Version != 3)
    Error = "its version is not 3";
  else if (In.failed())
    Error = CutShort;
  return !Error;
}

bool MapReader::nextStock(MappedFunction &Function) {
  while (StockFunctions.atEnd())
    if (!readStockHeader())
      return false;
  Offset = Size - In.left();
  Function.Start = StockFunctions.read<uint64_t>();
  StockFunctions.skip(8); // The frame's size: unwind data knows it better.
  uint64_t Records = StockFunctions.read<uint64_t>();
  if (Records > StockRecordsLeft) {
    Error = "its functions have more records than it has";
    return false;
  }
  StockRecordsLeft -= Records;

  Function.Bytes = In.position();
  LastRecordSink Sink;
  size_t RootCount = 0;
  for (; Records && !Error; --Records)
    Error = readStockRecord(In, Sink, RootCount);
  Function.Size = In.position() - Function.Bytes;
  Function.LastReturnOffset = Sink.Last;
  Function.IsPartial = false;
  return !Error;
}

} // namespace seedpoint
