// The table of strings that ends a snapshot. Each is kept as its parts, and is
// spelt out only as it is written.
#ifndef SEEDPOINT_INSPECT_SNAPSHOTSTRINGS_H
#define SEEDPOINT_INSPECT_SNAPSHOTSTRINGS_H

#include "base/AddressMap.h"
#include "inspect/JsonStream.h"

namespace seedpoint::inspect {

/// Each function gives a string's position. A text is known by its address, and
/// must last until the table is written.
class SnapshotStrings {
public:
  SnapshotStrings() = default;
  SnapshotStrings(const SnapshotStrings &) = delete;
  SnapshotStrings &operator=(const SnapshotStrings &) = delete;
  ~SnapshotStrings();

  uint32_t plain(const char *Text) { return find(Text, Form::Plain, 0); }
  /// +16, and then the remark
  uint32_t offset(uint64_t Bytes, const char *Remark) {
    return find(Remark, Form::Offset, Bytes);
  }
  /// thread 2
  uint32_t numbered(const char *Kind, uint64_t Number) {
    return find(Kind, Form::Numbered, Number);
  }
  /// global 'cache'
  uint32_t named(const char *Kind, const char *Name) {
    return find(Kind, Form::Named, reinterpret_cast<uintptr_t>(Name));
  }
  /// handle in cache_add (cache.c:12)
  uint32_t located(const char *Kind, uintptr_t Code) {
    return find(Kind, Form::Located, Code);
  }

  /// Program is as for Symbolizer.
  void write(JsonStream &Out, const char *Program) const;

private:
  enum class Form : uint8_t { Plain, Offset, Numbered, Named, Located };
  struct Entry {
    const char *Text;
    uint64_t Detail;
    Form How;
  };

  uint32_t find(const char *Text, Form How, uint64_t Detail);

  Vector<Entry> Entries;
  /// From 1, by a hash of the entry.
  AddressMap<uint32_t> Positions;
};

} // namespace seedpoint::inspect

#endif
