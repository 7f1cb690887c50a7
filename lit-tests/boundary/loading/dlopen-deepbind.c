// A library is opened with RTLD_DEEPBIND. It shares the heap as any other does.
//
// RUN: %try
#ifdef PLUGIN
#include "case.h"

Ref plugin_push(Ref list, long value) {
  Ref head = cell(value);
  head->next = list;
  sp_collect(SP_FULL);
  return head;
}
#else
#define _GNU_SOURCE
#include "case.h"
#include <dlfcn.h>

int main(void) {
  Ref kept = cell(7);
  void *plugin = dlopen("./plugin.so", RTLD_NOW | RTLD_DEEPBIND);
  Ref (*push)(Ref, long) = dlsym(plugin, "plugin_push");
  Ref list = push(kept, 8);
  sp_collect(SP_FULL);
  return CHECK(list->v == 8 && list->next == kept && kept->v == 7);
}
#endif
