// The images and run-time code that have maps or globals.
//
// Its mutex guards all of it, and the call sites that are derived from it.
// Nobody waits for a safepoint, for malloc or for the loader while holding it,
// so a collector or a signal handler can always take it, even as an unattached
// thread loads a library.
#ifndef SEEDPOINT_ROOTS_REGISTRY_H
#define SEEDPOINT_ROOTS_REGISTRY_H

#include "base/AddressMap.h"
#include "base/Lock.h"
#include "os/ThreadLocals.h"
#include "roots/GlobalTable.h"
#include "roots/MapReader.h"

#include <span>

namespace seedpoint {

/// A thread-local of an image, in terms that hold for every thread.
struct ThreadLocalPlace {
  const sp_global *Global;
  ThreadLocalBlock Block;
  size_t Offset;
};

struct CodeUnit {
  const void *Key; ///< Its sp_image or sp_code.
  /// LoadedImage::Identity if it is an image. Only then are its maps read late.
  const void *Image;
  MapFormat Format;
  std::span<const uint8_t> Maps;
  std::span<const sp_global> Globals;
  /// Empty unless it is an image. The registry releases it.
  Vector<ThreadLocalPlace> ThreadLocals = {};

  // The registry fills in the rest.
  uint64_t Serial = 0; ///< Never reused.
  GlobalTable Table = {};
  /// The lists that it may be in.
  enum List { All, WithGlobals, WithThreadLocals, Unindexed, Free, ListCount };
  struct {
    CodeUnit *Next, **Previous;
  } Links[ListCount] = {};

  MapReader reader() const {
    return {Format, Maps.data(), Maps.size(),
            reinterpret_cast<uintptr_t>(Maps.data())};
  }
  /// Stops the program if Reader met damage.
  void check(const MapReader &Reader) const;
};

/// Adding or removing a unit takes time in proportion to that unit alone.
class CodeRegistry {
public:
  pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;

  /// Takes the mutex itself.
  void scanGlobals(bool YoungOnly, RootVisitor &Visitor);

  void add(const CodeUnit &Description);
  /// Does nothing if there is none with this key.
  void remove(const void *Key);
  CodeUnit *find(const void *Key) const;

  /// From the newest down. Visit may take its unit off the list.
  template <class Function>
  void forEach(CodeUnit::List Which, Function Visit) const {
    for (CodeUnit *Unit = Lists[Which], *Next; Unit; Unit = Next) {
      Next = Unit->Links[Which].Next;
      Visit(*Unit);
    }
  }

  /// The map of the function that begins at Start, or null if it is foreign.
  const MappedFunction *findMappedFunction(uintptr_t Start);

private:
  struct IndexedFunction {
    MappedFunction Map;
    const CodeUnit *Unit;
  };

  CodeUnit &takeUnit();
  void link(CodeUnit &Unit, CodeUnit::List Which);
  static bool unlink(CodeUnit &Unit, CodeUnit::List Which);
  void indexFunction(const CodeUnit &Unit, const MappedFunction &Map);
  void index(CodeUnit &Unit);

  CodeUnit *Lists[CodeUnit::ListCount] = {};
  AddressMap<CodeUnit *> ByKey;
  AddressMap<IndexedFunction> Functions;
  WatchedPages Watched;
  uint64_t LastSerial = 0;
  /// Most programs have no more images than this, and map no memory for them.
  CodeUnit EarlyUnits[4] = {};
  std::span<CodeUnit> NeverUsed = EarlyUnits;
};

inline constinit CodeRegistry TheCode;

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
