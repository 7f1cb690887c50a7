/* What the compiler and the runtime agree on. Both include this header, so
 * neither can drift from the other. Programs include <seedpoint/gc.h>;
 * docs/abi.md gives the same facts for front ends that emit IR. */
#ifndef SEEDPOINT_ABI_H
#define SEEDPOINT_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The version of what a program or a front end writes: descriptors and sp_code.
 * The runtime refuses one that it does not know. */
#define SP_ABI_VERSION 1

/* Raised when the inline sequences or the stack maps change. Compiled objects
 * carry it, and those of another version must be rebuilt. */
#define SP_IMAGE_VERSION 4

/* LLVM address spaces. A reference is a plain address. A value is a tagged
 * word: a reference or an immediate, by the program's sp_tagging. They are two
 * types so that an odd interior pointer is never taken for an immediate. An
 * ambiguous word may hold either of them, or anything else. It is never
 * changed: if it points into an object, that stays alive and in place. */
#define SP_REF_ADDRESS_SPACE 1
#define SP_VALUE_ADDRESS_SPACE 2
#define SP_AMBIGUOUS_ADDRESS_SPACE 3

/*--- Layouts ---------------------------------------------------------------*/

enum {
  SP_SLOT_REF = 0,
  SP_SLOT_VALUE = 1,
  SP_SLOT_AMBIGUOUS = 2,
  SP_SLOT_CASE = 3 /* the low two bits of SP_SLOT_CASE_OF */
};

/* The kind of a run whose words hold tags. A tag is `bits` bits from bit
 * `shift`. The next `runs` runs apply to each tag that has one of `count`
 * values from `first`. Their offsets count from the tag's word, and may be
 * negative. They may be cases too. A slot that they name may hold any bits,
 * since a tag may be set before its member is. */
#define SP_SLOT_CASE_OF(shift, bits, first, count, runs)                       \
  (SP_SLOT_CASE | (uint64_t)(shift) << 2 | (uint64_t)((bits) - 1) << 8 |       \
   (uint64_t)(count) << 13 | (uint64_t)(runs) << 21 | (uint64_t)(first) << 32)
#define SP_CASE_MAX_TAGS 255
#define SP_CASE_MAX_RUNS 2047
#define SP_CASE_MAX_DEPTH 16

/* `count` slots of one kind, the first at byte `offset`, `stride` bytes apart.
 * Offsets and strides are multiples of 8. */
typedef struct sp_run {
  uint64_t offset;
  uint64_t count;
  uint64_t stride;
  uint64_t kind;
} sp_run;

/* Where the slots are in `size` bytes. Bit i of `refs` or `values` marks the
 * word at byte 8 * i; `runs` lists any others. No slot is named twice. */
typedef struct sp_layout {
  uint64_t size;
  uint64_t refs;
  uint64_t values;
  const sp_run *runs;
  uint64_t run_count;
} sp_layout;

typedef struct sp_tracer sp_tracer;

/* An object is `head`, then n copies of `element`. With an element size of 0
 * it has no length, and n is ignored. */
typedef struct sp_type {
  uint32_t abi;   /* SP_ABI_VERSION */
  uint32_t align; /* a power of two up to SP_MAX_ALIGN; below 8 means 8 */
  const char *name;
  sp_layout head;
  sp_layout element;
  /* Optional. Reports slots that the layouts cannot describe. */
  void (*trace)(void *object, size_t length, sp_tracer *tracer);
} sp_type;

#define SP_MAX_ALIGN 4096

/*--- Objects ---------------------------------------------------------------*/

/*   fixed:            [type] payload
 *   array:  [length]  [type | SP_HEADER_ARRAY] payload
 *
 * A reference is the payload's address. The payload is rounded up to 8 bytes.
 * A pointer just past one payload is never inside or at the next, because a
 * header lies between. The collector owns a header's other low bits and its
 * top 16; a new object has them clear. */
