/* Strings are interned, so equal strings are one object. The set holds them by
 * weak references, and forgets the dead ones when it fills. */
#include "Runtime.h"

#include <string.h>

struct Interned {
  uint64_t Hash;
  sp_ref Weak; /* null if this entry was never used */
};

static struct Interned SP_GC *Set;
static size_t Capacity, Used;

/* FNV-1a, which can carry on from the hash of a prefix. */
#define EMPTY_HASH UINT64_C(0xcbf29ce484222325)
static uint64_t hashFrom(uint64_t Hash, StringRef String, size_t Start) {
  for (size_t I = Start, End = sp_length(String); I < End; ++I)
    Hash = (Hash ^ (unsigned char)String->Text[I]) * UINT64_C(0x100000001b3);
  return Hash;
}

static void insert(struct Interned Entry) {
  size_t I = Entry.Hash & (Capacity - 1);
  while (Set[I].Weak)
    I = (I + 1) & (Capacity - 1);
  Set[I] = Entry;
  ++Used;
}

static bool isAlive(sp_ref Weak) { return Weak && sp_weak_get(Weak); }

static void rebuild(void) {
  struct Interned SP_GC *Old = Set;
  size_t OldCapacity = Capacity, Alive = 0;
  for (size_t I = 0; I < OldCapacity; ++I)
    Alive += isAlive(Old[I].Weak);
  for (Capacity = 16; Capacity < 4 * Alive;)
    Capacity *= 2;
  Set = SP_NEW_ARRAY(struct Interned, Capacity);
  Used = 0;
  for (size_t I = 0; I < OldCapacity; ++I)
    if (isAlive(Old[I].Weak))
      insert(Old[I]);
}

static bool haveSameText(StringRef A, StringRef B) {
  size_t Length = sp_length(A);
  return Length == sp_length(B) &&
         memcmp(sp_raw(A->Text), sp_raw(B->Text), Length) == 0;
}

static LoxValue intern(StringRef String, uint64_t Hash) {
  if (2 * Used >= Capacity)
    rebuild();
  for (size_t I = Hash & (Capacity - 1); Set[I].Weak;
       I = (I + 1) & (Capacity - 1)) {
    if (Set[I].Hash != Hash)
      continue;
    StringRef Known = sp_weak_get(Set[I].Weak);
    if (Known && haveSameText(Known, String))
      return BOX(Known);
  }
  String->Kind = LOX_STRING;
  String->Hash = Hash;
  insert((struct Interned){Hash, sp_weak_new(String)});
  return BOX(String);
}

LoxValue lox_string_new(const char *Text, size_t Length) {
  StringRef String = SP_NEW_FLEX(struct LoxString, Length);
  memcpy(sp_raw(String->Text), Text, Length);
  return intern(String, hashFrom(EMPTY_HASH, String, 0));
}

LoxValue lox_string_add(LoxValue Left, LoxValue Right, const char *Where) {
  if (kindOf(Left) != LOX_STRING || kindOf(Right) != LOX_STRING)
    lox_fail(Where, "Operands must be two numbers or two strings.");
  StringRef A = UNBOX(StringRef, Left), B = UNBOX(StringRef, Right);
  size_t Split = sp_length(A);
  StringRef Sum = SP_NEW_FLEX(struct LoxString, Split + sp_length(B));
  memcpy(sp_raw(Sum->Text), sp_raw(A->Text), Split);
  memcpy(sp_raw(Sum->Text + Split), sp_raw(B->Text), sp_length(B));
  return intern(Sum, hashFrom(A->Hash, Sum, Split));
}
