// A struct of references is returned straight into a field of a pinned object, by a function that
// compacts a half-empty heap while it builds it. Each reference is updated once.
// RUN: for level in -O0 -O2; do seedpoint c++ $level -I%inputs %s -o %t && \
// RUN:   %t | grep -x ok && env SEEDPOINT_VERIFY=1 %t | grep -x ok || exit; done
#include "case.h"
#include <new>

struct Triple {
  Ref a, b, c;
};
struct Holder {
  long id;
  Triple triple;
};

static Ref list;

NOINLINE Triple pick_three() {
  Triple t = {};
  for (Ref c = list; c; c = c->next) {
    if (c->v == 50001)
      t.a = c;
    if (c->v == 50003)
      t.b = c;
    if (c->v == 50005)
      t.c = c;
    if (c->next)
      c->next = c->next->next;
  }
  sp_collect(SP_FULL);
  return t;
}

int main() {
  seedpoint::Pin<Holder> holder(SP_NEW(Holder));
  for (long i = 0; i < 100000; i++) {
    Ref c = cell(i);
    c->next = list, list = c;
  }
  sp_collect(SP_FULL);
  new (&holder->triple) Triple(pick_three());
  sp_stats stats;
  sp_stats_get(&stats);
  return CHECK(stats.objects_moved && holder->triple.a->v == 50001 &&
               holder->triple.b->v == 50003 && holder->triple.c->v == 50005);
}
