#include "unwind/UnwindEntry.h"

namespace seedpoint {
namespace {

enum : uint8_t {
  DW_EH_PE_absptr = 0x00,
  DW_EH_PE_uleb128 = 0x01,
  DW_EH_PE_udata2 = 0x02,
  DW_EH_PE_udata4 = 0x03,
  DW_EH_PE_udata8 = 0x04,
  DW_EH_PE_sleb128 = 0x09,
  DW_EH_PE_sdata2 = 0x0a,
  DW_EH_PE_sdata4 = 0x0b,
  DW_EH_PE_sdata8 = 0x0c,
  DW_EH_PE_pcrel = 0x10,
  DW_EH_PE_datarel = 0x30,
  FormatMask = 0x0f
};

/// The body of the CIE or FDE that is next in Reader.
ByteReader takeRecord(ByteReader &Reader) {
  uint64_t Length = Reader.read<uint32_t>();
  if (Length == UINT32_MAX)
    Length = Reader.read<uint64_t>();
  return Reader.take(Length);
}

/// A loaded image does not say where its .eh_frame ends.
ByteReader unbounded(const void *Bytes) { return {Bytes, PTRDIFF_MAX}; }

bool readAugmentation(const char *Letters, ByteReader Data,
                      UnwindEntry &Entry) {
  for (; *Letters; ++Letters) {
    switch (*Letters) {
    case 'R':
      Entry.AddressEncoding = Data.read<uint8_t>();
      break;
    case 'P':
      readEncodedPointer(Data, Data.read<uint8_t>() & FormatMask);
      break;
    case 'L':
      Data.skip(1);
      break;
    case 'S':
      Entry.IsSignalFrame = true;
      break;
    case 'B': // AArch64: return addresses are signed with the B key.
    case 'G': // AArch64: the frame has memory tags.
      break;
    default:
      return false;
    }
  }
  return !Data.failed();
}

bool readCIE(ByteReader Section, UnwindEntry &Entry, bool &Augmented) {
  ByteReader Body = takeRecord(Section);
  if (Body.read<uint32_t>() != 0)
    return false;
  uint8_t Version = Body.read<uint8_t>();
  const char *Letters = reinterpret_cast<const char *>(Body.position());
  while (Body.read<uint8_t>() != 0) {
  }
  Entry.CodeAlign = Body.readUnsigned();
  Entry.DataAlign = Body.readSigned();
  Entry.ReturnColumn =
      Version == 1 ? Body.read<uint8_t>() : Body.readUnsigned();
  Entry.AddressEncoding = DW_EH_PE_absptr;
  Entry.IsSignalFrame = false;
  if (Body.failed() || (Version != 1 && Version != 3))
    return false;
  Augmented = *Letters != '\0';
  if (Augmented &&
      (*Letters != 'z' ||
       !readAugmentation(Letters + 1, Body.take(Body.readUnsigned()), Entry)))
    return false;
  Entry.CommonProgram = Body;
  return true;
}

/// Body is an FDE's, just past its CIE pointer.
bool readFDE(ByteReader Body, ByteReader CIE, UnwindEntry &Entry) {
  bool Augmented = false;
  if (!readCIE(CIE, Entry, Augmented))
    return false;
  Entry.Begin = readEncodedPointer(Body, Entry.AddressEncoding);
  Entry.End = Entry.Begin +
              readEncodedPointer(Body, Entry.AddressEncoding & FormatMask);
  if (Augmented)
    Body.skip(Body.readUnsigned());
  Entry.Program = Body;
  return !Body.failed();
}

} // namespace

uintptr_t readEncodedPointer(ByteReader &Reader, uint8_t Encoding) {
  uintptr_t Base = 0;
  if ((Encoding & ~FormatMask) == DW_EH_PE_pcrel)
    Base = reinterpret_cast<uintptr_t>(Reader.position());
  else if (Encoding & ~FormatMask)
    Reader.fail();
  switch (Encoding & FormatMask) {
  case DW_EH_PE_absptr:
  case DW_EH_PE_udata8:
  case DW_EH_PE_sdata8:
    return Base + Reader.read<uint64_t>();
  case DW_EH_PE_uleb128:
    return Base + Reader.readUnsigned();
  case DW_EH_PE_udata2:
    return Base + Reader.read<uint16_t>();
  case DW_EH_PE_udata4:
    return Base + Reader.read<uint32_t>();
  case DW_EH_PE_sleb128:
    return Base + Reader.readSigned();
  case DW_EH_PE_sdata2:
    return Base + Reader.read<int16_t>();
  case DW_EH_PE_sdata4:
    return Base + Reader.read<int32_t>();
  default:
    Reader.fail();
    return 0;
  }
}

bool readUnwindEntry(const uint8_t *FDE, UnwindEntry &Entry) {
  ByteReader Section = unbounded(FDE);
  ByteReader Body = takeRecord(Section);
  const uint8_t *Field = Body.position();
  uint32_t Distance = Body.read<uint32_t>();
  Entry.FDE = FDE;
  return Distance != 0 && readFDE(Body, unbounded(Field - Distance), Entry);
}

bool readNextUnwindEntry(ByteReader &Reader, const void *Section,
                         UnwindEntry &Entry) {
  while (!Reader.atEnd()) {
    Entry.FDE = Reader.position();
    ByteReader Body = takeRecord(Reader);
    if (Body.atEnd())
      continue; // A terminator, or padding between two objects' sections.
    const uint8_t *Field = Body.position();
    uint32_t Distance = Body.read<uint32_t>();
    if (Distance == 0)
      continue; // A CIE.
    if (Distance <= Field - static_cast<const uint8_t *>(Section) &&
        readFDE(Body, ByteReader(Field - Distance, Distance), Entry))
      return true;
    Reader.fail();
  }
  return false;
}

const uint8_t *searchUnwindHeader(const void *Header, uintptr_t Address) {
  ByteReader Reader = unbounded(Header);
  uint8_t Version = Reader.read<uint8_t>();
  uint8_t SectionEncoding = Reader.read<uint8_t>();
  uint8_t CountEncoding = Reader.read<uint8_t>();
  uint8_t TableEncoding = Reader.read<uint8_t>();
  readEncodedPointer(Reader, SectionEncoding);
  size_t Count = readEncodedPointer(Reader, CountEncoding);
  if (Reader.failed() || Version != 1 ||
      TableEncoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
    return nullptr;

  struct Row {
    int32_t Start, FDE;
  };
  const auto *Rows = reinterpret_cast<const Row *>(Reader.position());
  auto Wanted =
      static_cast<intptr_t>(Address - reinterpret_cast<uintptr_t>(Header));
  size_t Low = 0;
  while (Low < Count) {
    size_t Middle = (Low + Count) / 2;
    if (Rows[Middle].Start <= Wanted)
      Low = Middle + 1;
    else
      Count = Middle;
  }
  return Low ? static_cast<const uint8_t *>(Header) + Rows[Low - 1].FDE
             : nullptr;
}

} // namespace seedpoint
