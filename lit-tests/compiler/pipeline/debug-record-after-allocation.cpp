// A debug record stands where inline allocation joins its two paths.
// RUN: env LEVELS="-O1 -O2" %run_case %t ok c++ -g %s
#include "case.h"

static inline Ref link(long v, Ref next) {
  Ref c = SP_NEW(Cell);
  c->v = v, c->next = next;
  return c;
}

long seen;
NOINLINE void see(Ref c) { seen += cell(c->v)->v + c->next->v; }

struct Guard {
  Ref held;
  NOINLINE ~Guard() { see(link(1, held)); }
};

int main() {
  {
    Guard guard{cell(2)};
  }
  return CHECK(seen == 3);
}
