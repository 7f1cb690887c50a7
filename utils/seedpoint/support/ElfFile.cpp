#include "support/ElfFile.h"

#include "support/Error.h"

#include <cstdlib>
#include <cxxabi.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <sys/stat.h>

namespace seedpoint::tool {
namespace {

std::string demangle(const char *Name) {
  char *Plain = std::string_view(Name).starts_with("_Z")
                    ? abi::__cxa_demangle(Name, nullptr, nullptr, nullptr)
                    : nullptr;
  std::string Result = Plain ? Plain : Name;
  std::free(Plain);
  return Result;
}

bool listsFile(Dwarf_Files *Files, size_t Count, std::string_view Name) {
  for (size_t I = 0; I < Count; ++I) {
    const char *Listed = dwarf_filesrc(Files, I, nullptr, nullptr);
    const std::string_view Path = Listed ? Listed : "";
    if (Path.substr(Path.rfind('/') + 1) == Name)
      return true;
  }
  return false;
}

/// libdw sorts a table's rows by address, so each ends where the next begins.
void addRows(Dwarf_Lines *Lines, size_t Count,
             std::vector<ElfFile::Range> &Rows) {
  for (size_t I = 0; I + 1 < Count; ++I) {
    ElfFile::Range Row = {};
    bool IsEnd = true;
    dwarf_lineendsequence(dwarf_onesrcline(Lines, I), &IsEnd);
    dwarf_lineaddr(dwarf_onesrcline(Lines, I), &Row.Begin);
    dwarf_lineaddr(dwarf_onesrcline(Lines, I + 1), &Row.End);
    if (!IsEnd && Row.Begin < Row.End)
      Rows.push_back(Row);
  }
}

} // namespace

template <class T> T *ElfFile::checked(T *Result) const {
  if (!Result)
    fail("'{}' is cut short or damaged: {}", Path, elf_errmsg(-1));
  return Result;
}

ElfFile::ElfFile(std::string Name)
    : Path(std::move(Name)), Handle(nullptr, elf_end) {
  struct stat Status;
  if (stat(Path.c_str(), &Status) != 0)
    failSystem("open", Path);
  if (!S_ISREG(Status.st_mode))
    fail("'{}' is not a regular file", Path);
  File = openToRead(Path);
  elf_version(EV_CURRENT);
  Handle.reset(checked(elf_begin(File.get(), ELF_C_READ_MMAP, nullptr)));

  GElf_Ehdr Header = {};
  const bool IsElf = gelf_getehdr(Handle.get(), &Header);
  const bool IsBitcode = readAt(File, 4, 0) == "BC\xC0\xDE";
  if (elf_kind(Handle.get()) == ELF_K_AR || IsBitcode ||
      Header.e_type == ET_REL)
    fail("'{}' is not linked yet. Give a program or a shared library", Path);
  if (!IsElf)
    fail("'{}' is not an ELF program or shared library", Path);
  AArch64 = Header.e_machine == EM_AARCH64;
  if (Header.e_ident[EI_CLASS] != ELFCLASS64 ||
      Header.e_ident[EI_DATA] != ELFDATA2LSB ||
      (Header.e_machine != EM_X86_64 && !AArch64))
    fail("'{}' is for neither x86-64 nor AArch64", Path);
  if (Header.e_shoff == 0)
    fail("'{}' has no section headers, so its maps cannot be found", Path);
  // libelf takes section headers that lie past the end for none at all.
  if (!elf_nextscn(Handle.get(), nullptr))
    fail("'{}' is cut short or damaged", Path);
}

std::vector<ElfFile::Section>
ElfFile::sectionsNamed(std::string_view Name) const {
  size_t Names = 0;
  elf_getshdrstrndx(Handle.get(), &Names);
  std::vector<Section> Found;
  for (Elf_Scn *Each = nullptr; (Each = elf_nextscn(Handle.get(), Each));) {
    const Elf64_Shdr &Header = *checked(elf64_getshdr(Each));
    if (checked(elf_strptr(Handle.get(), Names, Header.sh_name)) != Name)
      continue;
    if (Header.sh_type == SHT_NOBITS)
      fail("'{}' holds only debug information. Give the program itself", Path);
    const Elf_Data &Data = *checked(elf_rawdata(Each, nullptr));
    Found.push_back(
        {Header.sh_addr, {static_cast<const char *>(Data.d_buf), Data.d_size}});
  }
  return Found;
}

std::unordered_map<uint64_t, std::string> ElfFile::functionNames() const {
  std::unordered_map<uint64_t, std::string> Names;
  for (const Elf64_Word Type : {SHT_SYMTAB, SHT_DYNSYM}) {
    for (Elf_Scn *Each = nullptr; (Each = elf_nextscn(Handle.get(), Each));) {
      const Elf64_Shdr &Header = *checked(elf64_getshdr(Each));
      if (Header.sh_type != Type)
        continue;
      Elf_Data *Table = checked(elf_getdata(Each, nullptr));
      GElf_Sym Symbol;
      for (int I = 0; gelf_getsym(Table, I, &Symbol); ++I)
        if (GELF_ST_TYPE(Symbol.st_info) == STT_FUNC &&
            Symbol.st_shndx != SHN_UNDEF && !Names.contains(Symbol.st_value))
          Names[Symbol.st_value] = demangle(checked(
              elf_strptr(Handle.get(), Header.sh_link, Symbol.st_name)));
    }
  }
  return Names;
}

std::vector<ElfFile::Range>
ElfFile::lineTableRows(std::string_view FileName) const {
  const std::unique_ptr<Dwarf, int (*)(Dwarf *)> Debug(
      dwarf_begin_elf(Handle.get(), DWARF_C_READ, nullptr), dwarf_end);
  std::vector<Range> Rows;
  Dwarf_CU *Unit = nullptr;
  Dwarf_Files *Files = nullptr;
  Dwarf_Lines *Lines = nullptr;
  size_t FileCount = 0, LineCount = 0;
  for (Dwarf_Off Offset = 0;
       Debug && dwarf_next_lines(Debug.get(), Offset, &Offset, &Unit, &Files,
                                 &FileCount, &Lines, &LineCount) == 0;)
    if (listsFile(Files, FileCount, FileName))
      addRows(Lines, LineCount, Rows);
  return Rows;
}

} // namespace seedpoint::tool
