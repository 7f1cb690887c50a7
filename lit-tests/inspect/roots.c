// Every kind of root has a name, and every kind of slot is an edge.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{paths} = %S/Inputs/paths.py roots.heapsnapshot | FileCheck %s --match-full-lines
// RUN: seedpoint cc -g -O0 -I%inputs %s -o roots && ./roots && %{paths}
// RUN: seedpoint cc -g -O2 -I%inputs %s -o roots && %stress ./roots && %{paths}

// With no symbolizer, code is known by its file and offset.
// RUN: SEEDPOINT_SYMBOLIZER=0 ./roots
// RUN: seedpoint heap roots.heapsnapshot --why handled | FileCheck %s --check-prefix=RAW
// RAW: handle in roots+0x{{[0-9a-f]+}}
#include "Inputs/named.h"

#include <pthread.h>
#include <semaphore.h>

struct Holder {
  long tag;
  sp_ref plain;
  char SP_GC *inside, *past_end;
  sp_value tagged, immediate;
  sp_ref SP_GC *array;
  sp_ref weak, ephemeron, traced;
};
struct Holder SP_GC *holder;
_Thread_local sp_ref per_thread;
static void *registered, *scanned, *outside;
static sem_t ready, done;

SP_NATIVE static void scan(sp_tracer *tracer, void *context) {
  sp_trace_ref(tracer, context);
}
SP_NATIVE static void trace(void *object, size_t length, sp_tracer *tracer) {
  sp_trace_ref(tracer, &outside);
}
SP_NATIVE static void store(void **slot, sp_ref object) {
  *slot = sp_raw(object);
}
static void finalize(sp_ref object) { abort(); }

static const char *rename_some(const void *object, const sp_type *type) {
  return strcmp(type->name, "renamed")
             ? NULL
             : "Caf\xc3\xa9 \xf0\x9f\x8c\xb1 \"\\\xff";
}

static void *worker(void *unused) {
  sp_ref held = named("in another thread", 8);
  sem_post(&ready);
  sem_wait(&done);
  sp_keep_alive(held);
  return NULL;
}

// CHECK-DAG: global 'holder' > struct Holder > +8 key
// CHECK-DAG: global 'holder' > struct Holder > +16 pointed into
// CHECK-DAG: global 'holder' > struct Holder > +24 large
// CHECK-DAG: global 'holder' > struct Holder > +32 tagged
// CHECK-DAG: global 'holder' > struct Holder > +48 {{.*}}[] > [7000] element
// CHECK-DAG: global 'holder' > struct Holder > +48 {{.*}}[] > [1] Café 🌱 "\�
// CHECK-DAG: global 'holder' > struct Holder > +56 weak reference
// CHECK-DAG: global 'holder' > struct Holder > +8 key > ephemeron value
// CHECK-DAG: global 'holder' > struct Holder > +72 tracer > traced outside
NOINLINE static void fill(void) {
  static const sp_type tracer = {SP_ABI_VERSION, 8, "tracer", .trace = trace};
  holder = SP_NEW(struct Holder);
  holder->plain = named("key", 0);
  holder->inside = (char SP_GC *)named("pointed into", 2000) + 1501;
  holder->past_end = (char SP_GC *)named("large", 100000) + 100000;
  holder->tagged = sp_value_from_ref(named("tagged", 8), 1);
  holder->immediate = sp_value_from_bits((uintptr_t)sp_pin(named("pinned", 8)));
  holder->array = SP_NEW_ARRAY(sp_ref, 8000);
  holder->array[1] = named("renamed", 8);
  holder->array[7000] = named("element", 8);
  holder->weak = sp_weak_new(holder->array[7000]);
  sp_ref value = named("value", 8);
  holder->ephemeron = sp_ephemeron_new(holder->plain, value);
  holder->traced = sp_alloc(&tracer, 0);
  store(&outside, named("outside", 8));
  sp_remember(holder->traced);
}

// CHECK-DAG: sp_pin > pinned
// CHECK-DAG: handle in anchor (roots.c:{{[0-9]+}}) > handled
// CHECK-DAG: registered root in anchor (roots.c:{{[0-9]+}}) > registered
// CHECK-DAG: scanner's slot in scan{{.*}} > scanned
// CHECK-DAG: thread 0 > thread-local 'per_thread' > mine
// CHECK-DAG: queued finalizer > dying
NOINLINE static void anchor(void) {
  sp_handle_new(named("handled", 8));
  sp_root_add(&registered, 1);
  store(&registered, named("registered", 8));
  sp_scanner_add(scan, &scanned);
  store(&scanned, named("scanned", 8));
  per_thread = named("mine", 8);
  sp_finalize(named("dying", 8), finalize);
  named("garbage", 8);
}

// CHECK-DAG: thread 0 > stack slot in main (roots.c:{{[0-9]+}}) > local
// CHECK-DAG: thread 1 > stack slot in worker (roots.c:{{[0-9]+}}) > in another thread
// CHECK: 21 objects, 0 unreached
int main(void) {
  sp_tagging(1, 1);
  sp_namer_set(rename_some);
  sem_init(&ready, 0, 0), sem_init(&done, 0, 0);
  fill();
  anchor();
  sp_ref local = named("local", 8);
  pthread_t thread;
  pthread_create(&thread, NULL, worker, NULL);
  sem_wait(&ready);
  int failed = sp_heap_dump("roots.heapsnapshot");
  sp_keep_alive(local);
  sem_post(&done);
  pthread_join(thread, NULL);
  sp_stats stats;
  sp_stats_get(&stats);
  return failed || !stats.objects_moved;
}
