// Threads add numbers to one trie, with no lock.
#include "subject.h"

#include <pthread.h>
#include <stdatomic.h>

enum { Threads = 3, Each = 30, Ways = 4 };

typedef struct Note SP_GC *Log;
struct Note {
  Log earlier;
  long writer;
};
typedef struct Branch SP_GC *Trie;
struct Branch {
  _Atomic(Trie) children[Ways];
  _Atomic(Log) notes;
};

static Trie root;

static Trie descend(Trie from, unsigned digit) {
  Trie found = atomic_load(&from->children[digit]);
  if (found)
    return found;
  Trie made = SP_NEW(struct Branch);
  return atomic_compare_exchange_strong(&from->children[digit], &found, made)
             ? made
             : found;
}

static void *write_numbers(void *argument) {
  unsigned state = (unsigned)(long)argument;
  for (int i = 0; i < Each; i++) {
    Trie at = root;
    for (unsigned number = below(&state, 64); number; number /= Ways)
      at = descend(at, number % Ways);
    Log note = SP_NEW(struct Note), seen = atomic_load(&at->notes);
    note->writer = (long)argument;
    do
      note->earlier = seen;
    while (!atomic_compare_exchange_weak(&at->notes, &seen, note));
  }
  return 0;
}

static unsigned long summarise(Trie at) {
  unsigned long sum = 1;
  for (Log note = at->notes; note; note = note->earlier)
    sum += note->writer;
  for (int i = 0; i < Ways; i++)
    sum = mix(sum, at->children[i] ? summarise(at->children[i]) : 0);
  return sum;
}

int main(void) {
  root = SP_NEW(struct Branch);
  pthread_t writers[Threads];
  for (long i = 0; i < Threads; i++)
    pthread_create(&writers[i], 0, write_numbers, (void *)(i + 1));
  for (int i = 0; i < Threads; i++)
    pthread_join(writers[i], 0);
  printf("%lu\n", summarise(root));
}
