// sp_resize and sp_strdup copy an object that moves meanwhile. An anchored one
// stays in place, and still dies.
// RUN: env LEVELS="-O0 -O2" %run_case %t ok cc %s
// RUN: not --crash %t null 2>&1 | FileCheck %s --check-prefix=NULL
// RUN: not --crash %t fixed 2>&1 | FileCheck %s --check-prefix=FIXED
// RUN: not --crash %t interior 2>&1 | FileCheck %s --check-prefix=INTERIOR
// INTERIOR: sp_resize of a pointer into a 'char[]'
// NULL: sp_resize of null, which has no type
// FIXED: sp_resize of a 'struct Cell', which has no length
#include "case.h"

typedef struct List SP_GC List;
struct List {
  long count;
  Ref items[];
};

static int resizes(void) {
  List *list = SP_NEW_FLEX(List, 1);
  // The last sizes are large objects.
  for (long size = 1; size < 20000; size *= 4) {
    list = sp_resize(list, size + 1);
    if (list->items[size] || (long)sp_length(list) != size + 1)
      return 0;
    Ref last = cell(size);
    list->items[size] = last, list->count++;
  }
  list = sp_resize(list, 17);
  sp_collect(SP_FULL);
  return list->count == 8 && list->items[4]->v + list->items[16]->v == 20;
}

SP_NATIVE NOINLINE static int duplicates(void) {
  char SP_GC *copy = sp_strdup(sp_raw(sp_strdup("a text") + 2));
  return sp_length(copy) == 5 && !strcmp(sp_raw(copy), "text");
}

static sp_ref weak;

NOINLINE static int anchors(void) {
  Ref kept = cell(1), freed = cell(2);
  struct Cell *address = sp_anchor(kept);
  uintptr_t before = (uintptr_t)sp_anchor(freed);
  weak = sp_weak_new(kept);
  Ref next = cell(3);
  address->next = next;
  sp_collect(SP_MINOR);
  sp_unanchor(freed);
  sp_collect(SP_FULL);
  return sp_raw(kept) == address && address->next->v == 3 &&
         (uintptr_t)freed != before;
}

int main(int argc, char **argv) {
  if (argc > 1 && *argv[1] == 'i')
    sp_resize(sp_strdup("text") + 1, 9);
  if (argc > 1)
    sp_resize(*argv[1] == 'n' ? 0 : cell(1), 2);
  int right = resizes() && duplicates() && anchors();
  sp_collect(SP_FULL);
  return CHECK(right && !sp_weak_get(weak));
}
