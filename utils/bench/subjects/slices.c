// Splits lines into fields that point into them, and sorts those by qsort.
#include "subject.h"

enum { Lines = 12, MostFields = 80 };

typedef struct Field SP_GC *Slice;
struct Field {
  const char SP_GC *begin;
  const char SP_GC *end;
  Slice previous;
};

static char SP_GC *make_line(unsigned *state) {
  char SP_GC *line = SP_NEW_ARRAY(char, 64);
  for (int at = 0, words = 2 + (int)below(state, 4); words; words--)
    at += sprintf((char *)sp_raw(line) + at, "%u,", below(state, 5000));
  return line;
}

static Slice split(const char SP_GC *at, Slice last) {
  for (const char SP_GC *begin = at; *at; at++)
    if (*at == ',') {
      Slice field = SP_NEW(struct Field);
      *field = (struct Field){begin, at, last};
      last = field;
      begin = at + 1;
    }
  return last;
}

static long value(Slice field) {
  long number = 0;
  for (const char SP_GC *at = field->begin; at < field->end; at++)
    number = 10 * number + *at - '0';
  return number;
}

static int compare(const void *left, const void *right) {
  long a = value(*(const Slice *)left), b = value(*(const Slice *)right);
  return (a > b) - (a < b);
}

int main(void) {
  unsigned state = 3;
  Slice last = 0, sorted[MostFields];
  for (int i = 0; i < Lines; i++)
    last = split(make_line(&state), last);
  int count = 0;
  for (; last; last = last->previous)
    sorted[count++] = last;
  qsort(sorted, count, sizeof *sorted, compare);
  sorted[0]->previous = 0;
  // Each field takes over the text of the next, if the two are close.
  for (int i = 1; i < count; i++) {
    sorted[i]->previous = sorted[i - 1];
    if (value(sorted[i]) - value(sorted[i - 1]) < 40) {
      sorted[i - 1]->begin = sorted[i]->begin;
      sorted[i - 1]->end = sorted[i]->end;
    }
  }
  for (last = sorted[count - 1]; last; last = last->previous)
    printf("%ld\n", value(last));
}
