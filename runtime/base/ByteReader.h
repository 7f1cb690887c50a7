// Reads little-endian binary formats without ever leaving their bounds.
#ifndef SEEDPOINT_BASE_BYTEREADER_H
#define SEEDPOINT_BASE_BYTEREADER_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

namespace seedpoint {

/// A failed read gives zero and makes all later reads fail, so a parser may
/// check once, after a group of fields.
class ByteReader {
public:
  ByteReader() = default;
  ByteReader(const void *Bytes, size_t Size)
      : Next(static_cast<const uint8_t *>(Bytes)), Left(Size) {}

  bool failed() const { return Failed; }
  bool atEnd() const { return Left == 0; }
  size_t left() const { return Left; }
  const uint8_t *position() const { return Next; }

  void fail() {
    Failed = true;
    Left = 0;
  }

  bool skip(uint64_t Count) {
    if (Count > Left) {
      fail();
      return false;
    }
    Next += Count;
    Left -= Count;
    return true;
  }

  /// The next Count bytes, as a reader of their own.
  ByteReader take(uint64_t Count) {
    ByteReader Part(Next, Count);
    if (!skip(Count))
      Part.fail();
    return Part;
  }

  template <class T> T read() {
    T Value = 0;
    const uint8_t *From = Next;
    if (skip(sizeof Value))
      memcpy(&Value, From, sizeof Value);
    return Value;
  }

  uint64_t readUnsigned() {
    unsigned Bits;
    return readLEB128(Bits, /*Signed=*/false);
  }

  int64_t readSigned() {
    unsigned Bits;
    uint64_t Value = readLEB128(Bits, /*Signed=*/true);
    if (Bits < 64 && (Value >> (Bits - 1) & 1))
      Value |= ~uint64_t(0) << Bits;
    return static_cast<int64_t>(Value);
  }

private:
  uint64_t readLEB128(unsigned &Bits, bool Signed) {
    uint64_t Value = 0;
    for (Bits = 7; Bits <= 70; Bits += 7) {
      uint64_t Byte = read<uint8_t>();
      if (Bits == 70 && Byte > 1 && !Signed)
        break;
      Value |= (Byte & 0x7f) << (Bits - 7);
      if (Byte < 0x80)
        return Failed ? 0 : Value;
    }
    fail();
    return 0;
  }

  const uint8_t *Next = nullptr;
  size_t Left = 0;
  bool Failed = false;
};

} // namespace seedpoint

#endif
