// Registers images and code made at run time.

#include "roots/Code.h"
#include "api/Safepoints.h"
#include "base/Export.h"
#include "base/Print.h"
#include "collect/Startup.h"
#include "collect/Unload.h"
#include "heap/Heap.h"
#include "os/Relocations.h"
#include "roots/Registry.h"
#include "schedule/Schedule.h"
#include "threads/Callees.h"
#include "threads/Jumps.h"
#include "threads/RuntimeScope.h"
#include "threads/Transitions.h"
#include "unwind/UnwindTables.h"

using namespace seedpoint;

template <class Function> static void changeCode(Function Change) {
  RuntimeScope Scope("adding or removing code");
  Change();
  Lock Held(TheCode.Mutex);
  forgetCallees();
}

/// Even a question takes a lock, which a signal handler must not find held.
template <class Function> static bool askOfCode(Function Question) {
  RuntimeScope Scope("removing code");
  return Question();
}

static void unregister(const void *Key) {
  changeCode([&] {
    removeCode(Key);
    schedule::forgetCode();
    Lock Held(TheCode.Mutex);
    removeNativeCode(Key);
  });
}

SP_EXPORT void sp_image_add(const sp_image *Image, const sp_mutator *Mutator) {
  checkOneRuntime();
  startRuntime();
  changeCode([&] { addImage(*Image); });
  TheHeap.Ambiguous.noteGlobals(Image->globals_begin, Image->globals_end);
  announceThreadLocals();
  // RTLD_DEEPBIND binds a library to the runtime's definition, even where the
  // program has its own.
  SP_CHECK(Mutator == &sp_mutator_v1 ||
               rebindThreadLocal(addressOf(Image), SP_MUTATOR_SYMBOL,
                                 sp_mutator_offset()),
           "the image at %s does not share " SP_MUTATOR_SYMBOL " with the "
           "runtime. Let the program export that symbol (a version script may "
           "hide it), and link every image with the same libseedpoint.so",
           CodeName(reinterpret_cast<uintptr_t>(Image)).str());
}

SP_EXPORT void sp_image_remove(const sp_image *Image) {
  uintptr_t Begin, End;
  if (!askOfCode([&] {
        return isBeingUnloaded(Image, Begin, End) && isRegistered(Image);
      }))
    return;
  retireImageData(Begin, End);
  unregister(Image);
}

/// Code with stock maps has no markers, and no test at its entries.
static void addUnmarkedCode(const sp_code &Code) {
  TheHeap.allowInteriorSlots();
  Lock Held(TheCode.Mutex);
  UnwindEntry Entry;
  for (ByteReader Reader(Code.eh_frame, Code.eh_frame_size);
       readNextUnwindEntry(Reader, Code.eh_frame, Entry);)
    addNativeCode(Entry.Begin, Entry.End, &Code);
  MapReader Reader(MapFormat::Stock, Code.maps, Code.maps_size,
                   addressOf(Code.maps));
  for (MappedFunction Map; !Code.eh_frame && Reader.next(Map);)
    addNativeCode(Map.Start, Map.Start + 1, &Code);
}

SP_EXPORT void sp_code_add(const sp_code *Code) {
  SP_CHECK(Code, "sp_code_add: the code is null");
  checkOneRuntime();
  startRuntime();
  changeCode([&] {
    addCode(*Code);
    if (Code->map_format == SP_MAPS_LLVM_V3)
      addUnmarkedCode(*Code);
  });
  TheHeap.Ambiguous.noteGlobals(Code->globals,
                                Code->globals + Code->global_count);
  if (Code->global_count)
    announceThreadLocals();
}

SP_EXPORT void sp_code_remove(const sp_code *Code) {
  SP_CHECK(askOfCode([&] { return isRegistered(Code); }),
           "sp_code_remove: this code was not added, or was removed already");
  countAsSafepoint();
  if (uintptr_t Data = addressOf(Code->data); Code->data_size)
    retireImageData(Data, Data + Code->data_size);
  unregister(Code);
}

SP_EXPORT void sp_native_add(const char *const *Ranges, size_t Count) {
  startRuntime();
  // Such code may hand a pointer into an object to code that stores it.
  TheHeap.allowInteriorSlots();
  LoadedImage Image;
  if (!Ranges[0] || !findLoadedImage(addressOf(Ranges[0]), Image))
    return;
  watchJumps();
  changeCode([&] {
    Lock Held(TheCode.Mutex);
    if (hasNativeCode(Ranges[0]))
      return;
    for (size_t I = 0; I < Count; I += 2)
      addNativeCode(addressOf(Ranges[I]), addressOf(Ranges[I + 1]), Ranges[0]);
    // gcc gives no end to an unoptimised file with a section for each function.
    // Taking too much for hand-managed can only make a collection wait.
    if (Ranges[0] == Ranges[1])
      addNativeCode(addressOf(Ranges[0]), Image.End, Ranges[0]);
  });
  // The program's main may be in this file. An instrumented one undoes this.
  if (!*Image.Path && sp_mutator_v1.outside == SP_OUTSIDE_FOREIGN)
    enterInPlace(*ThisThread);
}

SP_EXPORT void sp_native_remove(const char *First) {
  if (uintptr_t Begin, End;
      First && askOfCode([&] { return isBeingUnloaded(First, Begin, End); }))
    changeCode([&] {
      Lock Held(TheCode.Mutex);
      removeNativeCode(First);
    });
}
