// The loader finds a function through the library's symbol table, and keeps
// what it found in each image that asked. So both are changed.
#include "os/LibcHooks.h"

#include "base/Bits.h"
#include "base/Vector.h"
#include "os/Relocations.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>

// NOLINTNEXTLINE(readability-identifier-naming): the sanitizers' own name
extern "C" __attribute__((weak, visibility("default"))) void
__sanitizer_print_stack_trace();

namespace seedpoint {
namespace {

using Segment = ElfW(Phdr);
using Symbol = ElfW(Sym);

struct Image : dl_phdr_info {
  /// Zero if there is no such entry.
  uintptr_t dynamic(ElfW(Sxword) Tag) const {
    const Segment *Table = findSegment(*this, PT_DYNAMIC);
    if (!Table)
      return 0;
    for (auto *Entry =
             reinterpret_cast<ElfW(Dyn) *>(dlpi_addr + Table->p_vaddr);
         Entry->d_tag != DT_NULL; ++Entry)
      if (Entry->d_tag == Tag)
        return Entry->d_un.d_val;
    return 0;
  }

  /// The loader relocates these addresses, unless their table is read-only.
  template <class T> T *table(ElfW(Sxword) Tag) const {
    uintptr_t Address = dynamic(Tag);
    return reinterpret_cast<T *>(
        Address && Address < dlpi_addr ? Address + dlpi_addr : Address);
  }

  template <class T> bool overwrite(T &Place, const T &Value) const {
    return seedpoint::overwrite(*this, reinterpret_cast<uintptr_t>(&Place),
                                &Value, sizeof Value);
  }
};

/// Visits each version of a symbol, through the GNU hash table.
template <class Function>
void forEachVersion(const Image &Library, const char *Name, Function Visit) {
  uint32_t Hash = 5381;
  for (const char *C = Name; *C; ++C)
    Hash = Hash * 33 + uint8_t(*C);
  const auto *Head = Library.table<uint32_t>(DT_GNU_HASH);
  const uint32_t BucketCount = Head[0], FirstHashed = Head[1];
  const uint32_t *Buckets = Head + 4 + Head[2] * (sizeof(ElfW(Addr)) / 4);
  const uint32_t *Chains = Buckets + BucketCount;
  auto *Symbols = Library.table<Symbol>(DT_SYMTAB);
  const auto *Names = Library.table<char>(DT_STRTAB);
  const auto *Versions = Library.table<ElfW(Half)>(DT_VERSYM);
  constexpr unsigned OldVersion = 0x8000;
  for (uint32_t Index = Buckets[Hash % BucketCount]; Index; ++Index) {
    if (strcmp(Names + Symbols[Index].st_name, Name) == 0)
      Visit(Symbols[Index], !(Versions[Index] & OldVersion));
    if (Chains[Index - FirstHashed] & 1)
      break;
  }
}

Symbol currentVersion(const Image &Library, const char *Name) {
  Symbol Found = {};
  forEachVersion(Library, Name, [&](const Symbol &Each, bool Current) {
    if (Current)
      Found = Each;
  });
  return Found;
}

uintptr_t resolve(const Image &Library, const Symbol &Function) {
  uintptr_t Address = Library.dlpi_addr + Function.st_value;
  if (ELF64_ST_TYPE(Function.st_info) != STT_GNU_IFUNC)
    return Address;
  return reinterpret_cast<uintptr_t (*)(uint64_t, void *)>(Address)(
      getauxval(AT_HWCAP), nullptr);
}

class Installer {
public:
  Installer(const LibcHook *Hooks, size_t Count) : Hooks(Hooks), Count(Count) {
    dl_iterate_phdr(
        [](dl_phdr_info *Each, size_t, void *Into) {
          static_cast<Vector<Image> *>(Into)->push({*Each});
          return 0;
        },
        &Images);
  }
  Installer(const Installer &) = delete;
  Installer &operator=(const Installer &) = delete;
  ~Installer() {
    Images.release();
    Originals.release();
  }

