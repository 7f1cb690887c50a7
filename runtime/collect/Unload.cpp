#include "collect/Unload.h"

#include "heap/Heap.h"
#include "heap/Types.h"
#include "inspect/Detectors.h"
#include "threads/AllRoots.h"
#include "threads/Handshake.h"

namespace seedpoint {
namespace {

/// Dead objects may be traced too, and must not stop the program.
void traceUnloaded(void *Object, size_t, sp_tracer *Tracer) {
  SP_CHECK(!Tracer->Exact,
           "a '%s' is still reachable, but the code of its trace callback was "
           "unloaded; drop such objects before their library",
           nameOf(typeOf(Ref(addressOf(Object)))));
}

struct Unloading {
  uintptr_t Begin, End;
  AddressMap<const sp_type *> Replacements;

  bool covers(uintptr_t Address) const { return Address - Begin < End - Begin; }

  const sp_type *replace(const sp_type *Type) const {
    bool LosesTrace = covers(reinterpret_cast<uintptr_t>(Type->trace));
    if (!LosesTrace && !covers(addressOf(Type)) &&
        !covers(addressOf(Type->name)) && !covers(addressOf(Type->head.runs)) &&
        !covers(addressOf(Type->element.runs)))
      return Type;
    sp_type *Copy = TheHeap.Types.copy(*Type);
    if (LosesTrace)
      Copy->trace = traceUnloaded;
    return Copy;
  }

  const sp_type *replaceOnce(const sp_type *Type) {
    const sp_type *&Replacement = Replacements.insert(addressOf(Type));
    if (!Replacement)
      Replacement = replace(Type);
    return Replacement;
  }

  void retype(Ref Object) {
    const sp_type *Type = typeOf(Object), *Replacement = replaceOnce(Type);
    if (Replacement != Type)
      headerOf(Object) += addressOf(Replacement) - addressOf(Type);
  }
};

void retireRange(uintptr_t Begin, uintptr_t End) {
  Unloading Gone{Begin, End, {}};
  TheHeap.forEachObject([&](Ref Object) { Gone.retype(Object); });
  detect::replaceTypes(
      [](const sp_type *Type, void *Context) {
        return static_cast<Unloading *>(Context)->replaceOnce(Type);
      },
      &Gone);
  Gone.Replacements.release();
  TheHeap.Finalizers.filter(/*OldToo=*/true, [&](const ObjectTable::Entry &E) {
    return !Gone.covers(E.Data);
  });
  TheHeap.ReadyFinalizers.filter([&](const FinalizerQueue::Entry &E) {
    return !Gone.covers(E.Finalizer);
  });
  TheRoots.Registered.drop(Begin, End);
  TheRoots.Coroutines.drop(Begin, End);
}

} // namespace

void retireImageData(uintptr_t Begin, uintptr_t End) {
  Thread *Self = ThisThread;
  checkOutsideRuntime("unloading code");
  SP_CHECK(!Self || !Self->Inhibited,
           "code cannot be unloaded inside an inhibit region");
  Frame Here;
  captureFrame(Here);
  WorldTurn Turn(Self && Self->mayCollect() ? Self : nullptr, Here);
  Turn.stopWorldFor([&] { retireRange(Begin, End); });
}

} // namespace seedpoint
