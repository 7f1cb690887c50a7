// A std::thread is numbered by its creator, whichever thread runs first.
//
// RUN: seedpoint c++ -O2 -I %inputs %s -o %t
// RUN: env SEEDPOINT_AT=t1:150,t2:15 SEEDPOINT_TRACE=1 %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=gc:
// CHECK: gc: {{.*}} safepoint=15 moved={{[1-9][0-9]*}} thread=2
// CHECK: gc: {{.*}} safepoint=150 moved={{[1-9][0-9]*}} thread=1

#include "case.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <thread>

static sem_t secondRan;
static void *(*firstBody)(void *);

SP_NATIVE static void *startLate(void *state) {
  sem_wait(&secondRan);
  return firstBody(state);
}

// The C++ library calls this. It holds the first thread back before any
// instrumented code has run on it.
extern "C" SP_NATIVE int pthread_create(pthread_t *thread,
                                        const pthread_attr_t *attributes,
                                        void *(*body)(void *),
                                        void *state) noexcept {
  auto *real = reinterpret_cast<decltype(pthread_create) *>(
      dlsym(RTLD_NEXT, "pthread_create"));
  if (firstBody)
    return real(thread, attributes, body, state);
  firstBody = body;
  return real(thread, attributes, startLate, state);
}

int main() {
  sem_init(&secondRan, 0, 0);
  std::thread first([] { busy(200); });
  std::thread second([] {
    busy(20);
    sem_post(&secondRan);
  });
  first.join();
  second.join();
  return !firstBody;
}
