// The entries of .eh_frame and .eh_frame_hdr, as the Linux Standard Base gives
// them ("Exception Frames"). An FDE describes one function; it shares a CIE.
#ifndef SEEDPOINT_UNWIND_UNWINDENTRY_H
#define SEEDPOINT_UNWIND_UNWINDENTRY_H

#include "base/ByteReader.h"

namespace seedpoint {

/// An FDE, with what its CIE adds.
struct UnwindEntry {
  const uint8_t *FDE;
  uintptr_t Begin, End;
  uint64_t CodeAlign;
  int64_t DataAlign;
  uint64_t ReturnColumn;
  uint8_t AddressEncoding;
  bool IsSignalFrame;
  ByteReader CommonProgram, Program;

  bool contains(uintptr_t Address) const {
    return Address >= Begin && Address < End;
  }
};

/// False if the FDE is malformed or of a kind that no Linux compiler writes.
bool readUnwindEntry(const uint8_t *FDE, UnwindEntry &Entry);

/// Reads the next FDE of a whole section that starts at Section. At the end it
/// returns false, and on damage it also fails the reader.
bool readNextUnwindEntry(ByteReader &Reader, const void *Section,
                         UnwindEntry &Entry);

/// The last FDE of an .eh_frame_hdr that starts at or before Address, or null.
const uint8_t *searchUnwindHeader(const void *Header, uintptr_t Address);

/// Reads a pointer in a DW_EH_PE_* encoding.
uintptr_t readEncodedPointer(ByteReader &Reader, uint8_t Encoding);

} // namespace seedpoint

#endif
