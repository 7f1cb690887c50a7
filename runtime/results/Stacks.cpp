#include "results/Stacks.h"

#include "results/ResultFile.h"
#include "unwind/UnwindTables.h"

#include <string.h>

namespace seedpoint {

/// In a static link the runtime's code cannot be told from the program's.
static bool isInSharedRuntime(uintptr_t Address) {
  LoadedImage Ours, Theirs;
  return findLoadedImage(uintptr_t(&isInSharedRuntime), Ours) &&
         strstr(Ours.Path, "libseedpoint.so") &&
         findLoadedImage(Address, Theirs) && Ours.Identity == Theirs.Identity;
}

void setStack(protocol::Stack &Out, const uintptr_t *Addresses, size_t Count) {
  Out.Depth = 0;
  for (size_t Index = 0; Index < Count && Out.Depth < protocol::MaxFrames;
       ++Index)
    if (!isInSharedRuntime(Addresses[Index]))
      Out.Frames[Out.Depth++] = TheResults.placeOf(Addresses[Index]);
}

} // namespace seedpoint
