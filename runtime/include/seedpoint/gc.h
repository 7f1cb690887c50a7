/* Seedpoint's collector, for C and C++. docs/api.md is the reference, and
 * docs/rules.md says what a program may do with a reference. */
#ifndef SEEDPOINT_GC_H
#define SEEDPOINT_GC_H

#include <seedpoint/abi.h>

/* Other compilers build native code only, for which a reference is a pointer.
 * The runtime's own sources see it that way too. */
#if defined(__clang__) && !defined(SP_PLAIN_POINTERS)
#define SP_GC __attribute__((address_space(SP_REF_ADDRESS_SPACE)))
#define SP_TAGGED __attribute__((address_space(SP_VALUE_ADDRESS_SPACE)))
#define SP_NATIVE __attribute__((annotate("seedpoint-native")))
#else
#define SP_GC
#define SP_TAGGED
#define SP_NATIVE
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef void SP_GC *sp_ref;

/*--- Allocation ------------------------------------------------------------*/

sp_ref sp_alloc(const sp_type *type, size_t n);
size_t sp_length(const void SP_GC *object);
const sp_type *sp_type_of(const void SP_GC *object);

/* A new array or flexible object of `n` elements, which starts as a copy. */
sp_ref sp_resize(const void SP_GC *object, size_t n);
char SP_GC *sp_strdup(const char *text);

/* Checks and copies a descriptor built at run time. The copy lives forever. */
const sp_type *sp_type_new(const sp_type *description);

enum { SP_SHAPE_FIXED = 0, SP_SHAPE_ARRAY = 1, SP_SHAPE_FLEX = 2 };

/* The plugin replaces these three. It reads the type from the pointer
 * arithmetic on the probe, which is the one place where IR still spells a C
 * type. */
#define SP_NEEDS_PLUGIN_                                                       \
  __attribute__((__error__("SP_NEW and SP_TYPE need the Seedpoint plugin: "    \
                           "compile with 'seedpoint cc', or call sp_alloc")))
void *sp_type_probe(void) __attribute__((__nothrow__));
SP_NEEDS_PLUGIN_ const sp_type *sp_type_derive(const volatile void *probe,
                                               const char *name, size_t align,
                                               int shape)
    __attribute__((__nothrow__));

SP_NEEDS_PLUGIN_ size_t sp_type_plain_pointers(const volatile void *probe)
    __attribute__((__nothrow__));

