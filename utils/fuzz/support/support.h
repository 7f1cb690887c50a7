// What every random program may use. The optimiser sees the static functions,
// and not those of support.c.
#ifndef SEEDPOINT_FUZZ_SUPPORT_H
#define SEEDPOINT_FUZZ_SUPPORT_H

#ifdef REFERENCE
#include "reference.h"
#else
#include <seedpoint/gc.h>
#endif

#ifdef __cplusplus
extern "C" {
#else
#include <setjmp.h>
#endif

#define NOINLINE __attribute__((noinline))
// LLVM 19 cannot give a preserve_none function a base pointer.
#if defined(REFERENCE) || __clang_major__ < 20
#define CONVENTION(name)
#else
#define CONVENTION(name) __attribute__((name))
#endif

typedef uint64_t u64;
typedef struct Node SP_GC *Ref;

// fuzzer/model.py describes these two.
struct Pair {
  Ref a, b;
};
struct Node {
  u64 n;
  Ref next;
  unsigned small;
  struct Pair pair;
  sp_value word;
  Ref kids[2];
};

// A program of a batch, which returns its checksum by calling `mix`.
extern void (*const programs[])(void);

extern u64 checksum;
extern unsigned fuel; // calls left: this is what ends recursion
extern Ref anchor;    // never null
extern struct Node static_node;

void see(Ref node);
Ref fresh_apart(u64 n, Ref next);
Ref same_apart(Ref node);
u64 opaque(u64 n);
u64 total(int count, ...);
u64 sort_by_callback(u64 n);
Ref call_from_native(Ref (*callback)(u64, Ref), Ref held);
u64 allocate_from(u64 n);
void churn(u64 n);
u64 foreign_fold(u64 (*step)(u64), u64 n);
void foreign_update(u64 *number, u64 (*step)(u64));
int snprintf(char *, size_t, const char *, ...);
size_t strnlen(const char *, size_t);

static inline void mix(u64 n) { checksum = (checksum ^ n) * 0x100000001b3 + 1; }
static inline int spend(void) {
  if (!fuel)
    return 0;
  fuel--;
  return 1;
}

static inline Ref fresh(u64 n, Ref next) {
  Ref node = SP_NEW(struct Node);
  node->n = n, node->next = next;
  return node;
}

NOINLINE static Ref pick(u64 n, Ref a, Ref b) { return n & 1 ? a : b; }

// A scanner reports the slots below `top`, and `entry` if `full` is set.
extern struct Stack {
  Ref *slots;
  int top, full;
  Ref entry;
} *stack;
// It may read just above `top`, so no tracing hook may make it collect.
__attribute__((no_instrument_function)) NOINLINE static u64 number_at(int at) {
  return stack->slots[at]->n;
}

// A trace callback reports `word` if `tag` is 1.
typedef struct Choice SP_GC *Variant;
struct Choice {
  u64 tag;
  void *word;
};
Variant new_variant(void);
NOINLINE static u64 number_in(Variant v) { return (*(Ref SP_GC *)&v->word)->n; }

// These touch no memory, and still poll.
static inline u64 steps(u64 n) {
  u64 count = 0;
  for (; n > 1; count++)
    n = n % 2 ? 3 * n + 1 : n / 2;
  return count;
}
NOINLINE static u64 steps_apart(u64 n) { return steps(n); }
__attribute__((const)) u64 steps_declared(u64 n);
NOINLINE static u64 fibonacci(u64 n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

NOINLINE static u64 weigh(const u64 *field, u64 n) {
  u64 weight = *field;
  return steps_apart(n) & 1 ? 1000 / (weight | 1) : 0;
}

#ifdef __cplusplus
#define AT_LEAST_ONE
#else
#define AT_LEAST_ONE static 1
#endif
NOINLINE static u64 sum_if_full(struct Stack of[AT_LEAST_ONE], u64 n) {
  u64 sum = 0;
  for (; n > 1; n = n % 2 ? 3 * n + 1 : n / 2)
    if (n % 4 == 0 && of->full)
      sum += of->entry->n;
  return sum;
}

// Helpers that move references without knowing it.
static inline void copy_bytes(void *to, const void *from, size_t size) {
  __builtin_memmove(to, from, size);
}
NOINLINE static void copy_bytes_apart(void *to, const void *from, size_t size) {
  __builtin_memmove(to, from, size);
}
static inline void clear_bytes(void *to, size_t size) {
  __builtin_memset(to, 0, size);
}
static inline int same_bytes(const void *a, const void *b, size_t size) {
  return !__builtin_memcmp(a, b, size);
}
static inline void copy_managed(void SP_GC *to, const void SP_GC *from,
                                size_t size) {
  __builtin_memmove(to, from, size);
}

// C++ cannot bind a copy constructor's argument to managed memory.
#define LOAD(T, place)                                                         \
  ({                                                                           \
    T loaded;                                                                  \
    __builtin_memcpy(&loaded, &(place), sizeof loaded);                        \
    loaded;                                                                    \
  })

#ifdef __cplusplus
}

struct Thrown {
  u64 n;
};
#define ESCAPE(n)                                                              \
  throw Thrown { n }

struct Guard {
  Ref held;
  ~Guard() { see(fresh(1, held)); }
};

struct Shape {
  virtual Ref grow(Ref from) = 0;
};
struct Keeper final : Shape {
  Ref held;
  explicit Keeper(Ref node) : held(node) {}
  Ref grow(Ref from) override { return held = fresh(from->n, held); }
};
NOINLINE static Ref grow(Shape &shape, Ref from) { return shape.grow(from); }

template <class F> NOINLINE void call_apart(F function) {
  sp_safepoint();
  function();
}
#else
extern jmp_buf *handler;
#define ESCAPE(n) (mix(n), longjmp(*handler, 1))

static inline void see_on_exit(Ref *held) { see(fresh(1, *held)); }
#endif

// Tagged words. A batch defines TAG_MASK, TAG and IMMEDIATE.
#define IS_REF(word) ((sp_value_bits(word) & TAG_MASK) == TAG)
#define REF_WORD(node) sp_value_from_ref(node, TAG)
#define NUMBER_WORD(n) sp_value_from_bits((u64)(unsigned)(n) << 3 | IMMEDIATE)
#define WORD_NUMBER(word)                                                      \
  ({                                                                           \
    sp_value tested = (word);                                                  \
    IS_REF(tested) ? 1 : sp_value_bits(tested) >> 3;                           \
  })
#define WORD_REF(word)                                                         \
  ({                                                                           \
    sp_value tested = (word);                                                  \
    IS_REF(tested) ? (Ref)sp_value_to_ref(tested, TAG) : (Ref)0;               \
  })

#ifdef TAG
#include "objects.h"
#endif

#endif
