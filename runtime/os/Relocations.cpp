#include "os/Relocations.h"

#include "base/Bits.h"
#include "base/Pages.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>

namespace seedpoint {
namespace {

struct Request {
  uintptr_t Address;
  const char *Symbol;
  intptr_t Offset;
  bool Done = false;
};

const ElfW(Phdr) * findSegment(const dl_phdr_info &Image, uint32_t Type,
                               uintptr_t Holding = 0) {
  for (size_t I = 0; I < Image.dlpi_phnum; ++I)
    if (const ElfW(Phdr) &Segment = Image.dlpi_phdr[I];
        Segment.p_type == Type &&
        (!Holding ||
         Holding - Image.dlpi_addr - Segment.p_vaddr < Segment.p_memsz))
      return &Segment;
  return nullptr;
}

/// The loader has made the whole pages of PT_GNU_RELRO read-only.
bool overwrite(const dl_phdr_info &Image, uintptr_t Slot, intptr_t Value) {
  uintptr_t Page = alignDown(Slot, pageSize());
  auto *Start = reinterpret_cast<void *>(Page);
  bool ReadOnly = findSegment(Image, PT_GNU_RELRO, Page + pageSize() - 1);
  if (ReadOnly && mprotect(Start, pageSize(), PROT_READ | PROT_WRITE) != 0)
    return false;
  *reinterpret_cast<intptr_t *>(Slot) = Value;
  return !ReadOnly || mprotect(Start, pageSize(), PROT_READ) == 0;
}

int rebindIn(dl_phdr_info *Image, size_t, void *Own) {
  Request &Wanted = *static_cast<Request *>(Own);
  const ElfW(Phdr) *Dynamic = findSegment(*Image, PT_DYNAMIC);
  if (!Dynamic || !findSegment(*Image, PT_LOAD, Wanted.Address))
    return 0;
  // The loader has relocated the addresses among these.
  uintptr_t Values[DT_NUM] = {};
  for (auto *Entry =
           reinterpret_cast<ElfW(Dyn) *>(Image->dlpi_addr + Dynamic->p_vaddr);
       Entry->d_tag != DT_NULL; ++Entry)
    if (size_t(Entry->d_tag) < DT_NUM)
      Values[Entry->d_tag] = Entry->d_un.d_ptr;

  const auto *Symbols = reinterpret_cast<ElfW(Sym) *>(Values[DT_SYMTAB]);
  const auto *Names = reinterpret_cast<const char *>(Values[DT_STRTAB]);
  const auto *List = reinterpret_cast<ElfW(Rela) *>(Values[DT_RELA]);
  for (size_t I = 0; I < Values[DT_RELASZ] / sizeof *List; ++I) {
    uint32_t Type = ELF64_R_TYPE(List[I].r_info);
    if ((Type == R_X86_64_TPOFF64 || Type == R_AARCH64_TLS_TPREL) &&
        strcmp(Names + Symbols[ELF64_R_SYM(List[I].r_info)].st_name,
               Wanted.Symbol) == 0)
      Wanted.Done = overwrite(*Image, Image->dlpi_addr + List[I].r_offset,
                              Wanted.Offset + List[I].r_addend);
  }
  return 1;
}

} // namespace

bool rebindThreadLocal(uintptr_t Address, const char *Symbol, intptr_t Offset) {
  Request Wanted = {Address, Symbol, Offset};
  dl_iterate_phdr(rebindIn, &Wanted);
  return Wanted.Done;
}

} // namespace seedpoint
