// The images and run-time code that have maps or globals.
//
// CodeLock guards all of it, and the call sites that are derived from it.
// Nobody waits for a safepoint while holding it, so a collector that has
// stopped the world can always take it, even as an unattached thread loads a
// library.
#ifndef SEEDPOINT_ROOTS_REGISTRY_H
#define SEEDPOINT_ROOTS_REGISTRY_H

#include "base/Lock.h"
#include "roots/MapReader.h"

#include <span>

namespace seedpoint {

extern constinit pthread_mutex_t CodeLock;

struct CodeUnit {
  const void *Key; ///< Its sp_image or sp_code.
  /// LoadedImage::Identity if it is an image. Only then are its maps read late.
  const void *Image;
  MapFormat Format;
  std::span<const uint8_t> Maps;
  std::span<const sp_global> Globals;

  // The registry fills in the rest.
  uint64_t Serial = 0; ///< Never reused.
  bool Indexed = false;
  CodeUnit *Next = nullptr;
  CodeUnit *NextWithGlobals = nullptr;

  MapReader reader() const {
    return {Format, Maps.data(), Maps.size(),
            reinterpret_cast<uintptr_t>(Maps.data())};
  }
  /// Stops the program if Reader met damage.
  void check(const MapReader &Reader) const;
};

void addUnit(const CodeUnit &Unit);
/// False if there is none with this key.
bool removeUnit(const void *Key);

const CodeUnit *firstUnit();
const CodeUnit *firstUnitWithGlobals();

/// The map of the function that begins at Start, or null if it is foreign.
const MappedFunction *findMappedFunction(uintptr_t Start);

/// Names code for a message, by its file and the address within it.
class CodeName {
public:
  explicit CodeName(uintptr_t Address);
  const char *str() const { return Buffer; }

private:
  char Buffer[512];
};

} // namespace seedpoint

#endif
