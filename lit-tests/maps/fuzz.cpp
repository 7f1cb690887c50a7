// A libFuzzer target for the readers of both map formats and of a JIT's unwind
// data. It starts from real sections. For a long run, build it as below and give
// it -max_total_time=SECONDS in place of -runs.
//
// RUN: rm -rf %t && mkdir -p %t/corpus && cd %t
// RUN: seedpoint cc -I %inputs %S/../link/Inputs/{main,list}.c -o own
// RUN: opt -passes=rewrite-statepoints-for-gc %S/stock.ll \
// RUN:   | llc -filetype=obj -o stock.o
// RUN: llvm-objcopy --dump-section seedpoint_maps_v1=corpus/own own
// RUN: llvm-objcopy --dump-section .llvm_stackmaps=corpus/stock \
// RUN:   --dump-section .eh_frame=corpus/unwind stock.o
// RUN: clang++ -std=c++20 -O1 -fsanitize=fuzzer,address,undefined \
// RUN:   -fno-sanitize-recover=all -I %root/runtime -I %root/runtime/include %s \
// RUN:   %root/runtime/roots/{,Stock}MapReader.cpp \
// RUN:   %root/runtime/unwind/Unwind{Entry,Program}.cpp -o fuzz
// RUN: ./fuzz -seed=1 -runs=50000 -max_len=1024 corpus 2>&1 | FileCheck %s
// CHECK: Done 50000 runs
#include "roots/MapReader.h"
#include "unwind/UnwindProgram.h"

#include <stdlib.h>

using namespace seedpoint;

namespace {

void require(bool Holds) {
  if (!Holds)
    abort();
}

/// Checks what the frame walker takes for granted of a map that was accepted.
class Checker final : public MapSink {
public:
  explicit Checker(uint32_t LastOffset) : LastOffset(LastOffset) {}

  void root(const MapRoot &Root) override {
    ++Roots;
    require(Root.Form <= MapRoot::Slot);
    const Place Places[] = {Root.At, Root.Base};
    for (Place P : Places)
      require(P.Register <= SP_MAP_BASE_POINTER && P.Offset % 8 == 0);
    ByteReader Runs = Root.runs();
    while (!Runs.atEnd())
      require(readMapRun(Runs).count <= INT32_MAX);
    require(!Runs.failed());
  }
  void record(uint32_t Offset) override {
    InRecord = true;
    require(Offset > 0 && Offset <= LastOffset);
  }
  void live(size_t Index) override { require(InRecord && Index < Roots); }

private:
  uint32_t LastOffset;
  size_t Roots = 0;
  bool InRecord = false;
};

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Bytes, size_t Size) {
  for (int Stock = 0; Stock < 2; ++Stock) {
    MapReader Reader(Stock ? MapFormat::Stock : MapFormat::Seedpoint, Bytes,
                     Size, 0);
    for (MappedFunction Function; Reader.next(Function);) {
      Checker Sink(Function.LastReturnOffset);
      Function.decode(Sink);
    }
    require(Reader.errorOffset() <= Size);
  }

  ByteReader Section(Bytes, Size);
  UnwindRow Row;
  for (UnwindEntry Entry; readNextUnwindEntry(Section, Bytes, Entry);)
    findUnwindRow(Entry, Entry.End - 1, Row);
  return 0;
}
