// No call can keep an address valid after it has returned, or without a frame.
//
// RUN: for level in -O0 -O2; do \
// RUN:   not seedpoint cc $level -I %inputs -c %s -o %t 2>&1 | FileCheck %s || exit; done
#include "case.h"

#include <pthread.h>

void *work(void *);

void start(Ref job) {
  pthread_t thread;
  // CHECK-DAG: [[@LINE+2]]:3: error: 'pthread_create' keeps the address of a managed object
  // CHECK-DAG: note: pass a handle from sp_handle_new, or the address that sp_pin returns
  pthread_create(&thread, 0, work, sp_raw(job));
}

void buffer(char SP_GC *bytes) {
  // CHECK-DAG: [[@LINE+1]]:3: error: 'setvbuf' keeps the address
  setvbuf(stdout, sp_raw(bytes), _IOFBF, 8);
}

char *split(char SP_GC *text) {
  // CHECK-DAG: [[@LINE+1]]:10: error: 'strtok' keeps the address
  return strtok(sp_raw(text), " ");
}

void *jump(void *unused) {
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a 'musttail' call is passed a raw address
  __attribute__((musttail)) return work(sp_raw(cell(1)));
}

void pinned(Ref job) {
  pthread_t thread;
  pthread_create(&thread, 0, work, sp_pin(job));
}
// CHECK: 4 errors generated
