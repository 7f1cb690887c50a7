// The part of <seedpoint/gc.h> that random programs use, over calloc. A build
// with this header shares no code with Seedpoint, and gives the right answer.
#ifndef SEEDPOINT_FUZZ_REFERENCE_H
#define SEEDPOINT_FUZZ_REFERENCE_H

#include <stddef.h>
#include <stdint.h>

#define SP_GC
#define SP_NATIVE
#define SP_LIVE_MEMBER(...)
typedef void *sp_ref, *sp_handle;
typedef struct sp_value_word *sp_value;

static inline void *never_freed(size_t bytes, size_t align, size_t length) {
  uintptr_t start = (uintptr_t)__builtin_calloc(1, bytes + align + 16);
  size_t *object = (size_t *)((start + 8 + align - 1) / align * align);
  object[-1] = length;
  return object;
}

#define NEVER_FREED(T, bytes, n)                                               \
  ((__typeof__(T) *)never_freed(bytes,                                         \
                                __alignof__(T) < 8 ? 8 : __alignof__(T), n))
#define SP_NEW(T) NEVER_FREED(T, sizeof(T), 0)
#define SP_NEW_ARRAY(T, n) NEVER_FREED(T, sizeof(T) * (n), n)
#define SP_NEW_FLEX(T, n)                                                      \
  NEVER_FREED(T, sizeof(T) + sizeof(((T *)0)->items[0]) * (n), n)
#define sp_length(object) (((size_t *)(object))[-1])

#define sp_collect(kind) ((void)0)
#define sp_scanner_add(scan, context) ((void)0)
#define sp_safepoint() ((void)0)
#define sp_tagging(mask, tag) ((void)0)
#define sp_keep_alive(object) ((void)(object))
#define sp_remember(object) ((void)(object))
#define sp_unpin(object) ((void)(object))
#define sp_handle_free(handle) ((void)(handle))
#define sp_raw(object) ((void *)(object))
#define sp_pin(object) ((void *)(object))
#define sp_handle_new(object) ((void *)(object))
#define sp_handle_get(handle) (handle)
#define sp_value_bits(value) ((uint64_t)(value))
#define sp_value_from_bits(bits) ((sp_value)(bits))
#define sp_value_from_ref(object, tag) ((sp_value)((uint64_t)(object) + (tag)))
#define sp_value_to_ref(value, tag) ((void *)((uint64_t)(value) - (tag)))

#endif
