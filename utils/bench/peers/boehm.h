// Boehm's collector. BOEHM_TUNED turns off interior pointers, which saves a
// byte of padding on each object, and allocates from inline free lists.
#include "pause.h"
#include "peer.h"

#define GC_THREADS
#include <gc/gc.h>
#include <gc/gc_inline.h>

// A program with one thread would otherwise mark on one processor.
#define COLLECT() (GC_start_mark_threads(), GC_gcollect())

static void on_event(GC_EventType event) {
  if (event == GC_EVENT_START)
    pause_begin();
  else if (event == GC_EVENT_END)
    pause_end();
}

__attribute__((constructor)) static void start_boehm(void) {
#ifdef BOEHM_TUNED
  GC_set_all_interior_pointers(0);
#endif
  GC_INIT();
  GC_set_on_collection_event(on_event);
}

#ifdef BOEHM_TUNED
// Boehm does not scan thread-locals, so the lists are in an object that it
// does.
static _Thread_local void **free_lists;

static inline void *allocate(size_t bytes, int scanned) {
  if (__builtin_expect(!free_lists, 0))
    free_lists =
        (void **)GC_MALLOC_UNCOLLECTABLE(GC_TINY_FREELISTS * sizeof(void *));
  size_t granules = (bytes + GC_GRANULE_BYTES - 1) / GC_GRANULE_BYTES;
  // A free list of unscanned objects would not survive a collection.
  if (!scanned)
    return GC_MALLOC_ATOMIC(bytes);
  if (granules >= GC_TINY_FREELISTS)
    return GC_MALLOC(bytes);
  void **list = free_lists + granules;
  if (__builtin_expect(!*list, 0))
    GC_generic_malloc_many(granules * GC_GRANULE_BYTES, GC_I_NORMAL, list);
  void **object = (void **)*list;
  *list = *object;
  *object = 0;
  return (void *)object;
}
#else
static inline void *allocate(size_t bytes, int scanned) {
  return scanned ? GC_MALLOC(bytes) : GC_MALLOC_ATOMIC(bytes);
}
#endif
