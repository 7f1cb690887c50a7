/* Open addressing, at most half full. Keys hash by their text, never by their
 * address, so a table survives a move. */
#include "Runtime.h"

static struct LoxEntry SP_GC *find(struct LoxEntry SP_GC *Entries,
                                   StringRef Key) {
  size_t Mask = sp_length(Entries) - 1, I = Key->Hash & Mask;
  while (Entries[I].Key && Entries[I].Key != Key)
    I = (I + 1) & Mask;
  return &Entries[I];
}

LoxValue lox_table_get(const struct LoxTable SP_GC *Table, StringRef Key) {
  return Table->Entries ? find(Table->Entries, Key)->Value : 0;
}

void lox_table_set(struct LoxTable SP_GC *Table, StringRef Key,
                   LoxValue Value) {
  struct LoxEntry SP_GC *Old = Table->Entries;
  size_t Capacity = Old ? sp_length(Old) : 0;
  if (2 * Table->Count >= Capacity) {
    Table->Entries = SP_NEW_ARRAY(struct LoxEntry, Old ? 2 * Capacity : 2);
    for (size_t I = 0; I < Capacity; ++I)
      if (Old[I].Key)
        *find(Table->Entries, Old[I].Key) = Old[I];
  }
  struct LoxEntry SP_GC *Entry = find(Table->Entries, Key);
  Table->Count += !Entry->Key;
  *Entry = (struct LoxEntry){Key, Value};
}
