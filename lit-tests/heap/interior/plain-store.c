// Code that knows nothing of Seedpoint leaves a pointer into an object in a
// field, or in a variable from which the program copies it to one.
// RUN: seedpoint cc -O2 -DCALLEE -c %s -o %t.o
// RUN: env LEVELS=-O2 %run_case %t ok cc %s %t.o
// RUN: env LEVELS=-O2 %run_case %t ok cc -DLIBRARY %s
void skip(char **cursor, int count);

#ifdef CALLEE
void skip(char **cursor, int count) { *cursor += count; }
#else
#include "case.h"

struct Scanner {
  char SP_GC *cursor;
};
static struct Scanner SP_GC *volatile scanner;

int main(void) {
  scanner = SP_NEW(struct Scanner);
  char SP_GC *text = sp_strdup("1234567890123456 rest");
#ifdef LIBRARY
  char SP_GC *end;
  strtol(sp_raw(text), (char **)&end, 10);
  scanner->cursor = end;
#else
  scanner->cursor = text;
  skip(sp_raw(scanner), 16);
#endif
  busy(10);
  sp_collect(SP_FULL);
  return CHECK(!strcmp(scanner->cursor, " rest"));
}
#endif
