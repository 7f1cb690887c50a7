/* Closures, classes and instances: the slow half of each operation. */
#include "Runtime.h"

#include <inttypes.h>

/* An instance has room for this many fields, doubled as often as needed. Room
 * thus follows from the shape, and a cached store need not check it. */
enum { FIRST_FIELDS = 4 };

ClosureRef lox_closure_new(LoxCode *Code, const char *Name, uint64_t Arity,
                           uint64_t CellCount) {
  ClosureRef Closure = SP_NEW_FLEX(struct LoxClosure, CellCount);
  Closure->Kind = LOX_CLOSURE + Arity;
  Closure->Code = Code;
  Closure->Name = Name;
  return Closure;
}

static LoxValue defaultInitializer(ClosureRef Self, LoxValue Receiver,
                                   uint64_t Depth) {
  (void)Self, (void)Depth;
  return Receiver;
}

LoxValue lox_class_new(const char *Name, LoxValue Superclass,
                       const char *Where) {
  if (Superclass && kindOf(Superclass) != LOX_CLASS)
    lox_fail(Where, "Superclass must be a class.");
  ClassRef Class = SP_NEW(struct LoxClass);
  Class->Kind = LOX_CLASS;
  Class->Name = Name;
  Class->Superclass = UNBOX(ClassRef, Superclass);
  Class->Initializer = Superclass
                           ? Class->Superclass->Initializer
                           : lox_closure_new(defaultInitializer, NULL, 0, 0);
  Class->EmptyShape = SP_NEW(struct LoxShape);
  Class->EmptyShape->Class = Class;
  return BOX(Class);
}

void lox_class_define(LoxValue Class, LoxValue Name, LoxValue Method,
                      uint64_t IsInitializer) {
  ClassRef Owner = UNBOX(ClassRef, Class);
  lox_table_set(&Owner->Methods, UNBOX(StringRef, Name), Method);
  if (IsInitializer)
    Owner->Initializer = UNBOX(ClosureRef, Method);
}

LoxValue lox_class_method(LoxValue Class, LoxValue Name, const char *Where) {
  StringRef Key = UNBOX(StringRef, Name);
  for (ClassRef C = UNBOX(ClassRef, Class); C; C = C->Superclass) {
    LoxValue Method = lox_table_get(&C->Methods, Key);
    if (Method)
      return Method;
  }
  const struct LoxString *Pinned = sp_pin(Key);
  lox_fail_format(Where, "Undefined property '%.*s'.", (int)sp_length(Key),
                  Pinned->Text);
}

LoxValue lox_method_bind(LoxValue Method, LoxValue Receiver) {
  BoundMethodRef Bound = SP_NEW(struct LoxBoundMethod);
  *Bound = (struct LoxBoundMethod){LOX_BOUND_METHOD, Method, Receiver};
  return BOX(Bound);
}

ClosureRef lox_call_target(LoxValue Callee, uint64_t Count, const char *Where) {
  int64_t Kind = kindOf(Callee);
  ClosureRef Target;
  if (Kind == LOX_CLASS)
    Target = UNBOX(ClassRef, Callee)->Initializer;
  else if (Kind == LOX_BOUND_METHOD)
    Target = UNBOX(ClosureRef, UNBOX(BoundMethodRef, Callee)->Method);
  else if (Kind >= LOX_CLOSURE)
    Target = UNBOX(ClosureRef, Callee);
  else
    lox_fail(Where, "Can only call functions and classes.");
  if (Target->Kind != LOX_CLOSURE + Count)
    lox_fail_format(Where,
                    "Expected %" PRIu64 " arguments but got %" PRIu64 ".",
                    Target->Kind - LOX_CLOSURE, Count);
  return Target;
}

LoxValue lox_call_receiver(LoxValue Callee) {
  if (kindOf(Callee) == LOX_BOUND_METHOD)
    return UNBOX(BoundMethodRef, Callee)->Receiver;
  LoxValue SP_GC *Fields = SP_NEW_ARRAY(LoxValue, FIRST_FIELDS);
  InstanceRef Instance = SP_NEW(struct LoxInstance);
  Instance->Kind = LOX_INSTANCE;
  Instance->Shape = UNBOX(ClassRef, Callee)->EmptyShape;
  Instance->Fields = Fields;
  return BOX(Instance);
}

/* The index of a field, or -1. */
static int64_t findField(ShapeRef Shape, LoxValue Name) {
  while (Shape->Parent && Shape->Name != UNBOX(StringRef, Name))
    Shape = Shape->Parent;
  return (int64_t)Shape->FieldCount - 1;
}

LoxValue lox_property_get(InstanceRef Instance, LoxValue Name,
                          struct LoxCache *Cache, const char *Where) {
  ShapeRef Shape = Instance->Shape;
  int64_t Index = findField(Shape, Name);
  if (Index < 0)
    return lox_method_bind(lox_class_method(BOX(Shape->Class), Name, Where),
                           BOX(Instance));
  *Cache = (struct LoxCache){.Shape = Shape, .Index = Index};
  return Instance->Fields[Index];
}

LoxValue lox_property_callee(InstanceRef Instance, LoxValue Name,
                             struct LoxCache *Cache, const char *Where) {
  ShapeRef Shape = Instance->Shape;
  int64_t Index = findField(Shape, Name);
  if (Index >= 0)
    return Instance->Fields[Index];
  LoxValue Method = lox_class_method(BOX(Shape->Class), Name, Where);
  *Cache = (struct LoxCache){.Shape = Shape, .Method = Method};
  return Method;
}

static ShapeRef shapeWith(ShapeRef Parent, StringRef Name) {
  LoxValue Known = lox_table_get(&Parent->Children, Name);
  if (Known)
    return UNBOX(ShapeRef, Known);
  ShapeRef Child = SP_NEW(struct LoxShape);
  Child->Class = Parent->Class;
  Child->Parent = Parent;
  Child->Name = Name;
  Child->FieldCount = Parent->FieldCount + 1;
  lox_table_set(&Parent->Children, Name, BOX(Child));
  return Child;
}

void lox_property_set(InstanceRef Instance, LoxValue Name,
                      struct LoxCache *Cache, LoxValue Value) {
  ShapeRef Before = Instance->Shape;
  int64_t Index = findField(Before, Name);
  if (Index < 0) {
    Index = (int64_t)Before->FieldCount;
    Instance->Shape = shapeWith(Before, UNBOX(StringRef, Name));
  }
  LoxValue SP_GC *Fields = Instance->Fields;
  if ((size_t)Index < sp_length(Fields)) {
    *Cache = (struct LoxCache){
        .Shape = Before, .ShapeAfterSet = Instance->Shape, .Index = Index};
  } else {
    Instance->Fields = SP_NEW_ARRAY(LoxValue, 2 * Index);
    for (int64_t I = 0; I < Index; ++I)
      Instance->Fields[I] = Fields[I];
  }
  Instance->Fields[Index] = Value;
}
