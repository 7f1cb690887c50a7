// The loader may bind a library's inline functions to another image's copies,
// which were built without the plugin and so have no roots or barriers.
#include "base/Export.h"
#include "heap/Reference.h"
#include "os/Relocations.h"
#include "roots/Registry.h"
#include "threads/Callees.h"

using namespace seedpoint;

static bool isBetter(uintptr_t Own, uintptr_t Bound) {
  return !isCompiledByPlugin(Bound) && isCompiledByPlugin(Own);
}

static void checkChange(bool Done, const void *InLibrary) {
  SP_CHECK(Done,
           "the image at %s was given another's copy of an inline function, "
           "which was built without the plugin: link it with -Bsymbolic",
           CodeName(addressOf(InLibrary)).str());
}

/// Each pair is a function as the loader has bound it, and the library's own.
SP_EXPORT void sp_prefer_copies(const uintptr_t *Pairs, size_t Count) {
  AddressMap<uintptr_t> Changes;
  for (size_t I = 0; I < 2 * Count; I += 2)
    if (isBetter(Pairs[I + 1], Pairs[I]))
      Changes.insert(Pairs[I]) = Pairs[I + 1];
  checkChange(!Changes.size() || rebindFunctions(addressOf(Pairs), Changes),
              Pairs);
  Changes.release();
}

/// Each pair is an entry of a virtual table, and the library's own method. A
/// library that another image's table leads to can never be unloaded.
SP_EXPORT void sp_prefer_methods(const uintptr_t *Pairs, size_t Count) {
  for (size_t I = 0; I < 2 * Count; I += 2)
    if (isBetter(Pairs[I + 1], *wordAt(Pairs[I]))) {
      keepLoaded(Pairs);
      checkChange(overwriteInImage(Pairs[I], Pairs[I + 1]), Pairs);
    }
}
