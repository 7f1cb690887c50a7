// Libraries come and go while other threads run, hold their thread-locals, or
// are blocked; and objects outlive the library that described them.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc -fPIC -shared %S/Inputs/list.c -o first.so
// RUN: %cc -fPIC -shared -O0 -fuse-ld=lld %S/Inputs/list.c -o second.so
// RUN: %cc -I %S/Inputs %s -o app
// RUN: %stress ./app %check
// RUN: env SEEDPOINT_SEED=2 SEEDPOINT_POLICY=guided ./app %check
#include "list.h"
#include <dlfcn.h>
#include <pthread.h>

enum { Rounds = 6 };
static __typeof__(buildList) *Build;
static __typeof__(keptSum) *Sum;
static pthread_barrier_t Turn;
static _Atomic int Wrong, Done;

// It was attached before the library was loaded, and is blocked as it goes.
static void *useThreadLocal(void *Unused) {
  for (int I = 0; I < Rounds; ++I) {
    pthread_barrier_wait(&Turn);
    Build(2, cell);
    pthread_barrier_wait(&Turn);
    pthread_barrier_wait(&Turn);
    Wrong += Sum() != 106;
    pthread_barrier_wait(&Turn);
  }
  return Unused;
}

static void *collectMeanwhile(void *Unused) {
  for (int I = 0; I < 300 && !Done; ++I)
    Wrong += busy(3) != 3;
  return Unused;
}

int main(void) {
  pthread_t User, Collector;
  pthread_barrier_init(&Turn, NULL, 2);
  pthread_create(&User, NULL, useThreadLocal, NULL);
  pthread_create(&Collector, NULL, collectMeanwhile, NULL);
  for (int I = 0; I < Rounds; ++I) {
    const char *Name = I % 2 ? "./second.so" : "./first.so";
    void *Library = dlopen(Name, I % 3 ? RTLD_NOW : RTLD_LAZY);
    Build = (__typeof__(Build))dlsym(Library, "buildList");
    Sum = (__typeof__(Sum))dlsym(Library, "keptSum");
    Ref (*MakeThere)(long) = (Ref (*)(long))dlsym(Library, "libraryCell");
    pthread_barrier_wait(&Turn);
    pthread_barrier_wait(&Turn);
    Ref List = Build(3, MakeThere);
    sp_collect(SP_FULL);
    pthread_barrier_wait(&Turn);
    pthread_barrier_wait(&Turn);
    dlclose(Library);
    Wrong += dlopen(Name, RTLD_NOW | RTLD_NOLOAD) != NULL;
    sp_collect(SP_FULL);
    Wrong += List->v + List->next->next->v != 4;
  }
  Done = 1;
  pthread_join(User, NULL);
  pthread_join(Collector, NULL);
  return CHECK(!Wrong);
}