#define SP_HEADER_ARRAY 1
#define SP_LENGTH_SHIFT 3 /* length word: n << SHIFT | TAG */
#define SP_LENGTH_TAG 2

/* Inline allocation takes objects of at most this size, headers included,
 * whose alignment is 8. */
#define SP_INLINE_MAX_BYTES 2048

/*--- The running thread ----------------------------------------------------*/

/* One byte per block of address space drives the write barrier:
 *
 *   if (state(slot) & SP_BLOCK_OLD && state(stored) & SP_BLOCK_YOUNG) slow
 *   state(a) = block_states[(a >> SP_BLOCK_SHIFT) & block_mask]
 *
 * No two heap blocks share a byte. Any other word may alias one, which is
 * harmless, since the slow path checks. The runtime also calls memory outside
 * the heap old when it wants to hear of stores there.
 * The mask never reaches a word's top 16 bits, where tags may be. */
#define SP_BLOCK_SHIFT 15
#define SP_BLOCK_OLD 1
#define SP_BLOCK_YOUNG 2

/* The thread-local `sp_mutator_v1`. Executables define it too, so that they
 * reach it in one instruction; the runtime's own is then pre-empted. Its first
 * value sends every allocation, barrier and callback of a thread that is not
 * attached to a slow path. It must not grow: the runtime writes to an old
 * program's definition before it can refuse that program. */
typedef struct sp_mutator {
  uintptr_t top;   /* next free byte; the buffer is not zeroed */
  uintptr_t limit; /* allocation is slow when top + size > limit */
  uint32_t poll;   /* a poll is slow when this is not zero */
  uint32_t outside;
  const uint8_t *block_states;
  uintptr_t block_mask;
} sp_mutator;

/* sp_mutator::outside. An instrumented function that finds anything but
 * SP_INSIDE at its entry comes in first. A native one does so only from
 * SP_OUTSIDE_FOREIGN, or from SP_OUTSIDE_SWITCHING if it uses references. */
enum {
  SP_INSIDE = 0,
  SP_OUTSIDE_FOREIGN = 1,
  SP_OUTSIDE_OTHERWISE = 2,
  SP_OUTSIDE_SWITCHING = 3
};

#define SP_MUTATOR_SYMBOL "sp_mutator_v1"
#define SP_DETACHED_STATE_SYMBOL "sp_detached_state"
extern const uint8_t sp_detached_state; /* SP_BLOCK_OLD | SP_BLOCK_YOUNG */

/* Called by compiled code only. The first four use LLVM's preserve_most
 * convention, so that a cold call costs its caller no registers.
 *
 *   void  sp_poll_slow(void)                         a safepoint
 *   void *sp_alloc_slow(const sp_type *, size_t n)   a safepoint; as sp_alloc
 *   void *sp_alloc_unfilled(const sp_type *, size_t) the same; see below
 *   void  sp_barrier_slow(void *slot)                after a store to `slot`
 *   void  sp_barrier_range(void *start, size_t n)    after a copy of n bytes
 *   void  sp_clear_rest(void *array, size_t n)       see below
 *   void  sp_note_interior(void)                     before a pointer into an
 *                                                    object may reach the heap
 *   bool  sp_note_callee(void *target)               the same, if it is foreign
 *   void  sp_prefer_copies(void **pairs, size_t n)   rebinds inline functions
 *   void  sp_prefer_methods(void **pairs, size_t n)  and virtual ones
 *   int   sp_pthread_create(...), sp_thrd_create(...) as libc's, and attach
 *   int   sp_sigaction(..., sigaction)               as libc's, which it calls
 *   void *sp_signal(..., signal, sigaction)          the same
 *   void  sp_qsort(...), sp_qsort_r(...)             as libc's, and keep roots
 *   void  sp_thread_announce(void *state)            numbers a thread to come
 *   void  sp_thread_adopt_announced(void *state)     attaches it until it exits
 *   int   sp_swapcontext(...)                        as libc's, and tells us
 *   int   sp_setcontext(...)                         the same
 *   void  sp_native_call(void *target)               before native code calls
 *   void  sp_native_returned(void)                   the unknown, and after
 *   void  sp_native_stored(void *start)              after native code stores
 *   void  sp_frame_add(void *, const sp_layout *)    zeroes a coroutine's slots
 *   void  sp_frame_remove(void *frame)               they are roots until this
 *
 * sp_alloc_unfilled may leave the elements of an array uncleared, if they have
 * no slots and it is too large to allocate inline. Its caller writes their
 * first n bytes and calls sp_clear_rest, before anything else sees the array.
 *
 * Compiled code omits the barrier for a store into an object allocated since
 * the last safepoint, so a new object is young unless no object is.
 * sp_barrier_range finds the slots from the object's type, never from bits. */

