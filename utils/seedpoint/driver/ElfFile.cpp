#include "driver/ElfFile.h"

#include "support/Error.h"

#include <cstdlib>
#include <cstring>
#include <cxxabi.h>
#include <sys/stat.h>

namespace seedpoint::tool {
namespace {

const char *stringAt(const std::string &Table, uint64_t Offset) {
  return Offset < Table.size() ? Table.c_str() + Offset : "";
}

std::string demangle(const char *Name) {
  char *Plain = std::string_view(Name).starts_with("_Z")
                    ? abi::__cxa_demangle(Name, nullptr, nullptr, nullptr)
                    : nullptr;
  std::string Result = Plain ? Plain : Name;
  std::free(Plain);
  return Result;
}

} // namespace

ElfFile::ElfFile(std::string Name) : Path(std::move(Name)) {
  struct stat Status;
  if (stat(Path.c_str(), &Status) != 0)
    failSystem("open", Path);
  if (!S_ISREG(Status.st_mode))
    fail("'{}' is not a regular file", Path);
  File = openToRead(Path);
  FileSize = Status.st_size;
  readHeader();
  readSections();
}

void ElfFile::readHeader() {
  const std::string Start = readAt(File, sizeof Header, 0);
  const bool IsElf = Start.starts_with(ELFMAG);
  if (IsElf)
    Header = readTable<Elf64_Ehdr>(0, 1)[0];
  if (Start.starts_with("!<arch>") || Start.starts_with("BC\xC0\xDE") ||
      Header.e_type == ET_REL)
    fail("'{}' is not linked yet. Give a program or a shared library", Path);
  if (!IsElf)
    fail("'{}' is not an ELF program or shared library", Path);
  if (Header.e_ident[EI_CLASS] != ELFCLASS64 ||
      Header.e_ident[EI_DATA] != ELFDATA2LSB ||
      (Header.e_machine != EM_X86_64 && Header.e_machine != EM_AARCH64))
    fail("'{}' is for neither x86-64 nor AArch64", Path);
}

void ElfFile::readSections() {
  if (Header.e_shoff == 0)
    fail("'{}' has no section headers, so its maps cannot be found", Path);
  // Numbers too large for the file's header are kept in the first section's.
  const Elf64_Shdr First = readTable<Elf64_Shdr>(Header.e_shoff, 1)[0];
  Sections = readTable<Elf64_Shdr>(
      Header.e_shoff, Header.e_shnum ? Header.e_shnum : First.sh_size);
  SectionNames = stringTable(
      Header.e_shstrndx == SHN_XINDEX ? First.sh_link : Header.e_shstrndx);
}

std::string ElfFile::read(uint64_t Offset, uint64_t Count,
                          uint64_t ItemSize) const {
  std::string Bytes;
  const bool Fits =
      Offset <= FileSize && Count <= (FileSize - Offset) / ItemSize;
  if (Fits)
    Bytes = readAt(File, Count * ItemSize, Offset);
  if (!Fits || Bytes.size() != Count * ItemSize)
    fail("'{}' is cut short or damaged", Path);
  return Bytes;
}

template <class T>
std::vector<T> ElfFile::readTable(uint64_t Offset, uint64_t Count) const {
  const std::string Bytes = read(Offset, Count, sizeof(T));
  std::vector<T> Table(Count);
  if (Count)
    std::memcpy(Table.data(), Bytes.data(), Bytes.size());
  return Table;
}

std::string ElfFile::stringTable(uint64_t Index) const {
  if (Index >= Sections.size())
    fail("'{}' is damaged: a string table is missing", Path);
  return contents(Sections[Index]);
}

std::vector<Elf64_Shdr> ElfFile::sectionsNamed(std::string_view Name) const {
  std::vector<Elf64_Shdr> Found;
  for (const Elf64_Shdr &Section : Sections)
    if (stringAt(SectionNames, Section.sh_name) == Name)
      Found.push_back(Section);
  return Found;
}

std::string ElfFile::contents(const Elf64_Shdr &Section) const {
  if (Section.sh_type == SHT_NOBITS)
    fail("'{}' holds only debug information. Give the program itself", Path);
  return read(Section.sh_offset, Section.sh_size, 1);
}

std::unordered_map<uint64_t, std::string> ElfFile::functionNames() const {
  std::unordered_map<uint64_t, std::string> Names;
  for (const char *TableName : {".symtab", ".dynsym"}) {
    const std::vector<Elf64_Shdr> Tables = sectionsNamed(TableName);
    if (Tables.empty())
      continue;
    const std::string Strings = stringTable(Tables[0].sh_link);
    for (const Elf64_Sym &Symbol : readTable<Elf64_Sym>(
             Tables[0].sh_offset, Tables[0].sh_size / sizeof(Elf64_Sym)))
      if (ELF64_ST_TYPE(Symbol.st_info) == STT_FUNC &&
          Symbol.st_shndx != SHN_UNDEF && !Names.contains(Symbol.st_value))
        Names[Symbol.st_value] = demangle(stringAt(Strings, Symbol.st_name));
  }
  return Names;
}

} // namespace seedpoint::tool
