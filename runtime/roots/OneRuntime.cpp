// Two runtimes would be two heaps, each blind to the other's roots. Symbols do
// not show it, since a program that links libseedpoint.a need export none. So
// each copy carries an ELF note, which survives stripping, and counts the
// notes.

#include "base/ByteReader.h"
#include "base/Print.h"
#include "roots/Code.h"

#include <link.h>

__asm__(".pushsection .note.seedpoint, \"a\", %note\n"
        ".balign 4\n"
        ".long 10, 0, 1\n"
        ".asciz \"Seedpoint\"\n"
        ".balign 4\n"
        ".popsection");

namespace seedpoint {
namespace {

bool hasRuntimeNote(ByteReader Notes) {
  constexpr char Owner[] = "Seedpoint";
  while (!Notes.atEnd()) {
    uint64_t NameSize = Notes.read<uint32_t>();
    uint64_t DataSize = Notes.read<uint32_t>();
    Notes.skip(4);
    const uint8_t *Name = Notes.position();
    if (Notes.skip((NameSize + 3) / 4 * 4 + (DataSize + 3) / 4 * 4) &&
        NameSize == sizeof Owner && memcmp(Name, Owner, sizeof Owner) == 0)
      return true;
  }
  return false;
}

int checkImage(dl_phdr_info *Image, size_t, void *Context) {
  const char *&Holder = *static_cast<const char **>(Context);
  for (size_t I = 0; I < Image->dlpi_phnum; ++I) {
    const ElfW(Phdr) &Segment = Image->dlpi_phdr[I];
    if (Segment.p_type != PT_NOTE || Segment.p_align != 4 ||
        !hasRuntimeNote(
            {reinterpret_cast<const void *>(Image->dlpi_addr + Segment.p_vaddr),
             Segment.p_memsz}))
      continue;
    const char *Name = *Image->dlpi_name ? Image->dlpi_name : "the program";
    SP_CHECK(!Holder,
             "this process has two Seedpoint runtimes, in %s and in %s. Link "
             "every image with the shared libseedpoint.so",
             Holder, Name);
    Holder = Name;
  }
  return 0;
}

} // namespace

void checkOneRuntime() {
  static bool Checked;
  if (__atomic_exchange_n(&Checked, true, __ATOMIC_RELAXED))
    return;
  const char *Holder = nullptr;
  dl_iterate_phdr(checkImage, &Holder);
}

} // namespace seedpoint