/* Added to sp_barrier_slow's argument if what was stored may be a number. */
#define SP_BARRIER_UNTYPED 2

/*--- The boundary with foreign code ----------------------------------------*/

/* The plugin puts this word SP_MARKER_DISTANCE bytes before each function that
 * unknown code may call. A call to a target that lacks it goes through sp_call.
 * Such functions start that far past a multiple of twice the distance, so a
 * caller finds the word by clearing one bit, and never reads another page. */
#define SP_MARKER 0xc5eed90dU
#define SP_MARKER_DISTANCE 16

/* These four take the arguments and give the result of any function, and take
 * that function in LLVM's `nest` register.
 *
 *   sp_call, sp_call_stack          let others collect if the target is foreign
 *   sp_callback, sp_callback_stack  come in, call the target, and go out again
 *
 * The _stack forms also copy arguments that are on the stack. The target's top
 * bits say how many words those may be. */
#define SP_TARGET_ADDRESS 0xffffffffffffULL
#define SP_TARGET_WORDS_SHIFT 48
#define SP_TARGET_MAX_WORDS 0x7fff
/* The caller must be hand-managed then, so the thread stays in. */
#define SP_TARGET_RETURNS_REFERENCE (1ULL << 63)
/* For sp_call: the target switches stacks, as under sp_stack_switch. */
#define SP_TARGET_SWITCHES (1ULL << 63)

/* A function that cannot call itself again comes in with `token = sp_enter()`,
 * and calls `sp_leave(token)` before it returns. A token of zero undoes what
 * hand-managed constructors did before `main`.
 *
 * Around setjmp and its kin stand `sp_landing_prepare(&state)` and
 * `sp_landing(&state)`, which repair what a jump has passed over. */
typedef struct sp_landing_state {
  void *cleanups;
  uint64_t handlers;
  void *stack;
  uint32_t life, switching;
} sp_landing_state;

/* <seedpoint/native-file.h> gives these the code of a hand-managed file, as
 * pairs of a start and an end. The first start names the file. */
void sp_native_add(const char *const *ranges, size_t count);
void sp_native_remove(const char *first);

/*--- Images ----------------------------------------------------------------*/

#define SP_MAPS_SECTION "seedpoint_maps_v1"
#define SP_GLOBALS_SECTION "seedpoint_globals_v1"

/* A global that holds slots. A thread-local has no `address`: `locate` gives
 * the calling thread's copy. In an sp_code it must be async-signal-safe. One
 * variable may be listed more than once.
 *
 * An entry with neither says where else the image may have ambiguous words: in
 * objects that have its layout or, if that has no size, in frames. */
typedef struct sp_global {
  void *address;
  void *(*locate)(void);
  const sp_layout *layout;
  const char *name;
} sp_global;

/* One executable or shared library. Either range may be empty or null. */
typedef struct sp_image {
  uint64_t abi; /* SP_IMAGE_VERSION */
  const uint8_t *maps_begin, *maps_end;
  const sp_global *globals_begin, *globals_end;
} sp_image;

/* Called by each image's first constructor and last destructor. `mutator` is
 * the address that the image sees for sp_mutator_v1. If it is not the
 * runtime's, the image is bound again or the program stops. */
