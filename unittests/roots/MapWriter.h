// Writes the map format from its description in abi.h, for tests of its
// readers.
#ifndef SEEDPOINT_UNITTESTS_ROOTS_MAPWRITER_H
#define SEEDPOINT_UNITTESTS_ROOTS_MAPWRITER_H

#include <seedpoint/abi.h>

#include <vector>

using Numbers = std::vector<uint64_t>;

inline uint64_t place(int64_t Word, unsigned Kind = SP_SLOT_REF,
                      unsigned Register = SP_MAP_STACK_POINTER) {
  uint64_t ZigZag = Word < 0 ? -2 * Word - 1 : 2 * Word;
  return ZigZag << 3 | Kind << 2 | Register;
}

struct MapWriter {
  struct Record {
    uint64_t Delta;
    Numbers Live; ///< Rising.
  };

  std::vector<uint8_t> Bytes;
  /// Which bytes the check byte does not cover.
  std::vector<bool> Unchecked;

  void addFunction(int32_t Start, const std::vector<Numbers> &Roots,
                   const std::vector<Record> &Records, bool Partial = false) {
    Check = SP_MAP_CHECK_START;
    for (unsigned Shift = 0; Shift < 32; Shift += 8)
      addByte(static_cast<uint32_t>(Start) >> Shift, false);
    addNumber(Records.size() << 1 | Partial);
    addNumber(Roots.size());
    for (const Numbers &Root : Roots)
      for (uint64_t Number : Root)
        addNumber(Number);
    for (const Record &R : Records) {
      addNumber(R.Delta, false);
      addLive(R.Live, Roots.size());
    }
    addByte(Check, true);
  }

private:
  void addByte(uint8_t Byte, bool Checked) {
    Bytes.push_back(Byte);
    Unchecked.push_back(!Checked);
    if (Checked)
      Check = sp_map_check(Check, Byte);
  }

  void addNumber(uint64_t Value, bool Checked = true) {
    for (; Value >= 0x80; Value >>= 7)
      addByte(Value | 0x80, Checked);
    addByte(Value, Checked);
  }

  void addLive(const Numbers &Live, size_t RootCount) {
    uint64_t Bitmap = 0, Previous = 0;
    if (RootCount <= SP_MAP_BITMAP_ROOTS) {
      for (uint64_t Index : Live)
        Bitmap |= uint64_t(1) << Index;
      for (size_t First = 0; First < RootCount; First += 8)
        addByte(Bitmap >> First, true);
      return;
    }
    addNumber(Live.size());
    for (uint64_t Index : Live) {
      addNumber(Index - Previous);
      Previous = Index;
    }
  }

  uint8_t Check = 0;
};

#endif
