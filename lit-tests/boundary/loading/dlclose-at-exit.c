// An atexit handler closes a library and then collects. The library is unloaded
// as at any other time: its roots go, and its objects outlive it.
//
// RUN: %try
#ifdef PLUGIN
#include "case.h"

static Ref last;

Ref plugin_make(long value) { return last = cell(value); }
#else
#include "case.h"
#include <dlfcn.h>
#include <unistd.h>

static void *plugin;
static Ref made;

static void shut_down(void) {
  dlclose(plugin);
  sp_collect(SP_FULL);
  int status = CHECK(made->v == 7);
  fflush(stdout);
  _exit(status);
}

int main(void) {
  atexit(shut_down);
  plugin = dlopen("./plugin.so", RTLD_NOW);
  Ref (*make)(long) = dlsym(plugin, "plugin_make");
  made = make(7);
  return 1;
}
#endif
