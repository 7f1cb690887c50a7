#include "os/Relocations.h"

#include "base/Bits.h"
#include "base/Pages.h"

#include <dlfcn.h>
#include <optional>
#include <string.h>
#include <sys/mman.h>

namespace seedpoint {
namespace {

/// Gives Visit the image that holds Address, if one does.
template <class Function> void visitImage(uintptr_t Address, Function Visit) {
  auto Try = [&](const dl_phdr_info &Image) {
    if (!findSegment(Image, PT_LOAD, Address))
      return 0;
    Visit(Image);
    return 1;
  };
  dl_iterate_phdr(
      [](dl_phdr_info *Image, size_t, void *Own) {
        return (*static_cast<decltype(Try) *>(Own))(*Image);
      },
      &Try);
}

/// Calls Visit(Relocation, Name), with the name of the relocation's symbol.
template <class Function>
void forEachRelocation(const dl_phdr_info &Image, Function Visit) {
  const ElfW(Phdr) *Dynamic = findSegment(Image, PT_DYNAMIC);
  if (!Dynamic)
    return;
  uintptr_t Values[DT_NUM] = {};
  for (auto *Entry =
           reinterpret_cast<ElfW(Dyn) *>(Image.dlpi_addr + Dynamic->p_vaddr);
       Entry->d_tag != DT_NULL; ++Entry)
    if (size_t(Entry->d_tag) < DT_NUM)
      Values[Entry->d_tag] = Entry->d_un.d_ptr;
  // The loader has relocated the addresses among these, if it could write them.
  uintptr_t Bias = Dynamic->p_flags & PF_W ? 0 : Image.dlpi_addr;

  const auto *Symbols = reinterpret_cast<ElfW(Sym) *>(Values[DT_SYMTAB] + Bias);
  const auto *Names = reinterpret_cast<const char *>(Values[DT_STRTAB] + Bias);
  auto VisitList = [&](uintptr_t Start, size_t Bytes) {
    const auto *List = reinterpret_cast<ElfW(Rela) *>(Start + Bias);
    for (size_t I = 0; I < Bytes / sizeof *List; ++I)
      if (size_t Index = ELF64_R_SYM(List[I].r_info))
        Visit(List[I], Names + Symbols[Index].st_name);
  };
  VisitList(Values[DT_RELA], Values[DT_RELASZ]);
  VisitList(Values[DT_JMPREL], Values[DT_PLTRELSZ]);
}

/// Calls Change(Relocation, Name, Slot) for each relocation of the image that
/// holds Address. It gives the slot's new value, or nothing. Returns whether
/// some slot was to change, and each one did.
template <class Function> bool rebind(uintptr_t Address, Function Change) {
  bool Changed = false, Refused = false;
  visitImage(Address, [&](const dl_phdr_info &Image) {
    forEachRelocation(Image, [&](const ElfW(Rela) & Entry, const char *Name) {
      uintptr_t Slot = Image.dlpi_addr + Entry.r_offset;
      if (std::optional<intptr_t> Value = Change(Entry, Name, Slot))
        (overwrite(Image, Slot, &*Value, sizeof *Value) ? Changed : Refused) =
            true;
    });
  });
  return Changed && !Refused;
}

int importsAny(dl_phdr_info *Image, size_t, void *Own) {
  bool Found = false;
  forEachRelocation(*Image, [&](const ElfW(Rela) &, const char *Name) {
    for (const char *Symbol : *static_cast<std::span<const char *const> *>(Own))
      Found |= *Name == *Symbol && strcmp(Name, Symbol) == 0;
  });
  return Found;
}

} // namespace

const ElfW(Phdr) *
    findSegment(const dl_phdr_info &Image, uint32_t Type, uintptr_t Holding) {
  for (size_t I = 0; I < Image.dlpi_phnum; ++I)
    if (const ElfW(Phdr) &Segment = Image.dlpi_phdr[I];
        Segment.p_type == Type &&
        (!Holding ||
         Holding - Image.dlpi_addr - Segment.p_vaddr < Segment.p_memsz))
      return &Segment;
  return nullptr;
}

bool overwrite(const dl_phdr_info &Image, uintptr_t Address, const void *Value,
               size_t Size) {
  const ElfW(Phdr) *Load = findSegment(Image, PT_LOAD, Address);
  if (!Load)
    return false;
  uintptr_t Page = alignDown(Address, pageSize());
  // The loader has made the whole pages of PT_GNU_RELRO read-only.
  bool Writable = Load->p_flags & PF_W &&
                  !findSegment(Image, PT_GNU_RELRO, Page + pageSize() - 1);
  int Access = PROT_READ | (Load->p_flags & PF_X ? PROT_EXEC : 0);
  auto *Start = reinterpret_cast<void *>(Page);
  size_t Bytes = Address + Size - Page;
  if (!Writable && mprotect(Start, Bytes, Access | PROT_WRITE) != 0)
    return false;
  // Other threads may be reading, so each word is written whole.
  for (size_t I = 0; I < Size / sizeof(uintptr_t); ++I) {
    uintptr_t Word;
    __builtin_memcpy(&Word, static_cast<const char *>(Value) + I * sizeof Word,
                     sizeof Word);
    reinterpret_cast<volatile uintptr_t *>(Address)[I] = Word;
  }
  return Writable || mprotect(Start, Bytes, Access) == 0;
}

bool overwriteInImage(uintptr_t Address, uintptr_t Value) {
  bool Done = false;
  visitImage(Address, [&](const dl_phdr_info &Image) {
    Done = overwrite(Image, Address, &Value, sizeof Value);
  });
  return Done;
}

void keepLoaded(const void *Address) {
  // Naming dlopen would give every static link a warning.
  auto Open =
      reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_DEFAULT, "dlopen"));
  if (dl_find_object Image;
      Open && _dl_find_object(const_cast<void *>(Address), &Image) == 0 &&
      *Image.dlfo_link_map->l_name)
    Open(Image.dlfo_link_map->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

bool rebindThreadLocal(uintptr_t Address, const char *Symbol, intptr_t Offset) {
  return rebind(
      Address,
      [&](const ElfW(Rela) & Entry, const char *Name,
          uintptr_t) -> std::optional<intptr_t> {
        uint32_t Type = ELF64_R_TYPE(Entry.r_info);
        if ((Type == R_X86_64_TPOFF64 || Type == R_AARCH64_TLS_TPREL) &&
            strcmp(Name, Symbol) == 0)
          return Offset + Entry.r_addend;
        return {};
      });
}

bool rebindFunctions(uintptr_t Address, const AddressMap<uintptr_t> &Changes) {
  return rebind(Address,
                [&](const ElfW(Rela) &, const char *,
                    uintptr_t Slot) -> std::optional<intptr_t> {
                  uintptr_t Bound;
                  memcpy(&Bound, reinterpret_cast<void *>(Slot), sizeof Bound);
                  if (const uintptr_t *New =
                          Bound ? Changes.find(Bound) : nullptr)
                    return *New;
                  return {};
                });
}

bool isAnyImported(std::span<const char *const> Symbols) {
  return dl_iterate_phdr(importsAny, &Symbols);
}

} // namespace seedpoint
