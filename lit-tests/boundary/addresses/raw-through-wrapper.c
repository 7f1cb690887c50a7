// A fresh raw address goes through a wrapper that allocates before it passes
// the address on. The object stays in place until the wrapper returns.
//
// RUN: %try
#include "case.h"

static Ref calls;

NOINLINE static void count_call(void) {
  Ref call = cell(1);
  call->next = calls;
  calls = call;
  sp_collect(SP_MINOR);
}

NOINLINE void format_number(char *text, size_t size, long number) {
  count_call();
  snprintf(text, size, "%ld", number);
}

int main(void) {
  char SP_GC *text = SP_NEW_ARRAY(char, 32);
  format_number(sp_raw(text), 32, 42);
  return CHECK(text[0] == '4' && text[1] == '2');
}