  const char *run() {
    const Image *Libc = nullptr;
    for (const Image &Each : Images)
      if (const char *Slash = strrchr(Each.dlpi_name, '/');
          !Libc && Slash && strcmp(Slash, "/libc.so.6") == 0)
        Libc = &Each;
    if (!Libc || !Libc->dynamic(DT_GNU_HASH) || !Libc->dynamic(DT_VERSYM))
      return "the program is not linked with the shared C library";
    for (size_t I = 0; I < Count; ++I) {
      Symbol Function = currentVersion(*Libc, Hooks[I].Name);
      if (!Function.st_value)
        return "the C library lacks a function that glibc 2.35 has";
      Originals.push(resolve(*Libc, Function));
      memcpy(Hooks[I].Original, &Originals[I], sizeof(uintptr_t));
      Lowest = least(Lowest, Originals[I]);
      Highest = greatest(Highest, Originals[I]);
    }
    keepLoaded(reinterpret_cast<void *>(installLibcHooks));
    for (size_t I = 0; I < Count; ++I)
      redefine(*Libc, Hooks[I]);
    for (const Image &Each : Images) {
      rebind(Each, DT_RELA, DT_RELASZ);
      rebind(Each, DT_JMPREL, DT_PLTRELSZ);
      if (auto Inside =
              reinterpret_cast<uintptr_t>(__sanitizer_print_stack_trace);
          Inside && findSegment(Each, PT_LOAD, Inside))
        rebindData(Each);
    }
    // Streams call through a table, which need have no relocation of its own.
    Symbol Streams = currentVersion(*Libc, "_IO_file_jumps");
    rebindWords(*Libc, Libc->dlpi_addr + Streams.st_value, Streams.st_size);
    return Refused
               ? "the system does not let the C library's symbols be changed"
               : nullptr;
  }

private:
  void redefine(const Image &Libc, const LibcHook &Hook) {
    Symbol Current = currentVersion(Libc, Hook.Name);
    forEachVersion(Libc, Hook.Name, [&](Symbol &Each, bool) {
      if (Each.st_value != Current.st_value)
        return;
      Symbol New = Each;
      New.st_value =
          reinterpret_cast<uintptr_t>(Hook.Replacement) - Libc.dlpi_addr;
      New.st_info = ELF64_ST_INFO(ELF64_ST_BIND(Each.st_info), STT_FUNC);
      Refused |= !Libc.overwrite(Each, New);
    });
  }

  void rebind(const Image &Owner, uintptr_t &Slot) {
    if (Slot < Lowest || Slot > Highest)
      return;
    for (size_t I = 0; I < Count; ++I)
      if (Slot == Originals[I] && &Slot != Hooks[I].Original)
        Refused |= !Owner.overwrite(
            Slot, reinterpret_cast<uintptr_t>(Hooks[I].Replacement));
  }

  void rebind(const Image &Owner, int ListTag, int SizeTag) {
    const auto *List = Owner.table<ElfW(Rela)>(ListTag);
    for (size_t I = 0, End = Owner.dynamic(SizeTag) / sizeof *List; I < End;
         ++I) {
      uintptr_t Address = Owner.dlpi_addr + List[I].r_offset;
      if (ELF64_R_SYM(List[I].r_info) && Address % sizeof Address == 0)
        rebind(Owner, *reinterpret_cast<uintptr_t *>(Address));
    }
  }

  void rebindWords(const Image &Owner, uintptr_t Begin, size_t Bytes) {
    for (uintptr_t At = alignUp(Begin, sizeof At);
         At + sizeof At <= Begin + Bytes; At += sizeof At)
      rebind(Owner, *reinterpret_cast<uintptr_t *>(At));
  }

  /// A sanitizer has already looked up what it intercepts, and keeps the
  /// results in variables that it does not export.
  void rebindData(const Image &Owner) {
    for (size_t I = 0; I < Owner.dlpi_phnum; ++I)
      if (const Segment &Each = Owner.dlpi_phdr[I];
          Each.p_type == PT_LOAD && Each.p_flags & PF_W)
        rebindWords(Owner, Owner.dlpi_addr + Each.p_vaddr, Each.p_memsz);
  }

  const LibcHook *Hooks;
  size_t Count;
  Vector<Image> Images;
  Vector<uintptr_t> Originals;
  uintptr_t Lowest = UINTPTR_MAX, Highest = 0;
  bool Refused = false;
};

} // namespace

const char *installLibcHooks(const LibcHook *Hooks, size_t Count) {
  KeepErrno Errno;
  return Installer(Hooks, Count).run();
}

} // namespace seedpoint
