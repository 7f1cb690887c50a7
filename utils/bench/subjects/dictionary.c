// Counts words in a chained hash table that grows, and forgets some of them.
#include "subject.h"

struct Word {
  long length;
  char letters[];
};
typedef struct Word SP_GC *Text;
typedef struct Entry SP_GC *Link;
struct Entry {
  Link next;
  Text key;
  long count;
};
struct Table {
  Link SP_GC *buckets;
  long size, used;
};
typedef struct Table SP_GC *Dictionary;

static Text spell(unsigned number) {
  char digits[16];
  int length = snprintf(digits, sizeof digits, "w%u", number);
  Text word = SP_NEW_FLEX(struct Word, length);
  word->length = length;
  for (int i = 0; i < length; i++)
    word->letters[i] = digits[i];
  return word;
}

static unsigned long hash(Text word) {
  unsigned long sum = 0;
  for (long i = 0; i < word->length; i++)
    sum = mix(sum, word->letters[i]);
  return sum;
}

static void grow(Dictionary table) {
  Link SP_GC *wider = SP_NEW_ARRAY(Link, 2 * table->size);
  for (long i = 0; i < table->size; i++)
    for (Link entry = table->buckets[i], next; entry; entry = next) {
      next = entry->next;
      long home = hash(entry->key) % (2 * table->size);
      entry->next = wider[home];
      wider[home] = entry;
    }
  table->buckets = wider;
  table->size *= 2;
}

static Link SP_GC *find(Dictionary table, Text word) {
  Link SP_GC *place = &table->buckets[hash(word) % table->size];
  while (*place && hash((*place)->key) != hash(word))
    place = &(*place)->next;
  return place;
}

static void count(Dictionary table, Text word) {
  Link SP_GC *place = find(table, word);
  if (!*place) {
    Link added = SP_NEW(struct Entry);
    added->key = word;
    *place = added;
    table->used++;
  }
  (*place)->count++;
  if (table->used > table->size)
    grow(table);
}

static void forget(Dictionary table, Text word) {
  Link SP_GC *place = find(table, word);
  if (*place) {
    *place = (*place)->next;
    table->used--;
  }
}

int main(void) {
  Dictionary table = SP_NEW(struct Table);
  table->buckets = SP_NEW_ARRAY(Link, table->size = 2);
  unsigned state = 1;
  for (int i = 0; i < 200; i++)
    (below(&state, 6) ? count : forget)(table, spell(below(&state, 60)));
  for (long i = 0; i < table->size; i++)
    for (Link entry = table->buckets[i]; entry; entry = entry->next)
      printf("%lu %ld\n", hash(entry->key), entry->count);
}
