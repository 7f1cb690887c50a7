// A library's constructor collects while another thread waits in dlopen for the
// loader's lock. Both calls return.
//
// RUN: %try
#ifdef PLUGIN
#include "case.h"

void plugin_is_loading(void);

static Ref table;

__attribute__((constructor)) static void start(void) {
  plugin_is_loading();
  table = cell(7);
  sp_collect(SP_FULL);
}

long plugin_value(void) { return table->v; }
#else
#include "case.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int loading, second_started;

void plugin_is_loading(void) {
  loading = 1;
  while (!second_started)
    usleep(1000);
  usleep(100000);
}

static long load(void) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  long (*value)(void) = plugin ? dlsym(plugin, "plugin_value") : 0;
  return value ? value() : 0;
}

static void *second(void *unused) {
  while (!loading)
    usleep(1000);
  second_started = 1;
  return (void *)load();
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, second, 0);
  long mine = load();
  void *theirs;
  pthread_join(thread, &theirs);
  return CHECK(mine == 7 && (long)theirs == 7);
}
#endif
