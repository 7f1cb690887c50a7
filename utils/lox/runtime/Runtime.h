/* Lox's runtime. It is ordinary C, compiled with the plugin, so it has no
 * handles, root lists or barriers of its own. */
#ifndef LOX_RUNTIME_H
#define LOX_RUNTIME_H

#include "Layout.h"

#include <stdbool.h>

typedef struct LoxString SP_GC *StringRef;
typedef struct LoxClass SP_GC *ClassRef;

struct LoxString {
  uint64_t Kind;
  uint64_t Hash;
  char Text[]; /* sp_length bytes, with no terminator */
};

/* Maps interned strings to values. All zero is an empty table. */
struct LoxEntry {
  StringRef Key;
  LoxValue Value;
};
struct LoxTable {
  struct LoxEntry SP_GC *Entries;
  size_t Count;
};

struct LoxClass {
  uint64_t Kind;
  const char *Name;
  ClassRef Superclass;
  ClosureRef Initializer;
  ShapeRef EmptyShape;
  struct LoxTable Methods;
};

struct LoxBoundMethod {
  uint64_t Kind;
  LoxValue Method;
  LoxValue Receiver;
};
typedef struct LoxBoundMethod SP_GC *BoundMethodRef;

/* Instances of a class that gained the same fields in the same order share a
 * shape. Its last field is `Name`, and `Parent` has the others. */
struct LoxShape {
  ClassRef Class;
  ShapeRef Parent;
  StringRef Name;
  size_t FieldCount;
  struct LoxTable Children;
};

#define BOX(Object) sp_value_from_ref(Object, LOX_REF_TAG)
#define UNBOX(Type, Value) ((Type)sp_value_to_ref(Value, LOX_REF_TAG))

/* The kind of the object that Value refers to, or -1. */
static inline int64_t kindOf(LoxValue Value) {
  if ((sp_value_bits(Value) & LOX_REF_MASK) != LOX_REF_TAG)
    return -1;
  return *UNBOX(uint64_t SP_GC *, Value);
}

/* Returns zero if Key is absent. */
LoxValue lox_table_get(const struct LoxTable SP_GC *Table, StringRef Key);
void lox_table_set(struct LoxTable SP_GC *Table, StringRef Key, LoxValue Value);

/* Compiled code calls the rest. `Where` is the place to blame for an error. */

extern uintptr_t lox_stack_limit;
void lox_start(const struct LoxLiteral *Literals, uint64_t Count);
int lox_finish(void);
_Noreturn void lox_fail(const char *Where, const char *Message);
void lox_print(LoxValue Value);
LoxValue lox_clock_new(void);
LoxValue lox_dump_heap_new(void);

LoxValue lox_string_new(const char *Text, size_t Length);
LoxValue lox_string_add(LoxValue Left, LoxValue Right, const char *Where);

ClosureRef lox_closure_new(LoxCode *Code, const char *Name, uint64_t Arity,
                           uint64_t CellCount);
LoxValue lox_class_new(const char *Name, LoxValue Superclass,
                       const char *Where);
void lox_class_define(LoxValue Class, LoxValue Name, LoxValue Method,
                      uint64_t IsInitializer);
LoxValue lox_class_method(LoxValue Class, LoxValue Name, const char *Where);
LoxValue lox_method_bind(LoxValue Method, LoxValue Receiver);

/* For a call that is not to a closure of the right arity: what to run, and
 * what its `this` is. */
ClosureRef lox_call_target(LoxValue Callee, uint64_t Count, const char *Where);
LoxValue lox_call_receiver(LoxValue Callee);

/* Cache misses. lox_property_callee leaves a method unbound. */
LoxValue lox_property_get(InstanceRef Instance, LoxValue Name,
                          struct LoxCache *Cache, const char *Where);
LoxValue lox_property_callee(InstanceRef Instance, LoxValue Name,
                             struct LoxCache *Cache, const char *Where);
void lox_property_set(InstanceRef Instance, LoxValue Name,
                      struct LoxCache *Cache, LoxValue Value);

/* lox_fail, with printf's formatting. */
__attribute__((format(printf, 2, 3))) _Noreturn void
lox_fail_format(const char *Where, const char *Format, ...);

#endif
