#ifndef SEEDPOINT_HEAP_AMBIGUOUSUSE_H
#define SEEDPOINT_HEAP_AMBIGUOUSUSE_H

#include "heap/Runs.h"

namespace seedpoint {

/// Where the program may have ambiguous words. A minor collection searches for
/// them first, and so only programs that have some pay. It needs no lock.
class AmbiguousUse {
public:
  bool inRoots() const { return __atomic_load_n(&InRoots, __ATOMIC_RELAXED); }
  bool inObjects() const {
    return __atomic_load_n(&InObjects, __ATOMIC_RELAXED);
  }

  void noteRoots() { __atomic_store_n(&InRoots, true, __ATOMIC_RELAXED); }

  /// The caller is running, so no collection sees the change half made.
  void distrustTags() {
    if (__atomic_load_n(&TagsAreDistrusted, __ATOMIC_RELAXED))
      return;
    noteRoots();
    __atomic_store_n(&InObjects, true, __ATOMIC_RELAXED);
    __atomic_store_n(&TagsAreDistrusted, true, __ATOMIC_RELAXED);
  }

  /// Call before an object of the type is allocated.
  void noteType(const sp_type &Type) {
    if (Type.head.run_count | Type.element.run_count) [[unlikely]] {
      noteObjects(Type.head);
      noteObjects(Type.element);
    }
  }

  /// Call before the code that has these entries runs. abi.h says what an entry
  /// with no variable means.
  void noteGlobals(const sp_global *Begin, const sp_global *End) {
    for (; Begin != End; ++Begin) {
      const sp_global &Global = *Begin;
      bool IsVariable = Global.address || Global.locate;
      if (IsVariable ? hasAmbiguousWords(*Global.layout) : !Global.layout->size)
        noteRoots();
      else if (!IsVariable)
        noteObjects(*Global.layout);
    }
  }

private:
  void noteObjects(const sp_layout &Layout) {
    // A bad descriptor is refused elsewhere.
    if (!inObjects() && Layout.runs && hasAmbiguousWords(Layout))
      __atomic_store_n(&InObjects, true, __ATOMIC_RELAXED);
  }

  bool InRoots = false, InObjects = false;
};

} // namespace seedpoint

#endif
