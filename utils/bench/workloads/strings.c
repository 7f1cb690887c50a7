// Strings and a growing hash table: words are joined from syllables, counted,
// and the table is dropped after each document of 200,000 words. The size
// counts words. About 46,000 entries are live.
#include "workload.h"

enum { DocumentWords = 200000, SyllableCount = 16 };

typedef struct Text SP_GC *String;
struct Text {
  long length;
  char bytes[];
};
typedef struct Count SP_GC *Entry;
struct Count {
  Entry next;
  String word;
  unsigned long hash;
  long count;
};
struct Table {
  Entry SP_GC *buckets;
  unsigned long capacity, used;
};

static String text(long length) {
  String s = NEW_TEXT(struct Text, length);
  s->length = length;
  return s;
}

static String join(String a, String b) {
  String s = text(a->length + b->length);
  __builtin_memcpy((char *)s->bytes, (char *)a->bytes, a->length);
  __builtin_memcpy((char *)s->bytes + a->length, (char *)b->bytes, b->length);
  return s;
}

static unsigned long hash_of(String s) {
  unsigned long hash = 5381;
  for (long i = 0; i < s->length; i++)
    hash = hash * 33 + (unsigned char)s->bytes[i];
  return hash ^ hash >> 15;
}

static int equal(String a, String b) {
  return a->length == b->length &&
         !__builtin_memcmp((char *)a->bytes, (char *)b->bytes, a->length);
}

static void grow(struct Table *table) {
  unsigned long capacity = table->capacity * 2;
  Entry SP_GC *buckets = SP_NEW_ARRAY(Entry, capacity);
  for (unsigned long i = 0; i < table->capacity; i++)
    for (Entry e = table->buckets[i], next; e; e = next) {
      next = e->next;
      e->next = buckets[e->hash & (capacity - 1)];
      buckets[e->hash & (capacity - 1)] = e;
    }
  RELEASE(table->buckets);
  table->buckets = buckets, table->capacity = capacity;
}

static void count_word(struct Table *table, String word) {
  unsigned long hash = hash_of(word), index = hash & (table->capacity - 1);
  for (Entry e = table->buckets[index]; e; e = e->next)
    if (e->hash == hash && equal(e->word, word)) {
      e->count++;
      RELEASE(word);
      return;
    }
  Entry e = SP_NEW(struct Count);
  e->next = table->buckets[index], e->word = word, e->hash = hash, e->count = 1;
  table->buckets[index] = e;
  if (++table->used > table->capacity)
    grow(table);
}

// This is the table's last use.
static long summarise(struct Table *table) {
  long sum = 0;
  for (unsigned long i = 0; i < table->capacity; i++)
    for (Entry e = table->buckets[i], next; e; e = next) {
      next = e->next;
      sum += e->count * e->count * e->word->length;
      RELEASE(e->word);
      RELEASE(e);
    }
  RELEASE(table->buckets);
  return sum;
}

static String random_word(const String *syllables, long x) {
  String word = join(syllables[x >> 27], syllables[x >> 23 & 15]);
  // Two words in three have a third syllable, and one has a fourth.
  for (long extra = (x >> 8) % 3; extra; extra--) {
    String stem = word;
    word = join(stem, syllables[x >> (11 + 4 * extra) & 15]);
    RELEASE(stem);
  }
  return word;
}

int main(int argc, char **argv) {
  String syllables[SyllableCount];
  for (int i = 0; i < SyllableCount; i++) {
    syllables[i] = text(2 + i % 5);
    for (int j = 0; j < syllables[i]->length; j++)
      syllables[i]->bytes[j] = (char)('a' + (i + 7 * j) % 26);
  }
  long x = 1, sum = 0;
  for (long left = size_argument(argc, argv, 4000000); left > 0;
       left -= DocumentWords) {
    struct Table table = {SP_NEW_ARRAY(Entry, 8), 8, 0};
    for (long i = 0; i < left && i < DocumentWords; i++) {
      x = next_random(x);
      count_word(&table, random_word(syllables, x));
    }
    sum = add_to_checksum(sum, summarise(&table));
  }
  printf("%ld\n", sum);
}
