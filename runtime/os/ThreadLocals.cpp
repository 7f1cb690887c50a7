// Each thread has a table of its blocks, the DTV of the ELF specification. What
// the loader knows of an image is in records that change between releases, so
// glibc exports the offsets of their fields, for debuggers.
#include "os/ThreadLocals.h"

#include "arch/Processor.h"
#include "base/Print.h"

#include <dlfcn.h>
#include <link.h>

namespace seedpoint {
namespace {

/// The first word of entry 0 is the table's generation, and that of entry -1 is
/// its highest index.
struct TableEntry {
  uintptr_t Word;
  void *Allocation;
};
constexpr uintptr_t NoBlockYet = UINTPTR_MAX;

uintptr_t threadPointer() {
  return reinterpret_cast<uintptr_t>(__builtin_thread_pointer());
}

uintptr_t load(uintptr_t Address) {
  return __atomic_load_n(reinterpret_cast<uintptr_t *>(Address),
                         __ATOMIC_ACQUIRE);
}

struct Field {
  uint32_t Bits, Count, Offset;
};

template <class T> T exported(const char *Name) {
  const auto *Found = static_cast<const T *>(dlsym(RTLD_DEFAULT, Name));
  SP_CHECK(Found,
           "a shared library has thread-local references, and this C library "
           "does not say where they are as glibc does: it has no %s",
           Name);
  return *Found;
}

/// The loader's record of each numbered image. They lie in a chain of arrays.
class ModuleRecords {
public:
  /// The size is left zero if another thread is still loading the image.
  ThreadLocalBlock describe(size_t Module, size_t Size) const {
    uintptr_t Array = load(Loader + First.Offset);
    size_t Index = Module;
    for (; Array && Index >= load(Array + Length.Offset);
         Array = load(Array + Next.Offset))
      Index -= load(Array + Length.Offset);
    uintptr_t Record = Array + Records.Offset + Index * Records.Bits / 8;
    if (!Array || !load(Record + Image.Offset))
      return {};
    // The marks for a block with no fixed place are zero or negative.
    uintptr_t Fixed = load(load(Record + Image.Offset) + FixedOffset.Offset);
    if (intptr_t(Fixed) > 0)
      return {.Distance = ThreadLocalsLieBelow ? -Fixed : Fixed, .Size = Size};
    return {.Module = Module,
            .Generation = load(Record + Generation.Offset),
            .Size = Size};
  }

private:
  uintptr_t Loader = exported<uintptr_t>("__nptl_rtld_global");
  Field First =
            exported<Field>("_thread_db_rtld_global__dl_tls_dtv_slotinfo_list"),
        Length = exported<Field>("_thread_db_dtv_slotinfo_list_len"),
        Next = exported<Field>("_thread_db_dtv_slotinfo_list_next"),
        Records = exported<Field>("_thread_db_dtv_slotinfo_list_slotinfo"),
        Image = exported<Field>("_thread_db_dtv_slotinfo_map"),
        Generation = exported<Field>("_thread_db_dtv_slotinfo_gen"),
        FixedOffset = exported<Field>("_thread_db_link_map_l_tls_offset");
};

/// The first block that holds Address, of those that Describe gives.
template <class Function>
ThreadLocalBlock search(uintptr_t Address, Function Describe) {
  ThreadLocalBlock Block;
  auto Holds = [&](const dl_phdr_info &Image) {
    for (size_t I = 0; I < Image.dlpi_phnum; ++I)
      if (Image.dlpi_phdr[I].p_type == PT_TLS && Image.dlpi_tls_modid) {
        Block = Describe(Image, Image.dlpi_phdr[I].p_memsz);
        return Address - Block.find() < Block.Size;
      }
    return false;
  };
  bool Found = dl_iterate_phdr(
      [](dl_phdr_info *Image, size_t, void *Test) {
        return int((*static_cast<decltype(Holds) *>(Test))(*Image));
      },
      &Holds);
  return Found ? Block : ThreadLocalBlock{};
}

} // namespace

ThreadLocalBlock ThreadLocalBlock::holding(uintptr_t Address) {
  KeepErrno Kept;
  // The program's own block needs no records, and a static program has none.
  ThreadLocalBlock Block =
      search(Address, [](const dl_phdr_info &Image, size_t Size) {
        return ThreadLocalBlock{
            .Distance = reinterpret_cast<uintptr_t>(Image.dlpi_tls_data) -
                        threadPointer(),
            .Size = *Image.dlpi_name ? 0 : Size};
      });
  if (Block.Size)
    return Block;
  ModuleRecords Modules;
  Block = search(Address, [&](const dl_phdr_info &Image, size_t Size) {
    return Modules.describe(Image.dlpi_tls_modid, Size);
  });
  SP_CHECK(Block.Size, "the thread-local at 0x%lx is in no image", Address);
  return Block;
}

uintptr_t ThreadLocalBlock::find() const {
  if (!Module)
    return threadPointer() + Distance;
  const auto *Table = reinterpret_cast<const TableEntry *>(
      load(threadPointer() + ThreadTableOffset));
  if (Table[0].Word < Generation || Table[-1].Word < Module ||
      Table[Module].Word == NoBlockYet)
    return 0;
  return Table[Module].Word;
}

} // namespace seedpoint
