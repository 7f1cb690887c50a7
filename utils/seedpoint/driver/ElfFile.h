// The sections and function names of a linked program or shared library.
#ifndef SEEDPOINT_TOOL_DRIVER_ELFFILE_H
#define SEEDPOINT_TOOL_DRIVER_ELFFILE_H

#include "support/Files.h"

#include <elf.h>
#include <unordered_map>
#include <vector>

namespace seedpoint::tool {

class ElfFile {
public:
  /// Fails, saying what the file is, unless it is one that Seedpoint links.
  explicit ElfFile(std::string Path);

  bool isAArch64() const { return Header.e_machine == EM_AARCH64; }
  std::vector<Elf64_Shdr> sectionsNamed(std::string_view Name) const;
  std::string contents(const Elf64_Shdr &Section) const;

  /// Demangled, by address. A stripped file has only those that it exports.
  std::unordered_map<uint64_t, std::string> functionNames() const;

private:
  void readHeader();
  void readSections();
  std::string read(uint64_t Offset, uint64_t Count, uint64_t ItemSize) const;
  template <class T>
  std::vector<T> readTable(uint64_t Offset, uint64_t Count) const;
  std::string stringTable(uint64_t Index) const;

  std::string Path;
  Descriptor File;
  uint64_t FileSize = 0;
  Elf64_Ehdr Header = {};
  std::vector<Elf64_Shdr> Sections;
  std::string SectionNames;
};

} // namespace seedpoint::tool

#endif