void sp_image_add(const sp_image *image, const sp_mutator *mutator);
void sp_image_remove(const sp_image *image);

/*--- Stack maps ------------------------------------------------------------*/

/* The maps section is a sequence of functions, unaligned and in any order.
 * Numbers are ULEB128 unless a width is given.
 *
 *   function := i32 start            its address, less this field's
 *               record_count << 1 | SP_MAP_PARTIAL
 *               root_count  root*  record*  u8 check
 *   record   := delta  live          delta: return address, less the previous
 *                                    one (or the start); above 0
 *   live     := bitmap of (root_count + 7) / 8 bytes, low bit first, if
 *               root_count <= SP_MAP_BITMAP_ROOTS;
 *               else count, then each root's index less the previous (or 0)
 *   place    := zigzag(byte offset / 8) << 3 | slot kind << 2 | register
 *   root     := place                                  one slot
 *             | SP_MAP_AMBIGUOUS  place
 *             | SP_MAP_DERIVED  place(base)  place(derived)
 *             | SP_MAP_REGION or SP_MAP_SHARED_REGION  place  run_count
 *                 (offset / 8,  count,  stride / 8 << 2 | slot kind)*
 *             | SP_MAP_CHAIN  place
 *             | SP_MAP_MARK  place
 *             | SP_MAP_SITE
 *             | SP_MAP_PIN  place
 *             | SP_MAP_PINS  place(begin)  place(end)
 *
 * `check` is sp_map_check over every byte but `start`, the deltas and itself.
 * Registers have the values that they had at the call. A reference may be an
 * interior pointer, null, or an address outside the heap. */
enum {
  SP_MAP_STACK_POINTER = 0, /* rsp, sp */
  SP_MAP_FRAME_POINTER = 1, /* rbp, x29 */
  SP_MAP_BASE_POINTER = 2,  /* rbx, x19 */
  /* Moves by as much as its base, which is also listed as a slot. */
  SP_MAP_DERIVED = 0 << 2 | 3,
  /* Locals that only this frame writes. */
  SP_MAP_REGION = 1 << 2 | 3,
  /* Locals whose address other code may have. */
  SP_MAP_SHARED_REGION = 2 << 2 | 3,
  /* A word that points at a list of sp_frame_node, or is null. */
  SP_MAP_CHAIN = 3 << 2 | 3,
  /* A word that the frame zeroes before this call. If a collection finds there
   * what an earlier one wrote, the call has not returned in between, so this
   * frame and all older ones are unchanged but for shared regions and chains.
   */
  SP_MAP_MARK = 4 << 2 | 3,
  /* No root: says that this call is a poll or an allocation. */
  SP_MAP_SITE = 5 << 2 | 3,
  /* A word that may be a raw address. If it points into an object, that object
   * stays alive and in place. */
  SP_MAP_PIN = 6 << 2 | 3,
  /* Two words that bound some memory, any word of which may be one. */
  SP_MAP_PINS = 7 << 2 | 3,
  /* A slot of the kind that a place has no room for. */
  SP_MAP_AMBIGUOUS = 8 << 2 | 3
};

/* Some of the function's calls have no roots and no record: those in tail
 * position, or at -O0 any in a function that never holds a reference. Without
 * this flag a return address that has no record is fatal. */
#define SP_MAP_PARTIAL 1
#define SP_MAP_BITMAP_ROOTS 32
#define SP_MAP_CHECK_START (0x59 + SP_IMAGE_VERSION)

static inline uint8_t sp_map_check(uint8_t check, uint8_t byte) {
  return (uint8_t)(check * 31 + byte + 1);
}

/* Roots whose place is known only at run time: `count` copies of `layout`. */
typedef struct sp_frame_node {
  const struct sp_frame_node *next;
  void *address;
  uint64_t count;
  const sp_layout *layout;
} sp_frame_node;

#ifdef __cplusplus
}
#endif

#endif