#define SP_DERIVE_(shape, ...)                                                 \
  sp_type_derive(                                                              \
      (const volatile void *)((SP_POINTER_(__VA_ARGS__))sp_type_probe() + 1),  \
      #__VA_ARGS__, __alignof__(__VA_ARGS__), shape)
#ifdef __cplusplus
#define SP_POINTER_(...) ::seedpoint::detail::Pointer<__VA_ARGS__>
#else
#define SP_POINTER_(...) __typeof__(__VA_ARGS__) *
#endif

#define SP_TYPE(...) SP_DERIVE_(SP_SHAPE_FIXED, __VA_ARGS__)
#define SP_ARRAY_TYPE(T) SP_DERIVE_(SP_SHAPE_ARRAY, T)
#define SP_FLEX_TYPE(T) SP_DERIVE_(SP_SHAPE_FLEX, T)

/* The type may be a typedef that has SP_GC already. */
#define SP_PRAGMA_(text) _Pragma(#text)
#define SP_REFERENCE_(...)                                                     \
  SP_PRAGMA_(clang diagnostic push)                                            \
  SP_PRAGMA_(clang diagnostic ignored "-Wduplicate-decl-specifier")            \
  __typeof__(__VA_ARGS__) SP_GC *SP_PRAGMA_(clang diagnostic pop)

#define SP_NEW(...)                                                            \
  ((SP_REFERENCE_(__VA_ARGS__))sp_alloc(SP_TYPE(__VA_ARGS__), 0))
#define SP_NEW_ARRAY(T, n) ((SP_REFERENCE_(T))sp_alloc(SP_ARRAY_TYPE(T), (n)))
#define SP_NEW_FLEX(T, n) ((SP_REFERENCE_(T))sp_alloc(SP_FLEX_TYPE(T), (n)))

/* A union needs nothing, but the objects that it may refer to do not move. Put
 * this after it to say which member is live, and they move like any others:
 *
 *   enum Kind kind;
 *   union { long i; Ref r; } as SP_LIVE_MEMBER(kind, SP_WHEN(r, LIST, TEXT));
 */
#if defined(__clang__) && !defined(SP_PLAIN_POINTERS)
#define SP_LIVE_MEMBER(tag, ...)                                               \
  __attribute__((annotate("seedpoint-live-member", #tag, __VA_ARGS__)))
#else
#define SP_LIVE_MEMBER(tag, ...)
#endif
#define SP_WHEN(member, ...) #member, __VA_ARGS__

/*--- Collection ------------------------------------------------------------*/

enum { SP_MINOR = 1, SP_FULL = 2 };

void sp_collect(int kind);
void sp_safepoint(void);
void sp_keep_alive(const void SP_GC *object);
void sp_inhibit_begin(void);
void sp_inhibit_end(void);
const char *sp_fork_point(void);

/*--- Native code -----------------------------------------------------------*/

typedef struct sp_handle_slot *sp_handle;

void *sp_raw(const void SP_GC *object);
void sp_remember(sp_ref object);
sp_handle sp_handle_new(sp_ref object);
sp_ref sp_handle_get(sp_handle handle);
void sp_handle_set(sp_handle handle, sp_ref object);
void sp_handle_free(sp_handle handle);
void sp_root_add(void *slots, size_t count);
void sp_root_add_values(void *slots, size_t count);
void sp_root_remove(void *slots);
void *sp_pin(sp_ref object);
void sp_unpin(sp_ref object);

/* An anchored object stays in place, but dies like any other. */
void *sp_anchor(sp_ref object);
void sp_unanchor(sp_ref object);

/* In instrumented code, the object stays alive and in place for as long as a
 * local, an argument or a result holds this address. */
void *sp_borrow(const void SP_GC *object);

/*--- Tagged words ----------------------------------------------------------*/

typedef struct sp_value_word SP_TAGGED *sp_value;

/* A value is a reference when (bits & mask) == tag, and then its object is at
 * bits - tag. The mask lies in the low 3 and the top 16 bits. Declare it once,
 * before any value is made; the default is mask 7, tag 0. */
void sp_tagging(uint64_t mask, uint64_t tag);

sp_value sp_value_from_ref(const void SP_GC *object, uint64_t tag);
sp_ref sp_value_to_ref(sp_value value, uint64_t tag);

/* For tags and immediates. The rest of a reference's bits change as it moves.
 */
#define sp_value_bits(value) ((uint64_t)(uintptr_t)(sp_value)(value))
#define sp_value_from_bits(bits) ((sp_value)(uintptr_t)(bits))

/*--- Callbacks that report slots -------------------------------------------*/

/* A trace or scan callback runs inside the collector. It reports slots and
 * calls nothing else here. */
void sp_trace_ref(sp_tracer *tracer, void *slot);
void sp_trace_value(sp_tracer *tracer, void *slot);

typedef void (*sp_scanner)(sp_tracer *tracer, void *context);
void sp_scanner_add(sp_scanner scan, void *context);
void sp_scanner_remove(sp_scanner scan, void *context);

/*--- Identity, weakness and finalizers -------------------------------------*/

uint64_t sp_hash(const void SP_GC *object);
sp_ref sp_weak_new(sp_ref target);
sp_ref sp_weak_get(const void SP_GC *weak);
sp_ref sp_ephemeron_new(sp_ref key, sp_ref value);
sp_ref sp_ephemeron_key(const void SP_GC *ephemeron);
sp_ref sp_ephemeron_value(const void SP_GC *ephemeron);
void sp_finalize(sp_ref object, void (*finalizer)(sp_ref));
size_t sp_run_finalizers(void);

/*--- Threads ---------------------------------------------------------------*/

void sp_thread_attach(void);
void sp_thread_detach(void);
void *sp_blocking(void *(*function)(void *), void *argument);

/*--- Fibers ----------------------------------------------------------------*/

typedef struct sp_stack sp_stack;

/* With a null owner the stack's frames are roots. Otherwise they are traced
 * only while the owner is reachable or the fiber runs. */
sp_stack *sp_stack_add(void *low, size_t size, sp_ref owner);
void sp_stack_remove(sp_stack *stack);

/* Calls native code that switches stacks by any means, and returns when this
 * stack is resumed, on whichever thread. */
void sp_stack_switch(void (*how)(void *), void *argument);

/* The coroutine's frame now keeps objects alive only as a part of the owner,
 * whose finalizer destroys it. A null owner makes it a root again. */
void sp_frame_own(void *frame, sp_ref owner);

/*--- Limits and statistics -------------------------------------------------*/

/* Runs on the allocating thread, with the heap whole. It may unwind or longjmp;
 * if it returns, the program aborts. Setting one returns the previous one. */
typedef void (*sp_oom_handler)(size_t bytes);
sp_oom_handler sp_oom_handler_set(sp_oom_handler handler);

/* Memory outside the heap that managed objects own has grown, or shrunk if
 * `bytes` is negative. It adds to the pressure to collect. */
void sp_external_add(ptrdiff_t bytes);

typedef struct sp_stats {
  uint64_t minor_collections;
  uint64_t full_collections;
  uint64_t objects_moved;
  uint64_t bytes_allocated;
  uint64_t bytes_live; /* after the last full collection */
  uint64_t bytes_committed;
  uint64_t pause_total_ns;
  uint64_t pause_longest_ns;
  uint64_t reserved[8];
} sp_stats;
void sp_stats_get(sp_stats *stats);

/* Sets HEAP_LIMIT, HEADROOM, NURSERY, GC_THREADS, OOM_DUMP or TIMELINE, unless
 * the environment has. Returns 0, or an errno value and changes nothing. */
int sp_configure(const char *name, const char *value);

/*--- Snapshots and the timeline --------------------------------------------*/

/* Collects, and writes the live heap in V8's .heapsnapshot format. Returns 0,
 * or an errno value. */
int sp_heap_dump(const char *path);

/* Says what to call an object in a snapshot, or null for its type's name. The
 * text must outlast the dump. It runs inside the collector, as does a listener.
 * Setting one returns the previous one. */
typedef const char *(*sp_namer)(const void *object, const sp_type *type);
sp_namer sp_namer_set(sp_namer namer);

enum { SP_CAUSE_SCHEDULE = 0, SP_CAUSE_PRESSURE = 1, SP_CAUSE_EXPLICIT = 2 };

typedef struct sp_phase {
  const char *name;
  uint64_t start_ns, end_ns;
} sp_phase;

/* One collection. Times are CLOCK_MONOTONIC's. Fields may be added at the end.
 */
typedef struct sp_event {
  int kind;  /* SP_MINOR or SP_FULL */
  int cause; /* SP_CAUSE_* */
  uint64_t start_ns, end_ns;
  uint64_t bytes_before, bytes_after; /* as HEAP_LIMIT counts them */
  uint64_t bytes_live, bytes_committed;
  uint64_t objects_moved;
  const sp_phase *phases;
  size_t phase_count;
} sp_event;

/* Is called at the end of each collection. Null stops it. */
typedef void (*sp_listener)(const sp_event *event, void *context);
void sp_listener_set(sp_listener listener, void *context);

/*--- Code made at run time -------------------------------------------------*/

enum { SP_MAPS_SEEDPOINT = 1, SP_MAPS_LLVM_V3 = 2 };

typedef struct sp_code {
  uint32_t abi;        /* SP_ABI_VERSION */
  uint32_t map_format; /* SP_MAPS_* */
  const void *maps;
  size_t maps_size;
  const sp_global *globals;
  size_t global_count;
  const void *eh_frame; /* null if the system unwinder already has it */
  size_t eh_frame_size;
  const void *data; /* holds descriptors, and goes away with the code */
  size_t data_size;
} sp_code;

/* `code` and what it points at stay valid until it is removed. */
void sp_code_add(const sp_code *code);
void sp_code_remove(const sp_code *code);

/* The distance from the thread pointer to sp_mutator_v1, the same on every
 * thread. A JIT compiles it in, and so needs no thread-local relocations. */
intptr_t sp_mutator_offset(void);

#ifdef __cplusplus
}
#endif

#ifndef SP_PLAIN_POINTERS
#include <seedpoint/native-file.h>
#ifdef __clang__
#include <seedpoint/no-builtin.h>
#endif
#endif

#ifdef __cplusplus
extern "C++" {
namespace seedpoint {
namespace detail {
template <class T> struct Trivial {
  static_assert(__is_trivially_copyable(T) && __is_trivially_constructible(T),
                "a managed object is zeroed and moved as bytes, so its type "
                "must be trivial; seedpoint::make takes any class");
  using Pointer = T *;
};
template <class T> using Pointer = typename Trivial<T>::Pointer;
} // namespace detail
} // namespace seedpoint
}

#ifndef SP_PLAIN_POINTERS
#include <seedpoint/scopes.hpp>
#endif
#endif

#endif
