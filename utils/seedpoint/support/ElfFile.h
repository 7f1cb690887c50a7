// The sections, function names and line tables of a linked program or shared
// library, read with elfutils.
#ifndef SEEDPOINT_SUPPORT_ELFFILE_H
#define SEEDPOINT_SUPPORT_ELFFILE_H

#include "support/Files.h"

#include <memory>
#include <unordered_map>
#include <vector>

struct Elf;

namespace seedpoint::tool {

class ElfFile {
public:
  /// Fails, saying what the file is, unless it is one that Seedpoint links.
  explicit ElfFile(std::string Path);

  bool isAArch64() const { return AArch64; }

  struct Section {
    uint64_t Address;
    std::string_view Bytes; // valid for as long as the file is
  };
  std::vector<Section> sectionsNamed(std::string_view Name) const;

  /// Demangled, by address. A stripped file has only those that it exports.
  std::unordered_map<uint64_t, std::string> functionNames() const;

  struct Range {
    uint64_t Begin, End;
  };
  /// The code of each row of every line table that lists a file of this name,
  /// in whichever folder. Empty if there is no debug information.
  std::vector<Range> lineTableRows(std::string_view FileName) const;

private:
  /// Fails if an elfutils call gave null.
  template <class T> T *checked(T *Result) const;

  std::string Path;
  Descriptor File;
  std::unique_ptr<Elf, int (*)(Elf *)> Handle;
  bool AArch64 = false;
};

} // namespace seedpoint::tool

#endif
