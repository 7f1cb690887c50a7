// Waits are seen in a library that is loaded after the run began, through a
// pointer from dlsym, and inside a malloc that the program has replaced.
// RUN: clang -O1 -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: %cc %s -o %t && env SEEDS='1 2' RUNS=2 replays %t %t.so
// RUN: clang -O1 -shared -fPIC -DALLOCATOR %s -o %t.malloc.so
// RUN: %cc %s %t.malloc.so -o %t.2 && env SEEDS='1 2 3 4' RUNS=2 replays %t.2 %t.so
#include <pthread.h>

#if defined(LIBRARY)
void locked(void (*body)(long), long who) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  body(who);
  pthread_mutex_unlock(&lock);
}
#elif defined(ALLOCATOR)
// pthread_create calls it, before the new thread exists.
void *__libc_calloc(size_t, size_t);
void *calloc(size_t count, size_t size) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  void *block = __libc_calloc(count, size);
  pthread_mutex_unlock(&lock);
  return block;
}
#else
#include "Inputs/trace.h"

#include <dlfcn.h>

static void (*locked)(void (*)(long), long);
static int (*nap)(unsigned);

static void *work(void *who) {
  for (int i = 0; i < 10; i++)
    locked(note, (long)who), nap(i);
  return 0;
}

int main(int count, char **arguments) {
  locked = dlsym(dlopen(arguments[1], RTLD_LAZY | RTLD_DEEPBIND), "locked");
  nap = dlsym(RTLD_DEFAULT, "usleep");
  together(work);
  return finish();
}
#endif
