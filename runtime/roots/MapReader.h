// Reads stack maps: Seedpoint's own (abi.h gives the format) and LLVM's stock
// version 3. No input makes it read out of bounds, or take more than linear
// time. It needs nothing else of the runtime, so the tool and fuzzers use it
// too.
#ifndef SEEDPOINT_ROOTS_MAPREADER_H
#define SEEDPOINT_ROOTS_MAPREADER_H

#include "base/ByteReader.h"

#include <seedpoint/abi.h>

namespace seedpoint {

enum class MapFormat : uint8_t { Seedpoint, Stock };

/// A word of a frame.
struct Place {
  int32_t Offset;
  uint8_t Register; ///< SP_MAP_STACK_POINTER and so on
  uint8_t Kind;     ///< SP_SLOT_REF, SP_SLOT_VALUE or SP_SLOT_AMBIGUOUS

  /// Equal for the same word, and ordered.
  int64_t key() const { return int64_t(Offset) * 4 + Register; }
};

struct MapRoot {
  enum FormType : uint8_t {
    Derived,
    Region,
    SharedRegion,
    Chain,
    Mark,
    Site,
    Pin,
    Pins,
    Slot
  };
  FormType Form;
  uint32_t RunBytes;
  const uint8_t *Runs; ///< Of a region, still encoded: see readMapRun.
  Place At;
  Place Base; ///< Of a derived pointer, or the start of some pins.

  ByteReader runs() const { return {Runs, RunBytes}; }
};

inline sp_run readMapRun(ByteReader &In) {
  uint64_t Words = In.readUnsigned(), Count = In.readUnsigned();
  uint64_t StrideAndKind = In.readUnsigned();
  return {Words * 8, Count, (StrideAndKind >> 2) * 8, StrideAndKind & 3};
}

/// Receives one function. Roots are numbered from 0 as they are given, and each
/// `live` belongs to the record before it.
class MapSink {
public:
  virtual void root(const MapRoot &) {}
  virtual void record(uint32_t /*ReturnOffset*/) {}
  virtual void live(size_t /*RootIndex*/) {}

protected:
  ~MapSink() = default;
};

/// A function whose map has been checked.
struct MappedFunction {
  uintptr_t Start;
  const uint8_t *Bytes; ///< What follows `start`, or its stock records.
  size_t Size;
  uint32_t LastReturnOffset;
  MapFormat Format;
  bool IsPartial;

  void decode(MapSink &Sink) const;
};

class MapReader {
public:
  /// Address is where the program has, or would have, the first byte.
  MapReader(MapFormat Format, const void *Bytes, size_t Size, uintptr_t Address)
      : Format(Format), In(Bytes, Size), Size(Size), Address(Address) {}

  /// False at the end, and on an error.
  bool next(MappedFunction &Function);

  /// What is wrong, or null; and where the damaged function or header begins.
  const char *error() const { return Error; }
  size_t errorOffset() const { return Offset; }

private:
  bool nextOwn(MappedFunction &Function);
  bool nextStock(MappedFunction &Function);
  bool readStockHeader();

  MapFormat Format;
  ByteReader In;
  size_t Size;
  uintptr_t Address;
  size_t Offset = 0;
  const char *Error = nullptr;

  ByteReader StockFunctions;
  uint64_t StockRecordsLeft = 0;
};

/// Gives one stock record to Sink, and counts its roots. Returns an error or
/// null.
const char *readStockRecord(ByteReader &In, MapSink &Sink, size_t &RootCount);

/// Notes how far a function's records reach.
class LastRecordSink final : public MapSink {
public:
  void record(uint32_t Offset) override {
    Last = Offset > Last ? Offset : Last;
  }
  uint32_t Last = 0;
};

} // namespace seedpoint

#endif
