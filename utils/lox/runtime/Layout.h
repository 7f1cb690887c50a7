/* How Lox's values and objects look in memory. The runtime is written against
 * these structs, and the compiler takes their offsets. */
#ifndef LOX_LAYOUT_H
#define LOX_LAYOUT_H

#include <seedpoint/gc.h>

/* Values are NaN-boxed. A number is its bits plus LOX_NUMBER_OFFSET, which
 * leaves the words below the offset for references and constants. Decoded as a
 * number, each of those is a NaN. Zero, which is what new memory holds, means
 * "not defined" and never reaches a Lox program. */
typedef sp_value LoxValue;
#define LOX_NUMBER_OFFSET (UINT64_C(1) << 49)
#define LOX_REF_MASK UINT64_C(0xffff000000000007)
enum { LOX_REF_TAG = 0, LOX_NIL = 2, LOX_FALSE = 3, LOX_TRUE = 7 };

/* Every object starts with its kind. A closure's kind is LOX_CLOSURE plus its
 * arity, so that one comparison admits a call. */
enum { LOX_STRING, LOX_CLASS, LOX_INSTANCE, LOX_BOUND_METHOD, LOX_CLOSURE };

typedef struct LoxClosure SP_GC *ClosureRef;
typedef struct LoxShape SP_GC *ShapeRef;
typedef struct LoxInstance SP_GC *InstanceRef;

/* A closure's code takes these, then its arguments. `Depth` counts the calls
 * in progress. */
typedef LoxValue LoxCode(ClosureRef Self, LoxValue Receiver, uint64_t Depth);
enum { LOX_MAX_DEPTH = 16384 };

struct LoxClosure {
  uint64_t Kind;
  LoxCode *Code;
  const char *Name; /* null for a native function */
  sp_ref Cells[];   /* each holds one captured variable */
};

struct LoxInstance {
  uint64_t Kind;
  ShapeRef Shape;
  LoxValue SP_GC *Fields;
};

/* What one property access in the source last found, for instances of `Shape`.
 * Caches are globals, so the collector keeps them up to date. */
struct LoxCache {
  ShapeRef Shape;
  ShapeRef ShapeAfterSet;
  LoxValue Method;
  uint64_t Index;
};

/* A string in the source, and the global that will hold it. */
struct LoxLiteral {
  LoxValue *Global;
  const char *Text;
  uint64_t Length;
};

#endif
