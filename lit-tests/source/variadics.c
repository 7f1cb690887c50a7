// A reference may go through '...' only to be printed, or if nothing collects.
// RUN: seedpoint cc %verify %s
// RUN: seedpoint cc %verify -fno-builtin -O2 -D_FORTIFY_SOURCE=2 %s
#include "case.h"
#include <stdarg.h>

void unknown(int, ...);
void report(const char *, ...) __attribute__((format(printf, 1, 2)));
long consume(va_list);

static long collects(int N, ...) {
  va_list List;
  va_start(List, N);
  sp_collect(SP_MINOR);
  long V = va_arg(List, Ref)->v;
  va_end(List);
  return V;
}

static long forwards(int N, ...) {
  va_list List;
  va_start(List, N);
  long V = consume(List);
  va_end(List);
  return V;
}

static long leaf(int N, ...) {
  va_list List;
  va_start(List, N);
  long V = va_arg(List, Ref)->v;
  va_end(List);
  return V;
}

static void prints(const char *Format, ...) {
  va_list List;
  va_start(List, Format);
  vfprintf(stderr, Format, List);
  va_end(List);
}

long polls(int N, ...) {
  va_list List;
  va_start(List, N);
  long Sum = 0;
  while (N--)
    Sum += va_arg(List, Ref)->v; // expected-error {{from '...' in 'polls'}}
  va_end(List);
  return Sum;
}

void refused(Ref P, sp_value V, void (*Indirect)(int, ...)) {
  collects(1, P); // expected-error {{through '...' to 'collects', which may}}
  forwards(1, P); // expected-error {{to 'forwards'}}
  unknown(1, V);  // expected-error {{to 'unknown'}}
  unknown(1, *P); // expected-error {{to 'unknown'}}
  Indirect(1, P); // expected-error {{to an unknown function}}
}

void legal(Ref P, Ref *Slot) {
  printf("%p\n", P);
  report("%p", P);
  prints("%p", P);
  leaf(1, P);
  unknown(2, P->v, (Ref)0, Slot);
  __sync_bool_compare_and_swap(Slot, P, P);
  (void)sizeof(collects(1, P));
}

SP_NATIVE void native(Ref P) { unknown(1, P); }
