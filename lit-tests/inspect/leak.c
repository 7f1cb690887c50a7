// A global list keeps every request. The tool names the type and the root.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: seedpoint cc -g -O2 -I%inputs %s -o leak && ./leak
// RUN: seedpoint heap late.heapsnapshot | FileCheck %s --match-full-lines

// CHECK:      10,000 objects, 720,000 bytes
// CHECK-EMPTY:
// CHECK-NEXT: count bytes retained type
// CHECK-NEXT: 5,000 120,000 720,000 struct Request
// CHECK-NEXT: 5,000 600,000 600,000 char[]
// CHECK-EMPTY:
// CHECK-NEXT: retained root
// CHECK-NEXT: 720,000 global 'finished_requests'

// RUN: seedpoint heap late.heapsnapshot --baseline early.heapsnapshot \
// RUN:   --why char | FileCheck %s --match-full-lines --check-prefix=GROWTH

// GROWTH:      10,000 objects (+7,999), 720,000 bytes (+575,976)
// GROWTH:      +4,000 +480,000 +480,000 5,000 char[]
// GROWTH-NEXT: +4,000 +96,000 +576,000 5,000 struct Request
// GROWTH-NEXT: -1 -24 -24 0 struct Cell
// GROWTH:      +576,000 global 'finished_requests'
// GROWTH-NEXT: -24 global 'warming_up'
// GROWTH:      5,000 objects of 'char[]', 600,000 bytes. The nearest:
// GROWTH-NEXT: global 'finished_requests'
// GROWTH-NEXT: -> struct Request
// GROWTH-NEXT: +8 -> char[]
#include "case.h"

struct Request {
  struct Request SP_GC *earlier;
  char SP_GC *body;
};
struct Request SP_GC *finished_requests;
Ref warming_up;

static void serve(int count) {
  for (int i = 0; i < count; i++) {
    struct Request SP_GC *request = SP_NEW(struct Request);
    request->body = SP_NEW_ARRAY(char, 100);
    request->earlier = finished_requests, finished_requests = request;
    busy(20);
  }
}

int main(void) {
  warming_up = cell(0);
  serve(1000);
  int failed = sp_heap_dump("early.heapsnapshot");
  warming_up = NULL;
  serve(4000);
  return failed || sp_heap_dump("late.heapsnapshot");
}
